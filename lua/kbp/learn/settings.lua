-- The options of models, and their defaults.
local check = require "kbp.check"
local core = require "kbp.core"

local settings = {}

---@alias kbp.Kernel
---| "gaussian"
---| "laplacian"
---| "polynomial"
---| "linear"
---| fun(x: number[], y: number[]): number

---@class kbp.KrrOptions
---@field kernel? kbp.Kernel
---@field sigma? number the kernel's width
---@field lambda? number the penalty
---@field degree? integer of the polynomial kernel
---@field offset? number of the polynomial kernel
---@field rank? integer the most centers; all rows by default
---@field seed? integer for the choice of centers

---@class kbp.LinearOptions
---@field lambda? number the penalty on the slopes
---@field intercept? boolean

local LARGEST = core.max_magnitude

settings.sigma = check.number { min = 1e-50, max = LARGEST }
settings.lambda = check.number { min = 0, max = LARGEST }

---The kernels that have a width, and its default for a number of inputs. The
---Gaussian's is the paper's 3 at 20 inputs.
---@type table<any, fun(inputs: integer): number>
settings.widths = {
  gaussian = function(inputs)
    return 3 * math.sqrt(inputs / 20)
  end,
  laplacian = function(inputs)
    return inputs
  end,
  polynomial = math.sqrt,
}

local KERNELS = check.one_of { "gaussian", "laplacian", "polynomial", "linear" }

local KRR = {
  kernel = { check.either(KERNELS, check.func), default = "gaussian" },
  sigma = { settings.sigma },
  lambda = { settings.lambda, default = 10 },
  degree = { check.integer { min = 1, max = 32 } },
  offset = { check.number { min = 0, max = LARGEST } },
  rank = { check.integer { min = 1, max = core.max_model_columns } },
  seed = { check.integer(), default = 1 },
}

local LINEAR = {
  lambda = { settings.lambda, default = 0 },
  intercept = { check.boolean, default = true },
}

---Raises if `options` has a sigma that the kernel would ignore.
---@param where string
---@param kernel any
---@param options { sigma: any }
function settings.check_width(where, kernel, options)
  if options.sigma and not settings.widths[kernel] then
    check.fail(where, "this model has no sigma")
  end
end

---@param given? kbp.KrrOptions
---@return table
function settings.krr(given)
  local options = check.options("kbp.krr", given, KRR)
  settings.check_width("kbp.krr", options.kernel, options)
  if options.kernel == "polynomial" then
    options.degree, options.offset = options.degree or 3, options.offset or 1
  elseif options.degree or options.offset then
    check.fail("kbp.krr", 'degree and offset are for kernel = "polynomial"')
  end
  return options
end

---@param given? kbp.LinearOptions
---@return table
function settings.linear(given)
  return check.options("kbp.linear", given, LINEAR)
end

---A copy with the defaults that depend on the number of inputs.
---@param options table
---@param inputs integer
---@return table
function settings.resolve(options, inputs)
  local width = settings.widths[options.kernel]
  local sigma = options.sigma or width and width(inputs)
  return check.merge(options, { sigma = sigma })
end

return settings
