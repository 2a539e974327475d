-- Learns a noisy curve with kernel ridge: chooses sigma and lambda, walks
-- forward through more rows, and saves the result.
local kbp = require "kbp"

math.randomseed(1)

local function truth(x)
  return math.sin(2 * x[1]) * x[2]
end

local function draw(rows)
  local X, Y = {}, {}
  for i = 1, rows do
    X[i] = { 4 * math.random() - 2, 4 * math.random() - 2 }
    Y[i] = truth(X[i]) + math.random() - 0.5
  end
  return X, Y
end

-- The root mean square distance from the curve, on rows not seen yet.
local function miss(model, X)
  local predicted, sum = model:predict(X), 0
  for i, x in ipairs(X) do
    sum = sum + (predicted:get(i, 1) - truth(x)) ^ 2
  end
  return math.sqrt(sum / #X)
end

local model = kbp.krr { rank = 100 }
local _, tuning = assert(model:tune(draw(500)))
print(("chose sigma %.2f and lambda %g"):format(tuning.sigma, tuning.lambda))

for _ = 1, 5 do
  local X, Y = draw(model.rows)
  print(("%5d rows: error %.3f"):format(model.rows, miss(model, X)))
  assert(model:append(X, Y))
end

local bytes = model:dump()
local loaded = assert(kbp.loads(bytes))
local x = { 0.5, 1 }
print(("saved in %d bytes"):format(#bytes))
print(("at (0.5, 1): %.3f, truly %.3f"):format(loaded:predict(x)[1], truth(x)))
