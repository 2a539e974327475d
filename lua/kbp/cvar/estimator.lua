-- The gradient estimators, and their options.
local check = require "kbp.check"
local core = require "kbp.core"
local rules = require "kbp.cvar.rules"

local estimator = {}

estimator.NAMES = { "dr", "pcvar", "pcvar_plain", "ncvar", "gcvar", "mean" }

estimator.name = check.one_of(estimator.NAMES)

---@type table<string, kbp.Option>
estimator.OPTIONS = {
  q = rules.q,
  eta = { rules.number },
  eta_rate = { check.number { min = 0, max = 10 }, default = 1 },
  critic = { check.either(check.func, check.table) },
}

local CRITIC = {
  tail = { check.func },
  value = { check.func },
  effect = { check.func },
  hedge = { check.func },
}

-- What a critic that is one function stands for.
local MAIN_FUNCTION =
  { mean = "value", dr = "value", pcvar_plain = "tail", pcvar = "tail" }

---@param where string
---@param name string the estimator's
---@param given function|table
---@return table
local function read_critic(where, name, given)
  local main = MAIN_FUNCTION[name] or "tail"
  if type(given) == "function" then
    return { [main] = given }
  end
  local critic = check.options(where .. ": critic", given, CRITIC)
  local controls = critic.value or critic.effect or critic.hedge
  if main == "tail" and MAIN_FUNCTION[name] and not critic.tail then
    check.fail(where, "%s needs critic.tail", name)
  elseif not critic.tail and not controls then
    check.fail(where, "the critic has no function")
  end
  return critic
end

---Refuses a critic that would not be consulted. Only `reweight`, which training
---does not use, asks every estimator for a tail.
---@param where string
---@param options table the estimator's name and critic
function estimator.check_consulted(where, options)
  local name, critic = options.estimator, options.critic
  if critic and not MAIN_FUNCTION[name] then
    check.fail(where, "%s has no critic", name)
  elseif
    MAIN_FUNCTION[name] == "value"
    and type(critic) == "table"
    and not (critic.value or critic.effect or critic.hedge)
  then
    check.fail(where, "%s needs critic.value, effect or hedge", name)
  end
end

---What the core reads.
---@param where string
---@param name string
---@param options table checked against estimator.OPTIONS
---@return table
function estimator.describe(where, name, options)
  return {
    kind = name,
    q = options.q,
    eta = options.eta,
    eta_rate = options.eta_rate,
    critic = options.critic and read_critic(where, name, options.critic),
  }
end

---An estimator for a loop of the user's own.
---@param name? string "dr" by default
---@param options? table
---@return kbp.Estimator
function estimator.new(name, options)
  local where = "kbp.cvar.estimator"
  name = check.value(where, "the name", name or "dr", estimator.name)
  options = check.options(where, options, estimator.OPTIONS)
  return core.cvar_estimator(estimator.describe(where, name, options))
end

return estimator
