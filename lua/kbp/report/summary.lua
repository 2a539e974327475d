-- Strategies' statistics side by side, as in the paper's Table 1.
local format = require "kbp.report.format"

local summary = {}

---@class kbp.Statistic
---@field name string its field of kbp.Stats
---@field label string
---@field format kbp.Format

local function statistic(name, label, written)
  return { name = name, label = label, format = written }
end

---@type kbp.Statistic[]
summary.STATISTICS = {
  statistic("monthly_mean", "Average monthly return", format.percent(2)),
  statistic("monthly_deviation", "Monthly deviation", format.percent(2)),
  statistic("worst_month", "Worst month", format.percent(2)),
  statistic("best_month", "Best month", format.percent(2)),
  statistic("information_ratio", "Information ratio", format.fixed(2)),
  statistic("information_low", "  95% interval, from", format.fixed(2)),
  statistic("information_high", "  to", format.fixed(2)),
  statistic("net_exposure", "Average net exposure", format.percent(1)),
  statistic("leverage", "Average leverage", format.percent(1)),
  statistic("monthly_turnover", "Monthly turnover", format.percent(0)),
  statistic("hit_ratio", "Hit ratio", format.percent(1)),
  statistic("annual_return", "Annual return", format.percent(1)),
  statistic("volatility", "Annual volatility", format.percent(1)),
  statistic("max_drawdown", "Largest drawdown", format.percent(1)),
}

---@param cell string
---@return integer
local function width_of(cell)
  return utf8.len(cell) or #cell
end

---Lines of text with the first column set left and the others right.
---@param rows string[][]
---@return string
function summary.align(rows)
  local widths, lines = {}, {}
  for _, row in ipairs(rows) do
    for column, cell in ipairs(row) do
      widths[column] = math.max(widths[column] or 0, width_of(cell))
    end
  end
  for i, row in ipairs(rows) do
    local cells = {}
    for column, cell in ipairs(row) do
      local gap = (" "):rep(widths[column] - width_of(cell))
      cells[column] = column == 1 and cell .. gap or gap .. cell
    end
    lines[i] = table.concat(cells, "  "):gsub(" +$", "")
  end
  return table.concat(lines, "\n")
end

---@param columns { name: string, stats: table<string, number> }[]
---@return string
function summary.table(columns)
  local rows = { { "" } }
  for i, column in ipairs(columns) do
    rows[1][i + 1] = column.name
  end
  for _, shown in ipairs(summary.STATISTICS) do
    local row = { shown.label }
    for i, column in ipairs(columns) do
      local value = column.stats[shown.name]
      row[i + 1] = value and shown.format(value) or ""
    end
    rows[#rows + 1] = row
  end
  return summary.align(rows)
end

---The test period, and the table of every strategy.
---@param result kbp.Result
---@return string
function summary.of(result)
  local columns, dates = {}, {}
  for i, name in ipairs(result.settings.strategies) do
    columns[i] = { name = name, stats = result.strategies[name].stats }
    dates = result.strategies[name].dates
  end
  local template = "Out of sample, after costs: %d periods, %s to %s\n\n%s"
  return template:format(
    #dates,
    dates[1],
    dates[#dates],
    summary.table(columns)
  )
end

return summary
