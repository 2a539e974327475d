-- The search over sigma and lambda behind model:tune.
local check = require "kbp.check"
local core = require "kbp.core"
local settings = require "kbp.learn.settings"

local tune = {}

---@class kbp.TuneOptions: kbp.FitOptions
---@field sigma? number[]|number
---@field lambda? number[]|number
---@field folds? integer
---@field gap? integer the rows left out before each validation block

---@class kbp.Validation
---@field sigma? number the best
---@field lambda number the best
---@field error number their mean squared error in validation
---@field sigmas number[] empty where the model has no sigma
---@field lambdas number[]
---@field errors number[][] a row for each sigma, a column for each lambda

local MAX_CHOICES = 100
local SIGMA_FACTORS = { 0.25, 0.5, 1, 2, 4 }
local LAMBDAS = { 0.01, 0.1, 1, 10, 100, 1000, 10000 }

---One value or an array of them, as an array.
---@param rule kbp.Rule
---@return kbp.Rule
local function choices(rule)
  local array = check.array(rule)
  return {
    wants = ("%s, or an array of up to %d"):format(rule.wants, MAX_CHOICES),
    accept = function(value)
      local list = array.accept(type(value) == "table" and value or { value })
      return list and #list <= MAX_CHOICES and list or nil
    end,
  }
end

local OPTIONS = {
  sigma = { choices(settings.sigma) },
  lambda = { choices(settings.lambda) },
  folds = { check.integer { min = 1, max = core.max_folds }, default = 5 },
  gap = { check.integer { min = 0 }, default = 0 },
  weights = { check.any },
}

---With neither list given both have a default; otherwise the one left out
---holds the model's own value.
---@param model table settings
---@param options table
---@return number[] sigmas
---@return number[] lambdas
local function grid(model, options)
  if options.sigma or options.lambda then
    return options.sigma or { model.sigma }, options.lambda or { model.lambda }
  end
  local sigmas = {}
  for i, factor in ipairs(model.sigma and SIGMA_FACTORS or {}) do
    sigmas[i] = factor * model.sigma
  end
  return sigmas, { table.unpack(LAMBDAS) }
end

---The first of equal errors wins. `error` stays infinite if all are singular.
---@param model table settings
---@param X kbp.Matrix
---@param Y any
---@param given? kbp.TuneOptions
---@return kbp.Validation
function tune.search(model, X, Y, given)
  local options = check.options("tune", given, OPTIONS)
  settings.check_width("tune", model.kernel, options)
  local sigmas, lambdas = grid(model, options)
  local best = { error = math.huge, sigmas = sigmas, lambdas = lambdas }
  local weights, folds, gap = options.weights, options.folds, options.gap
  best.errors = {}
  for i = 1, math.max(#sigmas, 1) do
    local tried = check.merge(model, { sigma = sigmas[i] })
    local errors =
      core.validate_model(tried, X, Y, weights, lambdas, folds, gap)
    for j, found in ipairs(errors) do
      if found < best.error then
        best.sigma, best.lambda, best.error = sigmas[i], lambdas[j], found
      end
    end
    best.errors[i] = errors
  end
  return best
end

return tune
