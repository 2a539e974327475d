-- kbp.cvar: policies that minimise the mean cost of the worst episodes.
local check = require "kbp.check"
local compare = require "kbp.cvar.compare"
local core = require "kbp.core"
local estimator = require "kbp.cvar.estimator"
local game = require "kbp.cvar.game"
local jobs = require "kbp.cvar.jobs"
local policy = require "kbp.cvar.policy"
local rules = require "kbp.cvar.rules"

---@class kbp.Cvar
local cvar = { estimator = estimator.new, compare = compare.run }

---Trains a policy by stochastic gradient descent on the CVaR of its cost.
---@param options table
---@return kbp.TrainingRun
function cvar.train(options)
  local where = "kbp.cvar.train"
  options = check.options(where, options, jobs.TRAIN)
  estimator.check_consulted(where, options)
  return jobs.train(where, options)
end

---Measures an estimator at a fixed policy, once its critic has been fitted.
---@param options table
---@return kbp.GradientStudy
function cvar.gradient(options)
  local where = "kbp.cvar.gradient"
  options = check.options(where, options, jobs.GRADIENT)
  estimator.check_consulted(where, options)
  return jobs.gradient(where, options)
end

---Plays a policy, and measures its costs.
---@param options table
---@return kbp.Evaluation
function cvar.evaluate(options)
  local where = "kbp.cvar.evaluate"
  return jobs.evaluate(where, check.options(where, options, jobs.EVALUATE))
end

local POLICY = check.merge(policy.OPTIONS, { env = rules.env })

---An untrained policy for an environment, or one with the given theta.
---@param options table
---@return kbp.Policy
function cvar.policy(options)
  local where = "kbp.cvar.policy"
  options = check.options(where, options, POLICY)
  return policy.new(where, game.open(where, options.env, 1), options)
end

---Random numbers for a loop of the user's own.
---@param seed? integer
---@return kbp.Rng
function cvar.rng(seed)
  local rule = check.integer()
  return core.rng(check.value("kbp.cvar.rng", "the seed", seed or 1, rule), 0)
end

return cvar
