-- kbp.metrics: each built-in measure as a function of an array of returns.
local check = require "kbp.check"
local utility = require "kbp.measure.utility"

---@alias kbp.Metric fun(returns: number[], given?: kbp.MeasureOptions): number

---@class kbp.Metrics
---@field mean kbp.Metric
---@field sharpe kbp.Metric
---@field information kbp.Metric
---@field downside_deviation kbp.Metric
---@field sortino kbp.Metric
---@field max_drawdown kbp.Metric
---@field annual_return kbp.Metric
---@field calmar kbp.Metric
---@field omega kbp.Metric
---@field cvar kbp.Metric
---@field ulcer kbp.Metric
local metrics = {}

for _, name in ipairs(utility.names) do
  local where, schema = "kbp.metrics." .. name, utility.schema(name)
  schema.compound = { check.boolean, default = true }
  local plain -- made once, as Lua utilities call these for every path

  metrics[name] = function(returns, given)
    if given == nil then
      plain = plain or utility.built_in(name, check.options(where, {}, schema))
      return plain:measure(returns, true)
    end
    local options = check.options(where, given, schema)
    return utility.built_in(name, options):measure(returns, options.compound)
  end
end

return metrics
