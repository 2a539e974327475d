-- An experiment's report: one page, and the tables beside it.
local axis = require "kbp.report.axis"
local chart = require "kbp.report.chart"
local format = require "kbp.report.format"
local kbp = require "kbp"
local page = require "kbp.report.page"
local source = require "kbp.report.source"
local summary = require "kbp.report.summary"
local tables = require "kbp.report.tables"

local report = {}

local PERCENT, RATIO, AS_PERCENT =
  format.percent(1), format.fixed(2), { percent = true }

-- Wealth that ranges over more than this factor gets a logarithmic scale.
local WIDE_RANGE = 20

---Each strategy's look, which is the same on every chart and in every report.
local LOOKS = {
  kbp = { colour = 1 },
  krr_sign = { colour = 2 },
  linear_sign = { colour = 3 },
  buy_and_hold = { colour = 7, dashed = true },
}

---What the sections share.
---@class kbp.ReportView
---@field settings kbp.Settings
---@field names string[] of the strategies; the page is about the first
---@field strategies table<string, kbp.Strategy>
---@field first kbp.Strategy

---@param result kbp.Result
---@return kbp.ReportView
local function view_of(result)
  local names = {}
  for _, name in ipairs(result.settings.strategies) do
    table.insert(names, name == "kbp" and 1 or #names + 1, name)
  end
  return {
    settings = result.settings,
    names = names,
    strategies = result.strategies,
    first = result.strategies[names[1]],
  }
end

---An entry for each strategy, in that strategy's look.
---@param view kbp.ReportView
---@param make fun(strategy: kbp.Strategy): table?
---@return table[]
local function each_strategy(view, make)
  local entries = {}
  for _, name in ipairs(view.names) do
    local entry = make(view.strategies[name])
    if entry then
      entry.name = name
      entry.colour, entry.dashed = LOOKS[name].colour, LOOKS[name].dashed
      entries[#entries + 1] = entry
    end
  end
  return entries
end

---@param returns number[]
---@return number[] wealth from a start of 1
---@return number[] falls from its peak so far, as negative fractions
local function compounded(returns)
  local wealth, falls, level, peak = {}, {}, 1, 1
  for i, value in ipairs(returns) do
    level = math.max(0, level * (1 + value))
    peak = math.max(peak, level)
    wealth[i], falls[i] = level, level / peak - 1
  end
  return wealth, falls
end

---@param minuend number[]
---@param subtrahend number[]
---@return number[]
local function difference(minuend, subtrahend)
  local gaps = {}
  for i, value in ipairs(minuend) do
    gaps[i] = value - subtrahend[i]
  end
  return gaps
end

---@param view kbp.ReportView
---@param options table the caption and the series of a chart of wealth
---@return kbp.Markup
local function wealth_chart(view, options)
  local all = {}
  for i, curve in ipairs(options.series) do
    all[i] = curve.values
  end
  local low, high = axis.range(all)
  options.dates, options.y_axis =
    view.first.dates, { log = high > WIDE_RANGE * low }
  return chart.line(options)
end

---@param view kbp.ReportView
---@param strategy kbp.Strategy
---@return number
local function annual_cost(view, strategy)
  local costs = difference(strategy.gross_returns, strategy.returns)
  return kbp.metrics.mean(costs) * view.settings.periods
end

---@param view kbp.ReportView
---@param returns number[]
---@param measure string
---@return kbp.Interval
local function estimate(view, returns, measure)
  local periods, seed = view.settings.periods, view.settings.seed
  local low, high =
    kbp.interval(returns, measure, { periods = periods, seed = seed })
  local value = kbp.metrics[measure](returns, { periods = periods })
  return { name = measure, value = value, low = low, high = high }
end

---The ratio of the first strategy's returns less another's.
---@param view kbp.ReportView
---@param other? kbp.Strategy
---@return kbp.Interval?
local function lead_over(view, other)
  if other and other ~= view.first then
    local lead = difference(view.first.returns, other.returns)
    return estimate(view, lead, "sharpe")
  end
end

---@param view kbp.ReportView
---@return string
local function verdict(view)
  local stats = view.first.stats
  if stats.information_low > 0 then
    local lead = lead_over(view, view.strategies.buy_and_hold)
    if lead and lead.low <= 0 then
      return "The interval lies above zero, but this test does not show an "
        .. "edge over holding the assets."
    end
    return "The interval lies above zero, which is evidence of an edge if "
      .. "these settings were chosen before the test was seen."
  elseif stats.information_high < 0 then
    return "The interval lies below zero: after costs, this did worse than "
      .. "the risk-free rate by more than chance explains."
  end
  return "The interval holds zero, so this test does not show an edge."
end

---@param view kbp.ReportView
---@return kbp.Markup
local function headline(view)
  local stats = view.first.stats
  local interval = ("95%%: %s to %s"):format(
    RATIO(stats.information_low),
    RATIO(stats.information_high)
  )
  return page.headline({
    {
      label = "Information ratio",
      value = RATIO(stats.information_ratio),
      note = interval,
    },
    { label = "Annual return", value = PERCENT(stats.annual_return) },
    { label = "Annual volatility", value = PERCENT(stats.volatility) },
    { label = "Largest drawdown", value = PERCENT(stats.max_drawdown) },
    { label = "Costs a year", value = PERCENT(annual_cost(view, view.first)) },
  }, verdict(view))
end

---@param view kbp.ReportView
---@return kbp.Markup
local function performance(view)
  return page.section("Performance", {
    wealth_chart(view, {
      title = "Growth of 1",
      note = "After costs. krr_sign and linear_sign are benchmarks that learn "
        .. "the sign of the return.",
      series = each_strategy(view, function(strategy)
        return { values = (compounded(strategy.returns)) }
      end),
    }),
    chart.area {
      title = "Drawdown",
      note = "The fall of wealth from its peak so far.",
      dates = view.first.dates,
      y_axis = AS_PERCENT,
      series = each_strategy(view, function(strategy)
        return { values = select(2, compounded(strategy.returns)) }
      end),
    },
  })
end

---@param view kbp.ReportView
---@return kbp.Markup
local function statistics_table(view)
  local rows = {}
  for i, statistic in ipairs(summary.STATISTICS) do
    rows[i] = { statistic.label, format = statistic.format }
    for column, name in ipairs(view.names) do
      rows[i][column + 1] = view.strategies[name].stats[statistic.name]
    end
  end
  return chart.table { columns = { "", table.unpack(view.names) }, rows = rows }
end

---@param view kbp.ReportView
---@return kbp.Markup|false
local function lead_chart(view)
  local rows = each_strategy(view, function(other)
    return lead_over(view, other)
  end)
  return #rows > 0
    and chart.intervals {
      title = ("The lead of %s over the others"):format(view.names[1]),
      note = "The annual Sharpe ratio of the difference in returns.",
      rows = rows,
    }
end

---@param view kbp.ReportView
---@return kbp.Markup
local function uncertainty(view)
  return page.section("How sure", {
    "Each bar is a 95% interval, from resampling blocks of the test period.",
    page.columns {
      chart.intervals {
        title = "Information ratio",
        note = "Annual, over the risk-free rate.",
        rows = each_strategy(view, function(strategy)
          local stats = strategy.stats
          return {
            value = stats.information_ratio,
            low = stats.information_low,
            high = stats.information_high,
          }
        end),
      },
      chart.intervals {
        title = "Annual return",
        note = "Compounded, with interest.",
        x_axis = AS_PERCENT,
        rows = each_strategy(view, function(strategy)
          return estimate(view, strategy.returns, "annual_return")
        end),
      },
    },
    lead_chart(view),
  })
end

---@param view kbp.ReportView
---@return kbp.Markup
local function costs(view)
  local rows, annual = {}, { periods = view.settings.periods }
  for i, name in ipairs(view.names) do
    local strategy = view.strategies[name]
    local gross = kbp.metrics.annual_return(strategy.gross_returns, annual)
    rows[i] =
      { name, gross, annual_cost(view, strategy), strategy.stats.annual_return }
  end
  return page.section("Costs", {
    page.columns {
      wealth_chart(view, {
        title = "Gross against net",
        note = ("The growth of 1 under %s."):format(view.names[1]),
        series = {
          { name = "after costs", values = (compounded(view.first.returns)) },
          {
            name = "before costs",
            values = (compounded(view.first.gross_returns)),
            colour = 5,
          },
        },
      }),
      chart.table {
        title = "Annual return, before and after",
        note = "Returns compound, so a row adds up only roughly.",
        columns = { "", "Gross", "Costs", "Net" },
        rows = rows,
        format = format.percent(2),
      },
    },
  })
end

---@param view kbp.ReportView
---@return kbp.Markup
local function positions(view)
  local held, columns, net, gross = view.first.positions, {}, {}, {}
  for asset = 1, held.cols do
    columns[asset] = held:column(asset)
    for row, fraction in ipairs(columns[asset]) do
      net[row] = (net[row] or 0) + fraction
      gross[row] = (gross[row] or 0) + math.abs(fraction)
    end
  end
  return page.section("Positions of " .. view.names[1], {
    chart.heatmap {
      title = "By asset",
      note = "As a share of capital: short is orange, and long is blue.",
      names = view.settings.prices.names,
      dates = view.first.dates,
      values = columns,
      format = PERCENT,
    },
    chart.line {
      title = "In total",
      dates = view.first.dates,
      y_axis = AS_PERCENT,
      series = {
        { name = "net exposure", values = net },
        { name = "leverage", values = gross, colour = 5 },
      },
    },
  })
end

---@param view kbp.ReportView
---@return kbp.Markup
local function monthly_returns(view)
  local columns, rows = { "", [14] = "Year" }, {}
  for month = 1, 12 do
    columns[month + 1] = axis.month_name(month)
  end
  for i, month in ipairs(view.first.monthly.months) do
    local year, value = month:sub(1, 4), view.first.monthly.returns[i]
    if i == 1 or rows[#rows][1] ~= year then
      rows[#rows + 1] = { year, [14] = 0 }
    end
    local row = rows[#rows]
    row[tonumber(month:sub(6, 7)) + 1] = value
    row[14] = row[14] + value * (1 + row[14])
  end
  local grid = { columns = columns, rows = rows, format = PERCENT, shaded = 12 }
  return page.section(
    "Monthly returns of " .. view.names[1],
    { chart.table(grid) }
  )
end

---@param view kbp.ReportView
---@param script string
---@return kbp.Markup
local function reproduction(view, script)
  local prices = view.settings.prices
  local template = "The prices were %s rows, %s to %s, with the digest %s. "
    .. "The settings below, seed included, are in repeat.lua beside this page."
  return page.section("To repeat this run", {
    template:format(
      format.count(#prices.dates),
      prices.dates[1],
      prices.dates[#prices.dates],
      source.series_digest(prices)
    ),
    page.code "kbp run FILE --script repeat.lua",
    page.code(script),
  })
end

---@param result kbp.Result
---@param folder string
---@return string? path of report.html
---@return string? message
function report.write(result, folder)
  local view = view_of(result)
  local dates, beside = view.first.dates, tables.of(result)
  local script = 'local kbp = require "kbp"\nreturn %s\n'
  beside["repeat.lua"] = script:format((source.settings(view.settings)))
  local subtitle = "Out of sample and after costs: %s periods, from %s to %s"
  return page.write(folder, "report.html", {
    title = view.names[1] .. " on " .. page.listed(view.settings.prices.names),
    subtitle = subtitle:format(format.count(#dates), dates[1], dates[#dates]),
    headline(view),
    performance(view),
    page.section("Statistics", { statistics_table(view) }),
    uncertainty(view),
    costs(view),
    positions(view),
    monthly_returns(view),
    reproduction(view, beside["repeat.lua"]),
  }, beside)
end

return report
