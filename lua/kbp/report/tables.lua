-- The CSV files of an experiment's report.
local csv = require "kbp.report.csv"
local summary = require "kbp.report.summary"

local tables = {}

---@param result kbp.Result
---@return string
local function statistics(result)
  local names, rows = result.settings.strategies, {}
  for i, statistic in ipairs(summary.STATISTICS) do
    rows[i] = { statistic.name }
    for column, name in ipairs(names) do
      rows[i][column + 1] = result.strategies[name].stats[statistic.name]
    end
  end
  return csv.rows({ "statistic", table.unpack(names) }, rows)
end

---@param result kbp.Result
---@return table<string, string> contents by file name
function tables.of(result)
  local names, assets = result.settings.strategies, result.settings.prices.names
  local files, net, gross, monthly = {}, {}, {}, {}
  for i, name in ipairs(names) do
    local strategy, held = result.strategies[name], {}
    net[i], gross[i] = strategy.returns, strategy.gross_returns
    monthly[i] = strategy.monthly.returns
    for asset = 1, #assets do
      held[asset] = strategy.positions:column(asset)
    end
    files["positions_" .. name .. ".csv"] =
      csv.dated(strategy.dates, assets, held)
  end
  local any = result.strategies[names[1]]
  files["returns.csv"] = csv.dated(any.dates, names, net)
  files["gross_returns.csv"] = csv.dated(any.dates, names, gross)
  files["monthly_returns.csv"] = csv.dated(any.monthly.months, names, monthly)
  files["statistics.csv"] = statistics(result)
  return files
end

return tables
