local kbp = require "kbp"
local plain = require "spec.learn.support"
local support = require "spec.support"

local near, slice = support.near, plain.slice

local KERNELS = {
  { sigma = 1.5 },
  { kernel = "laplacian", sigma = 2 },
  { kernel = "polynomial", sigma = 2, degree = 3, offset = 0.5 },
  { kernel = plain.cauchy },
  { kernel = "linear" },
}

describe("exact kernel ridge", function()
  it("agrees with a direct solve, for every kernel", function()
    for seed, rows in ipairs { 1, 2, 15, 17, 24, 25, 33, 70 } do
      local X, Y, weights = plain.examples(seed, rows, 2 + seed % 4, seed)
      local at = plain.rows(5, #X[1])
      weights = seed % 2 == 0 and weights or nil
      for _, options in ipairs(KERNELS) do
        local model = kbp.krr(options):clone { lambda = 0.3 }
        model:fit(X, Y, { weights = weights })
        local expected = plain.krr(model.options, X, Y, weights, at)
        near(expected, model:predict(at), 1e-11)
      end
    end
  end)

  it("takes sigma as a width, not as gamma", function()
    local model = kbp.krr({ sigma = 3, lambda = 0 }):fit({ { 0 } }, { 1 })
    near(0.606531, model:predict({ 3 })[1], 1e-6)
  end)

  it("has an exponential as good as the C library's", function()
    local model = kbp.krr { kernel = "laplacian", sigma = 1, lambda = 0 }
    model:fit({ { 0 } }, { 1 })
    math.randomseed(1)
    for _ = 1, 2000 do
      local x = 707 * math.random() ^ 3
      near(1, model:predict({ x })[1] / math.exp(-x), 7e-16)
    end
    assert.same({ 1 }, model:predict { 0 })
    assert.same({ 0 }, model:predict { 709 })
    assert.same({ 0 }, model:predict { 1e50 })
  end)

  it("solves its equations at sizes where it factors in floats", function()
    local X, Y, weights = plain.examples(3, 900, 4, 1)
    for _, lambda in ipairs { 10, 0.1, 1e-3, 1e-6 } do
      local model = kbp.krr { sigma = 1, lambda = lambda }
      local fitted = model:fit(X, Y, { weights = weights }):predict(X)
      local a = model:parameters().coefficients:row(1)
      for i = 1, #X do
        local rebuilt = fitted:get(i, 1) + lambda / weights[i] * a[i]
        near(Y[i][1], rebuilt, 1e-11 / math.min(1, 100 * lambda))
      end
    end
  end)

  it("has default widths that grow with the inputs", function()
    local X, Y = plain.examples(4, 30, 20, 1)
    local paper = kbp.krr({ sigma = 3, lambda = 10 }):fit(X, Y)
    near(paper:predict(X), kbp.krr():fit(X, Y):predict(X), 0)
    for kernel, sigma in pairs { laplacian = 20, polynomial = 20 ^ 0.5 } do
      local model = kbp.krr({ kernel = kernel }):fit(X, Y)
      near(sigma, model:parameters().sigma, 1e-15)
    end
  end)
end)

describe("low-rank kernel ridge", function()
  it("agrees with a direct solve on its centers", function()
    for seed, rank in ipairs { 1, 5, 15, 16, 17, 33 } do
      local X, Y, weights = plain.examples(seed, 140, 6, 1 + seed % 3)
      local at = plain.rows(5, 6)
      local options = KERNELS[seed % 4 + 1]
      local model = kbp.krr(options):clone { rank = rank, lambda = 0.3 }
      local centers =
        model:fit(X, Y, { weights = weights }):parameters().centers
      assert.equal(rank, centers.rows)
      local expected = plain.nystrom(model.options, centers, X, Y, weights, at)
      near(expected, model:predict(at), 1e-9)
    end
  end)

  it("comes close to the exact model", function()
    local X, Y = plain.examples(1, 600, 3, 1)
    local exact = kbp.krr { sigma = 2, lambda = 1 }
    local expected = exact:fit(X, Y):predict(X)
    near(expected, exact:clone({ rank = 150 }):fit(X, Y):predict(X), 1e-3)
    near(expected, exact:clone({ rank = 600 }):fit(X, Y):predict(X), 0)
  end)

  it("takes no center that the others explain", function()
    local X, Y = plain.examples(2, 100, 3, 1)
    local exact = kbp.krr { kernel = "linear" }
    local model = exact:clone({ rank = 50 }):fit(X, Y)
    assert.equal(3, model:parameters().centers.rows)
    near(exact:fit(X, Y):predict(X), model:predict(X), 1e-11)
  end)

  it("draws its centers by the seed", function()
    local X, Y = plain.examples(3, 100, 3, 1)
    local function centers(seed)
      local model = kbp.krr({ rank = 9, seed = seed }):fit(X, Y)
      return model:parameters().centers:totable()
    end
    assert.same(centers(1), centers(1))
    assert.not_same(centers(1), centers(2))
  end)
end)

describe("least squares", function()
  it("agrees with the normal equations", function()
    for seed, inputs in ipairs { 1, 3, 14, 15, 16, 35 } do
      local X, Y, weights = plain.examples(seed, 150, inputs, 1 + seed % 3)
      local options = { intercept = seed % 2 == 0, lambda = seed % 3 }
      local model = kbp.linear(options):fit(X, Y, { weights = weights })
      near(plain.linear(options, X, Y, weights, X), model:predict(X), 1e-11)
    end
  end)

  it("gives its slopes and intercept", function()
    local X = { { 1, 0 }, { 2, 1 }, { 0, 3 }, { 5, 5 } }
    local found = kbp.linear():fit(X, { 9, 8, -2, 2 }):parameters()
    near({ { 2, -3 } }, found.coefficients, 1e-14)
    near({ 7 }, found.intercept, 1e-14)
  end)

  it("ignores columns that earlier ones determine", function()
    local X, Y = plain.examples(1, 50, 2, 2)
    local wide = {}
    for i, x in ipairs(X) do
      wide[i] = { 0.1, x[1], 3 * x[1] - 1, 0, x[2], x[1] + x[2] }
    end
    local expected = kbp.linear():fit(X, Y):predict(X)
    near(expected, kbp.linear():fit(wide, Y):predict(wide), 1e-12)
  end)

  it("passes through fewer rows than it has inputs", function()
    local X, Y = plain.examples(2, 4, 20, 1)
    near(Y, kbp.linear():fit(X, Y):predict(X), 1e-10)
  end)
end)

describe("every model", function()
  it("predicts a row alike in any batch", function()
    local X, Y = plain.examples(5, 300, 5, 3)
    local at = plain.rows(2000, 5)
    for _, model in plain.models() do
      local all = model:fit(X, Y):predict(kbp.matrix(at))
      for i = 1, #at, 37 do
        assert.same(all:row(i), model:predict(at[i]))
        assert.same(all:row(i), model:predict(slice(at, i, i + 2)):row(1))
      end
      assert.equal(0, model:predict({}).rows)
    end
  end)

  it("keeps its digits far from the origin", function()
    local X, Y, far = {}, {}, {}
    for i = 1, 40 do
      X[i], far[i], Y[i] = { i }, { 1.7e12 + i }, math.sin(i / 3)
    end
    for _, model in plain.models() do
      local expected = model:fit(X, Y):predict(X)
      near(expected, model:fit(far, Y):predict(far), 0)
    end
  end)

  it("has the Gaussian's values at any distance from the origin", function()
    math.randomseed(3)
    local X, Y, at = {}, {}, {}
    for i = 1, 60 do
      local offset = 1.1 ^ i / 10
      X[i], Y[i], at[i] = {}, support.normal(), {}
      for input = 1, 5 do
        X[i][input] = offset + 0.3 * support.normal()
        at[i][input] = offset + 0.3 * support.normal()
      end
    end
    local model = kbp.krr({ sigma = 1, lambda = 1 }):fit(X, Y)
    local coefficients = model:parameters().coefficients:row(1)
    for _, x in ipairs(at) do
      local sum = 0
      for i, center in ipairs(X) do
        local square = 0
        for input, value in ipairs(x) do
          square = square + (value - center[input]) ^ 2
        end
        sum = sum + coefficients[i] * math.exp(-square / 2)
      end
      near(sum, model:predict(x)[1], 2e-14)
    end
  end)

  it("leaves out rows of no weight", function()
    local X, Y, weights = plain.examples(6, 60, 3, 1)
    local kept = { weights = slice(weights, 3, 60) }
    weights[1], weights[2] = 0, 1e-320
    for _, model in plain.models() do
      local expected =
        model:fit(slice(X, 3, 60), slice(Y, 3, 60), kept):predict(X)
      near(expected, model:fit(X, Y, { weights = weights }):predict(X), 0)
      assert.same({ 58, 3, 1 }, { model.rows, model.inputs, model.outputs })
    end
  end)

  it("takes a flat Y as one column", function()
    local X, Y = plain.examples(7, 30, 3, 1)
    for _, model in plain.models() do
      local expected = model:fit(X, Y):predict(X)
      near(expected, model:fit(X, kbp.matrix(Y):column(1)):predict(X), 0)
    end
  end)
end)
