local kbp = require "kbp"
local near = require("spec.support").near
local plain = require "spec.learn.support"

local slice = plain.slice

-- Fits the first `sizes[1]` rows, and appends the rest in blocks.
local function grow(model, sizes, X, Y, weights, after_each)
  local last = 0
  for i, size in ipairs(sizes) do
    local first = last + 1
    last = last + size
    local learn = i == 1 and model.fit or model.append
    local options = { weights = slice(weights, first, last) }
    assert(learn(model, slice(X, first, last), slice(Y, first, last), options))
    if after_each then
      after_each(last)
    end
  end
  return model
end

describe("append", function()
  it("agrees with a fresh fit after every block", function()
    local X, Y, weights = plain.examples(1, 900, 4, 2)
    local at = plain.rows(5, 4)
    for _, model in ipairs { kbp.krr { lambda = 0.5 }, kbp.linear {} } do
      for _, sizes in ipairs {
        { 1, 1, 1, 2, 3, 7, 8, 9, 1, 24, 25, 130, 1 },
        { 850, 1, 40 },
        { 10, 600, 3 },
      } do
        grow(model, sizes, X, Y, weights, function(rows)
          local fresh = grow(model:clone(), { rows }, X, Y, weights)
          near(fresh:predict(at), model:predict(at), 1e-10)
          assert.equal(rows, model.rows)
        end)
      end
    end
  end)

  it("keeps a low-rank model's centers, and solves for them", function()
    local X, Y, weights = plain.examples(2, 300, 4, 2)
    local model = kbp.krr { rank = 18, sigma = 1, lambda = 0.5 }
    local centers = grow(model, { 60 }, X, Y, weights):parameters().centers
    grow(model, { 60, 1, 2, 20, 129, 88 }, X, Y, weights)
    local expected = plain.nystrom(model.options, centers, X, Y, weights, X)
    near(expected, model:predict(X), 1e-10)
  end)

  it("chooses centers once there are more rows than the rank", function()
    local X, Y, weights = plain.examples(3, 200, 4, 1)
    local model = grow(kbp.krr { rank = 30 }, { 5, 20, 175 }, X, Y, weights)
    local fresh = grow(model:clone(), { 200 }, X, Y, weights)
    near(fresh:predict(X), model:predict(X), 0)
  end)

  it("gives one long block the answers of many short ones", function()
    local X, Y, weights = plain.examples(4, 20000, 2, 1)
    local at, blocks = plain.rows(5, 2), {}
    for i = 1, 20 do
      blocks[i] = 1000
    end
    for _, model in ipairs { kbp.krr { rank = 30 }, kbp.linear {} } do
      local expected = grow(model, blocks, X, Y, weights):predict(at)
      local whole = grow(model, { 1000, 19000 }, X, Y, weights)
      near(expected, whole:predict(at), 1e-11)
    end
  end)

  it("gives the same bits whether or not it predicted on the way", function()
    local X, Y, weights = plain.examples(5, 80, 3, 2)
    local sizes = { 50, 1, 9, 20 }
    for _, model in plain.models() do
      local expected = grow(model, sizes, X, Y, weights):predict(X)
      grow(model, sizes, X, Y, weights, function()
        model:predict(X[1])
      end)
      near(expected, model:predict(X), 0)
    end
  end)

  it("takes one flat row, or none", function()
    local X, Y = plain.examples(6, 12, 3, 1)
    local model = kbp.krr():fit(slice(X, 1, 10), slice(Y, 1, 10))
    model:append(X[11], Y[11]):append(X[12], Y[12][1]):append({}, {})
    near(kbp.krr():fit(X, Y):predict(X), model:predict(X), 1e-13)
  end)
end)
