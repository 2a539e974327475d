-- Seeded data, and regression done the plain way, for the specs of models.
local normal = require("spec.support").normal

local support = {}

local function tabulate(rows, cols, fn)
  local cells = {}
  for i = 1, rows do
    cells[i] = {}
    for j = 1, cols do
      cells[i][j] = fn(i, j)
    end
  end
  return cells
end
support.tabulate = tabulate

function support.rows(count, cols)
  return tabulate(count, cols, normal)
end

-- Inputs, noisy smooth targets and weights.
function support.examples(seed, count, inputs, outputs)
  math.randomseed(seed)
  local X, weights = support.rows(count, inputs), {}
  local Y = tabulate(count, outputs, function(i, j)
    weights[i] = 0.2 + 2 * math.random()
    return math.sin(j * X[i][1]) + X[i][inputs] / 2 + normal() / 10
  end)
  return X, Y, weights
end

function support.slice(array, first, last)
  return table.move(array, first, last, 1, {})
end

local function dot(x, y)
  local sum = 0
  for i = 1, #x do
    sum = sum + x[i] * y[i]
  end
  return sum
end
support.dot = dot

local function distance(x, y, power)
  local sum = 0
  for i = 1, #x do
    sum = sum + math.abs(x[i] - y[i]) ^ power
  end
  return sum
end

-- A kernel that is not built in.
function support.cauchy(x, y)
  return 1 / (1 + distance(x, y, 2))
end

-- The kernel that a model's options describe, as a function.
local function kernel_of(options)
  local sigma = options.sigma
  local formulas = {
    gaussian = function(x, y)
      return math.exp(-distance(x, y, 2) / (2 * sigma ^ 2))
    end,
    laplacian = function(x, y)
      return math.exp(-distance(x, y, 1) / sigma)
    end,
    polynomial = function(x, y)
      return (dot(x, y) / sigma ^ 2 + options.offset) ^ options.degree
    end,
    linear = dot,
  }
  return formulas[options.kernel] or options.kernel
end

local function gram(kernel, A, B)
  return tabulate(#A, #B, function(i, j)
    return kernel(A[i], B[j])
  end)
end

local function multiply(A, B)
  local columns = tabulate(#B[1], #B, function(j, i)
    return B[i][j]
  end)
  return gram(dot, A, columns)
end

-- Gauss-Jordan elimination, for a positive definite A. It overwrites A.
local function solve(A, B)
  local n = #A
  for i, row in ipairs(A) do
    table.move(B[i], 1, #B[i], n + 1, row)
  end
  for k, pivot in ipairs(A) do
    for i, row in ipairs(A) do
      local factor = row[k] / pivot[k]
      for j = k, i == k and 0 or #row do
        row[j] = row[j] - factor * pivot[j]
      end
    end
  end
  return tabulate(n, #B[1], function(i, j)
    return A[i][n + j] / A[i][i]
  end)
end

-- Least squares on terms F, with the penalty a' P a on the coefficients a.
local function penalized(F, Y, weights, P)
  local weighted = tabulate(#F[1], #F, function(j, i)
    return F[i][j] * (weights and weights[i] or 1)
  end)
  local A = multiply(weighted, F)
  local left = tabulate(#A, #A, function(i, j)
    return A[i][j] + P(i, j)
  end)
  return solve(left, multiply(weighted, Y))
end

-- Each of the three below returns the predictions at `at`.

function support.krr(options, X, Y, weights, at)
  local kernel = kernel_of(options)
  local K = gram(kernel, X, X)
  for i, row in ipairs(K) do
    row[i] = row[i] + options.lambda / (weights and weights[i] or 1)
  end
  return multiply(gram(kernel, at, X), solve(K, Y))
end

function support.nystrom(options, centers, X, Y, weights, at)
  local kernel = kernel_of(options)
  centers = centers:totable()
  local a = penalized(gram(kernel, X, centers), Y, weights, function(i, j)
    return options.lambda * kernel(centers[i], centers[j])
  end)
  return multiply(gram(kernel, at, centers), a)
end

function support.linear(options, X, Y, weights, at)
  local inputs = #X[1]
  local count = options.intercept and inputs + 1 or inputs
  local function terms(rows)
    return tabulate(#rows, count, function(i, j)
      return rows[i][j] or 1
    end)
  end
  local a = penalized(terms(X), Y, weights, function(i, j)
    return i == j and i <= inputs and options.lambda or 0
  end)
  return multiply(terms(at), a)
end

-- One model of each form, none of them fitted.
function support.models()
  local kbp = require "kbp"
  return ipairs { kbp.krr {}, kbp.krr { rank = 9 }, kbp.linear {} }
end

return support
