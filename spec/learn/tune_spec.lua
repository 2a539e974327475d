local kbp = require "kbp"
local plain = require "spec.learn.support"
local support = require "spec.support"

local near, raises, slice = support.near, support.raises, plain.slice

-- The weighted mean squared error of predict(X, Y, weights, at), fold by fold.
local function validate(predict, X, Y, options)
  local size = #X // (options.folds + 1)
  local weights, sum, total = options.weights, 0, 0
  for first = #X - options.folds * size + 1, #X, size do
    local last = first - 1 - options.gap
    local at = slice(X, first, first + size - 1)
    local rows =
      predict(slice(X, 1, last), slice(Y, 1, last), slice(weights, 1, last), at)
    for i, row in ipairs(rows) do
      for j, value in ipairs(row) do
        local weight = weights[first + i - 1]
        sum = sum + weight * (value - Y[first + i - 1][j]) ^ 2
        total = total + weight
      end
    end
  end
  return sum / total
end

local function refitting(model)
  return function(X, Y, weights, at)
    return model:fit(X, Y, { weights = weights }):predict(at):totable()
  end
end

-- Compares every error with that of the predictor that `method` gives.
local function check_errors(model, X, Y, options, method)
  local _, found = model:tune(X, Y, options)
  for i, errors in ipairs(found.errors) do
    for j, lambda in ipairs(found.lambdas) do
      local tried = model:clone { sigma = found.sigmas[i], lambda = lambda }
      near(validate(method(tried), X, Y, options), errors[j], 1e-9)
      assert.is_true(found.error <= errors[j])
    end
  end
end

describe("tune", function()
  local X, Y, weights = plain.examples(1, 103, 3, 2)
  weights[1], weights[40], weights[103] = 0, 0, 0
  local function grid(sigma)
    local lambda = { 0.01, 1, 30 }
    return {
      sigma = sigma,
      lambda = lambda,
      folds = 4,
      gap = 7,
      weights = weights,
    }
  end

  it("scores as refitting on each fold does", function()
    check_errors(kbp.krr {}, X, Y, grid { 0.5, 2 }, refitting)
    check_errors(kbp.krr { kernel = plain.cauchy }, X, Y, grid(), refitting)
    check_errors(kbp.linear {}, X, Y, grid(), refitting)
  end)

  it("does so at sizes where it factors in floats", function()
    local inputs, targets, heavy = plain.examples(2, 1300, 3, 1)
    local options =
      { lambda = { 1e-5, 1 }, folds = 2, gap = 0, weights = heavy }
    check_errors(kbp.krr { sigma = 0.5 }, inputs, targets, options, refitting)
  end)

  it("scores a low-rank model on the centers of its final fit", function()
    check_errors(kbp.krr { rank = 9 }, X, Y, grid { 1, 2 }, function(model)
      local centers =
        model:fit(X, Y, { weights = weights }):parameters().centers
      return function(...)
        return plain.nystrom(model.options, centers, ...)
      end
    end)
  end)

  it("leaves the model fitted with the best pair", function()
    local model, found = kbp.krr():tune(X, Y)
    assert.same({ 5, 7 }, { #found.errors, #found.errors[1] })
    local best = kbp.krr { sigma = found.sigma, lambda = found.lambda }
    assert.same(best.options, model.options)
    near(best:fit(X, Y):predict(X), model:predict(X), 0)
    assert.is_true(found.error < 0.2)
  end)

  it("holds the value whose list is left out", function()
    local model = kbp.krr { sigma = 2, lambda = 3 }
    assert.same({ 3 }, select(2, model:tune(X, Y, { sigma = 1 })).lambdas)
    assert.same({ 1 }, select(2, model:tune(X, Y, { lambda = 5 })).sigmas)
  end)

  it("passes over a singular choice, and says when all are", function()
    local twice = { X[1], table.unpack(X, 1, #X - 1) }
    local _, found = kbp.krr():tune(twice, Y, { lambda = { 0, 1 } })
    assert.same({ math.huge, 1 }, { found.errors[1][1], found.lambda })
    local model, message = kbp.krr():tune(twice, Y, { lambda = 0 })
    assert.is_nil(model)
    assert.matches("singular", message)
  end)

  it("names what is wrong", function()
    local model = kbp.krr()
    local function refuses(words, options)
      raises(words, model.tune, model, X, Y, options)
    end
    refuses("103 rows are too few for 5 folds with a gap of 18", { gap = 18 })
    refuses("sigma must be", { sigma = { 1, -1 } })
    refuses("lambda must be", { lambda = {} })
    refuses('did you mean "folds"', { fold = 3 })
    refuses("have no weight", { gap = 17, weights = weights })
    model = kbp.linear()
    refuses("this model has no sigma", { sigma = 1 })
  end)
end)
