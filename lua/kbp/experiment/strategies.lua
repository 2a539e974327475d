-- The four strategies: what each learns from, and with which models.
local check = require "kbp.check"
local kbp = require "kbp"
local labels = require "kbp.experiment.labels"
local options = require "kbp.experiment.options"

---@class kbp.Recipe
---@field labels kbp.Label[]
---@field learners kbp.Learner[]
---@field structures string[]
---@field trading kbp.Trading
---@field speed number|"auto"

---`paths` runs the searches, so only a strategy that needs them calls it.
---@alias kbp.Cook fun(settings: kbp.Settings, paths: function): kbp.Recipe

---@type table<string, kbp.Cook>
local strategies = {}

-- The option sigma is for this many inputs, as in the paper.
local SIGMA_INPUTS = 20

-- The linear kernel is x . y / (LINEAR_WIDTH * inputs).
local LINEAR_WIDTH = 10

-- Without a rank, a member is exact while its kernel matrices together are no
-- larger than one of EXACT_ROWS, and then of this rank.
local EXACT_ROWS, LARGE_RANK = 4000, 512

-- The volatility target holds on average, and a position's risk is never more
-- than this multiple of it.
local RISK_CAP = 1.5

-- Least squares with just enough ridge to survive inputs that repeat.
local LEAST_SQUARES_LAMBDA = 1e-6

---Kernel ridge with a linear kernel, solved in the inputs. With no intercept
---and inputs that keep their zero, it cannot mistake luck for a lasting drift.
---@param settings kbp.Settings
---@return kbp.Learner
local function linear_kernel(settings)
  local function make(inputs)
    local lambda = settings.lambda * LINEAR_WIDTH * inputs
    return kbp.linear { lambda = lambda, intercept = false }
  end
  return { name = "linear", centred = false, freedom = 0, make = make }
end

---@param settings kbp.Settings
---@return kbp.Learner
local function gaussian_kernel(settings)
  local function make(inputs, rows, models)
    local large = models * rows ^ 2 > EXACT_ROWS ^ 2
    return kbp.krr {
      sigma = settings.sigma * math.sqrt(inputs / SIGMA_INPUTS),
      lambda = settings.lambda,
      rank = settings.rank or large and LARGE_RANK or nil,
      seed = settings.seed,
    }
  end
  return { name = "gaussian", centred = true, freedom = 0.5, make = make }
end

---@param settings kbp.Settings
---@return kbp.Learner[]
local function kernel_ridge(settings)
  local learners = {}
  for i, kernel in ipairs(settings.kernel) do
    learners[i] = kernel == "linear" and linear_kernel(settings)
      or gaussian_kernel(settings)
  end
  return learners
end

---@param model any a model, or a function that makes one
---@return kbp.Learner
local function given_model(model)
  local function make(inputs)
    if type(model) == "function" then
      local made = model(inputs)
      return check.value(
        "kbp.experiment",
        "what model makes",
        made,
        options.model
      )
    end
    return model.clone and model:clone() or model
  end
  return { name = "model", centred = true, freedom = 0, make = make }
end

-- What a benchmark learns: positions from -1 to 1, without its holdings.
local SIGNS =
  { target = "position", holdings = false, max_position = 1, max_trade = 2 }

---@param settings kbp.Settings
---@param taught table how the labels read: the settings, or SIGNS
---@param lessons kbp.Label[]
---@param learners kbp.Learner[]
---@return kbp.Recipe
local function recipe_of(settings, taught, lessons, learners)
  return {
    labels = lessons,
    learners = learners,
    structures = settings.structure,
    speed = settings.speed,
    trading = {
      target = taught.target,
      holdings = taught.holdings,
      max_position = taught.max_position,
      max_trade = taught.max_trade,
      max_leverage = settings.max_leverage,
      max_risk = RISK_CAP * (options.risk(settings) or math.huge),
    },
  }
end

---@param settings kbp.Settings
---@param learners kbp.Learner[]
---@return kbp.Recipe
local function benchmark(settings, learners)
  return recipe_of(settings, SIGNS, labels.signs(settings), learners)
end

function strategies.kbp(settings, paths)
  local learners = settings.model == "krr" and kernel_ridge(settings)
    or { given_model(settings.model) }
  return recipe_of(settings, settings, paths(), learners)
end

function strategies.krr_sign(settings)
  return benchmark(settings, kernel_ridge(settings))
end

function strategies.linear_sign(settings)
  local function make()
    return kbp.linear { lambda = LEAST_SQUARES_LAMBDA }
  end
  local learner =
    { name = "least squares", centred = true, freedom = 0, make = make }
  return benchmark(settings, { learner })
end

function strategies.buy_and_hold(settings)
  local long = {}
  for asset = 1, #settings.prices.names do
    long[asset] = 1
  end
  local always_long = given_model {
    fit = function() end,
    predict = function()
      return long
    end,
  }
  local recipe = benchmark(settings, { always_long })
  recipe.structures, recipe.speed = { "joint" }, 1
  return recipe
end

return strategies
