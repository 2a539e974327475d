-- Confidence intervals for a built-in measure, by the circular block bootstrap.
local check = require "kbp.check"
local core = require "kbp.core"
local utility = require "kbp.measure.utility"

local bootstrap = {}

local WHERE = "kbp.interval"

---@class kbp.IntervalOptions: kbp.MeasureOptions
---@field level? number 0.95 by default
---@field resamples? integer 2000 by default
---@field block? integer the cube root of the number of returns by default
---@field seed? integer

local OPTIONS = {
  level = { check.number { above = 0, max = 1 }, default = 0.95 },
  resamples = { check.integer { min = 1, max = 1e6 }, default = 2000 },
  block = { check.integer { min = 1 } },
  seed = { check.integer { min = 0 }, default = 1 },
  compound = { check.boolean, default = true },
}

local MEASURE = check.one_of(utility.names)

---@param name string
---@param given? kbp.IntervalOptions
---@return table
local function check_options(name, given)
  local schema =
    utility.schema(check.value(WHERE, "the measure", name, MEASURE))
  for option, rule in pairs(OPTIONS) do
    schema[option] = rule
  end
  return check.options(WHERE, given, schema)
end

---@param returns number[]
---@param benchmark number[]
---@return number[]
local function less(returns, benchmark)
  local active = {}
  for i, value in ipairs(returns) do
    active[i] = value - benchmark[i]
  end
  return active
end

---@param values number[]
---@param level number
---@return number low
---@return number high
local function central(values, level)
  local sorted = {}
  for _, value in ipairs(values) do
    sorted[#sorted + 1] = value == value and value or nil
  end
  table.sort(sorted)
  local rank = math.max(1, math.floor((#sorted + 1) * (1 - level) / 2))
  return sorted[rank] or (0 / 0), sorted[#sorted + 1 - rank] or (0 / 0)
end

---The percentile interval of kbp.metrics[name].
---@param returns number[]
---@param name string
---@param given? kbp.IntervalOptions with the measure's own options
---@return number low
---@return number high
function bootstrap.interval(returns, name, given)
  local options = check_options(name, given)
  local measure = utility.built_in(name, options)
  check.value(WHERE, "returns", returns, check.table)
  measure:measure(returns, true) -- refuses what kbp.metrics would
  if name == "information" then
    local benchmark =
      check.value(WHERE, "benchmark", options.benchmark, check.table)
    returns = less(returns, benchmark)
    measure = utility.built_in("sharpe", options)
  end
  local block = options.block or math.ceil((#returns) ^ (1 / 3))
  local values = core.bootstrap(
    returns,
    measure,
    options.compound,
    block,
    options.resamples,
    options.seed
  )
  return central(values, options.level)
end

return bootstrap
