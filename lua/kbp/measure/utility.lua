-- Utilities: what a search maximises.
local check = require "kbp.check"
local core = require "kbp.core"

local utility = {}

---@alias kbp.UtilityLike string|function|kbp.Utility

---@class kbp.MeasureOptions
---@field periods? number in a year; 1 by default
---@field risk_free? number per period
---@field mar? number the minimum acceptable return, per period
---@field floor? number the least risk that a ratio divides by
---@field benchmark? number[]
---@field q? number CVaR's tail fraction; 0.05 by default
---@field compound? boolean for kbp.metrics alone; true by default

local OPTIONS = {
  periods = { check.number { above = 0, max = 1e100 } },
  risk_free = { check.number { min = -1e100, max = 1e100 } },
  mar = { check.number { min = -1e100, max = 1e100 } },
  floor = { check.number { min = 0 } },
  benchmark = { check.any, required = true },
  q = { check.number { above = 0, max = 1 } },
}

---Each built-in measure, and the options that it takes besides `periods`.
---@type table<string, string[]>
local MEASURES = {
  mean = {},
  sharpe = { "risk_free", "floor" },
  information = { "benchmark", "floor" },
  downside_deviation = { "mar" },
  sortino = { "mar", "floor" },
  max_drawdown = {},
  annual_return = {},
  calmar = { "floor" },
  omega = { "mar", "floor" },
  cvar = { "q" },
  ulcer = {},
}

utility.names = check.keys(MEASURES)

---A fresh schema of a built-in measure's options.
---@param name string
---@return table<string, kbp.Option>
function utility.schema(name)
  local schema = { periods = OPTIONS.periods }
  for _, option in ipairs(MEASURES[name]) do
    schema[option] = OPTIONS[option]
  end
  return schema
end

---@param name string
---@param options kbp.MeasureOptions already checked
---@return kbp.Utility
function utility.built_in(name, options)
  return core.built_in_utility(
    { name = name, options = options },
    options.benchmark,
    name,
    options.risk_free or options.mar or 0,
    options.periods or 1,
    options.floor or 0,
    options.q or 0.05
  )
end

local FUNCTION_OPTIONS = {
  batch = { check.boolean, default = false },
  positions = { check.boolean, default = false },
}

---@param fn function
---@param given? { batch?: boolean, positions?: boolean }
---@return kbp.Utility
local function from_function(fn, given)
  local options = check.options("kbp.utility", given, FUNCTION_OPTIONS)
  local fields = { fn = fn, options = options }
  return core.function_utility(fields, fn, options.batch, options.positions)
end

---A utility from a measure's name or a function. A utility passes through.
---@param what kbp.UtilityLike
---@param options? table
---@return kbp.Utility
function utility.new(what, options)
  if type(what) == "function" then
    return from_function(what, options)
  elseif type(what) == "string" then
    if not MEASURES[what] then
      local hint = check.suggest(what, utility.names)
      check.fail("kbp.utility", "unknown utility %s%s", check.show(what), hint)
    end
    local where = ('kbp.utility "%s"'):format(what)
    local checked = check.options(where, options, utility.schema(what))
    return utility.built_in(what, checked)
  end
  check.value("kbp.utility", "the utility", what, utility.rule)
  if options ~= nil then
    check.fail("kbp.utility", "a utility that is already made takes no options")
  end
  return what
end

utility.rule = check.rule("a name, a function or a kbp.utility", function(value)
  local kind = type(value)
  return kind == "string" or kind == "function" or core.is_utility(value)
end)

return utility
