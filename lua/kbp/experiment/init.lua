-- kbp.experiment: label, learn and walk forward, beside the benchmarks.
local check = require "kbp.check"
local features = require "kbp.controller.features"
local labels = require "kbp.experiment.labels"
local market = require "kbp.experiment.market"
local options = require "kbp.experiment.options"
local outcome = require "kbp.experiment.outcome"
local strategies = require "kbp.experiment.strategies"
local walk = require "kbp.experiment.walk"

local experiment = {}

local WHERE = "kbp.experiment"

-- Risk is measured over a quarter of a year, within these counts of rows.
local LEAST_SPAN, MOST_SPAN = 63, 378

local MAX_INPUTS = 4096

---@class kbp.Result
---@field strategies table<string, kbp.Strategy> those of settings.strategies
---@field settings kbp.Settings as options, they repeat the run
---@field controller? kbp.Controller the kbp strategy's, after the last row
local Result = { __name = "kbp.result" }
Result.__index = Result

-- Reports are built on results, so they load only when a result asks for one.
function Result:__tostring()
  return require("kbp.report.summary").of(self)
end

local RESULT = check.rule("a result", function(value)
  return getmetatable(value) == Result
end)

---Writes report.html and the CSV files.
---@param folder string
---@return string? path of the page
---@return string? message
function Result:report(folder)
  check.value("result:report", "self", self, RESULT)
  return require("kbp.report.experiment").write(self, folder)
end

---@class kbp.Experiment
---@field settings kbp.Settings
---@field package market kbp.Market
local Experiment = { __name = "kbp.experiment" }
Experiment.__index = Experiment

local EXPERIMENT = check.rule("an experiment", function(value)
  return getmetatable(value) == Experiment
end)

---@param given table see docs/experiments.md
---@return kbp.Experiment
function experiment.new(given)
  local settings = options.settle(given)
  return setmetatable(
    { settings = settings, market = market.new(settings) },
    Experiment
  )
end

---@param settings kbp.Settings
---@return kbp.Features
local function features_of(settings)
  local horizons, functions = features.split(settings.features)
  local names, quarter = settings.prices.names, math.floor(settings.periods / 4)
  local span =
    math.min(math.max(quarter, LEAST_SPAN), MOST_SPAN, settings.train)
  return features.new {
    names = table.move(names, 1, #names, 1, {}),
    horizons = horizons,
    functions = functions,
    span = settings.volatility and span or nil,
  }
end

---Observes each row once, for all the strategies.
---@param self kbp.Experiment
---@param progress fun(done: integer, total: integer)
---@return kbp.Course
local function survey(self, progress)
  local settings, rows = self.settings, self.settings.prices.values.rows
  local seen, inputs = features_of(settings), {}
  for row = settings.warmup + 1, rows do
    inputs[row] = seen:observe(WHERE, settings.prices, row)
    if #inputs[row] > MAX_INPUTS then
      local template = "%d features are past the limit of %d"
      check.fail(WHERE, template, #inputs[row], MAX_INPUTS)
    end
    progress(row, rows)
  end
  return {
    settings = settings,
    market = self.market,
    features = seen,
    inputs = inputs,
  }
end

---@class kbp.RunOptions
---@field cache? table keeps labels for other runs on the same prices
---@field progress? fun(stage: string, done: integer, total: integer)

local RUN = {
  cache = { check.table },
  progress = { check.func, default = function() end },
}

---@param given? kbp.RunOptions
---@return kbp.Result
function Experiment:run(given)
  check.value("experiment:run", "self", self, EXPERIMENT)
  local run, settings =
    check.options("experiment:run", given, RUN), self.settings
  local function stage(name)
    return function(done, total)
      run.progress(name, done, total)
    end
  end
  local function best_paths()
    return labels.best_paths(settings, run.cache or {}, stage "labels")
  end
  local course = survey(self, stage "features")
  local result = setmetatable({ strategies = {} }, Result)
  result.settings = options.copy(settings)
  for _, name in ipairs(settings.strategies) do
    local recipe = strategies[name](settings, best_paths)
    local walked = walk.run(course, recipe, stage(name))
    result.strategies[name] = outcome.of(walked)
    result.controller = name == "kbp" and walked.controller or result.controller
  end
  return result
end

return experiment
