-- Trains with several estimators, and judges the policies on the same fresh
-- episodes.
local check = require "kbp.check"
local estimator = require "kbp.cvar.estimator"
local jobs = require "kbp.cvar.jobs"

local compare = {}

local WHERE = "kbp.cvar.compare"

local OPTIONS = check.merge(jobs.TRAIN, {
  estimators = { check.array(estimator.name), default = estimator.NAMES },
  test_env = { check.table },
  test_episodes = { jobs.EVALUATE.episodes[1] },
  records = { jobs.TRAIN.records[1], default = 40 },
})
OPTIONS.estimator = nil

local BUILT_IN_EPISODES, LUA_EPISODES = 100000, 20000

---@class kbp.Contender: kbp.TrainingRun
---@field name string its estimator's
---@field test kbp.Evaluation

---@class kbp.Comparison
---@field runs kbp.Contender[]
---@field untrained kbp.Evaluation of the policy that they all start from
---@field env kbp.Env trained on
---@field test_env kbp.Env judged on
local Comparison = { __name = "kbp.comparison" }
Comparison.__index = Comparison

local COMPARISON = check.rule("a comparison", function(value)
  return getmetatable(value) == Comparison
end)

---@return string
function Comparison:__tostring()
  return require("kbp.report.cvar").summary(self)
end

---Writes cvar.html and its CSV files.
---@param folder string made if need be
---@param title? string what the page calls the environment
---@return string? path of the page
---@return string? message
function Comparison:report(folder, title)
  local where = "comparison:report"
  check.value(where, "self", self, COMPARISON)
  if title ~= nil then
    check.value(where, "the title", title, check.string)
  end
  return require("kbp.report.cvar").write(self, folder, title)
end

---Real prices are never judged on the rows that they were trained on.
---@param options table
---@return kbp.Env env
---@return kbp.Env test_env
local function environments(options)
  local env = options.env
  if not options.test_env and type(env.split) == "function" then
    return env:split()
  end
  return env, options.test_env or env
end

---@param given table
---@return kbp.Comparison
function compare.run(given)
  local options = check.options(WHERE, given, OPTIONS)
  local env, test_env = environments(options)
  local usual = test_env.built_in and BUILT_IN_EPISODES or LUA_EPISODES
  local function run(job, stage, own)
    own.progress = options.progress
      and function(done, total)
        options.progress(stage, done, total)
      end
    return job(WHERE, check.merge(options, own))
  end
  local function judge(name, policy)
    return run(jobs.evaluate, "judging " .. name, {
      env = test_env,
      policy = policy,
      episodes = options.test_episodes or usual,
    })
  end
  local self = { runs = {}, env = env, test_env = test_env }
  self.untrained = judge("the untrained policy", options.policy)
  for i, name in ipairs(options.estimators) do
    local trained =
      run(jobs.train, "training " .. name, { env = env, estimator = name })
    trained.name, trained.test = name, judge(name, trained.policy)
    self.runs[i] = trained
  end
  return setmetatable(self, Comparison)
end

return compare
