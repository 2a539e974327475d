-- A comparison of CVaR estimators, as text and as a page.
local chart = require "kbp.report.chart"
local csv = require "kbp.report.csv"
local format = require "kbp.report.format"
local page = require "kbp.report.page"
local source = require "kbp.report.source"
local summary = require "kbp.report.summary"
local text = require "kbp.text"

local report = {}

local UNTRAINED, GREY = "untrained", 7
local MOST_DRAWN_PARAMETERS, MOST_DRAWN_COSTS = 6, 200000

---The environment of real prices that a comparison was judged on, if it was.
---@param comparison kbp.Comparison
---@return kbp.PairsEnv?
local function pair_of(comparison)
  local env = comparison.test_env --[[@as kbp.PairsEnv]]
  return env.built_in and env.built_in.kind == "pairs" and env or nil
end

---Costs on real prices are fractions of capital.
---@param comparison kbp.Comparison
---@return kbp.Format
local function cost_format(comparison)
  return pair_of(comparison) and format.percent(3) or format.general
end

---@param comparison kbp.Comparison
---@param label? string
---@return kbp.AxisOptions
local function cost_axis(comparison, label)
  return { label = label, percent = pair_of(comparison) ~= nil }
end

---Every policy that was judged, the untrained one last.
---@param comparison kbp.Comparison
---@return { name: string, test: kbp.Evaluation, colour: integer }[]
local function policies_of(comparison)
  local policies = {}
  for i, run in ipairs(comparison.runs) do
    policies[i] = { name = run.name, test = run.test, colour = i }
  end
  policies[#policies + 1] =
    { name = UNTRAINED, test = comparison.untrained, colour = GREY }
  return policies
end

---@param env kbp.Env|kbp.PairsEnv
---@return string
local function span_of(env)
  local dates = env.series and env.series.dates
  return dates and ("%s to %s"):format(dates[env.first], dates[env.last])
    or ("rows %d to %d"):format(env.first, env.last)
end

---@param comparison kbp.Comparison
---@return string[] sentences
local function describe(comparison)
  local settings, pair = comparison.runs[1].settings, pair_of(comparison)
  local trained = format.count(settings.episodes) .. " episodes"
  local judged = format.count(comparison.untrained.costs.rows) .. " fresh ones"
  if pair and comparison.env.built_in and comparison.env.built_in.first then
    trained = trained .. " from " .. span_of(comparison.env)
    judged = span_of(pair)
  end
  return {
    ("Trained on %s, and judged on %s."):format(trained, judged),
    text.format(
      "Lower is better. CVaR is the mean cost of the worst %g%% of episodes.",
      100 * settings.q
    ),
    pair and "Costs are shares of both legs' value. Never trading costs 0.",
  }
end

---@param show kbp.Format
---@param interval number[]
---@return string
local function range(show, interval)
  return show(interval[1]) .. " to " .. show(interval[2])
end

---@param comparison kbp.Comparison
---@return kbp.TableChart
local function results_table(comparison)
  local rows, show = {}, cost_format(comparison)
  for i, policy in ipairs(policies_of(comparison)) do
    local test = policy.test
    rows[i] = {
      policy.name,
      show(test.cvar),
      range(show, test.cvar_interval),
      show(test.var),
      show(test.mean),
      range(show, test.mean_interval),
    }
  end
  local columns = { "", "CVaR", "95% interval", "VaR", "Mean", "95% interval" }
  return { columns = columns, rows = rows }
end

---@param comparison kbp.Comparison
---@return string[]
local function warnings_of(comparison)
  local warnings = {}
  for _, run in ipairs(comparison.runs) do
    for _, warning in ipairs(run.warnings) do
      warnings[#warnings + 1] = ("Warning, %s: %s."):format(run.name, warning)
    end
  end
  return warnings
end

---@param comparison kbp.Comparison
---@return string
function report.summary(comparison)
  local results, warnings = results_table(comparison), warnings_of(comparison)
  return table.concat({
    table.concat(describe(comparison), "\n"),
    summary.align { results.columns, table.unpack(results.rows) },
    warnings[1] and table.concat(warnings, "\n"),
  }, "\n\n")
end

---The first estimator's figures, as the best of several would flatter.
---@param comparison kbp.Comparison
---@return kbp.Markup
local function headline(comparison)
  local run, show = comparison.runs[1], cost_format(comparison)
  local function tile(label, test, name)
    local note = "95% interval " .. range(show, test[name .. "_interval"])
    return { label = label, value = show(test[name]), note = note }
  end
  local warnings = warnings_of(comparison)
  return page.headline({
    tile("CVaR, trained with " .. run.name, run.test, "cvar"),
    tile("CVaR, untrained", comparison.untrained, "cvar"),
    tile("Mean cost, trained with " .. run.name, run.test, "mean"),
    tile("Mean cost, untrained", comparison.untrained, "mean"),
  }, warnings[1] and table.concat(warnings, " "))
end

---@param comparison kbp.Comparison
---@param name "cvar"|"mean"
---@param title string
---@return kbp.Markup
local function intervals(comparison, name, title)
  local rows = policies_of(comparison) --[[@as table]]
  for _, row in ipairs(rows) do
    row.value = row.test[name]
    row.low, row.high = table.unpack(row.test[name .. "_interval"])
  end
  return chart.intervals {
    title = title,
    rows = rows,
    x_axis = cost_axis(comparison),
  }
end

---@param comparison kbp.Comparison
---@param title string
---@param y_axis? kbp.AxisOptions
---@param pick fun(record: kbp.TrainingRecord): number
---@return kbp.Markup
local function curves(comparison, title, y_axis, pick)
  local series, episodes = {}, {}
  for i, run in ipairs(comparison.runs) do
    series[i] = { name = run.name, values = {} }
    for row, record in ipairs(run.history) do
      series[i].values[row], episodes[row] = pick(record), record.episodes
    end
  end
  return chart.line {
    title = title,
    x = episodes,
    series = series,
    x_axis = { label = "Episodes" },
    y_axis = y_axis,
  }
end

---@param comparison kbp.Comparison
---@return kbp.Markup
local function learning(comparison)
  local charts = {}
  for i, curve in ipairs { { "cvar", "CVaR" }, { "mean", "Mean cost" } } do
    local title = curve[2] .. " in training"
    charts[i] = curves(comparison, title, cost_axis(comparison), function(at)
      return at[curve[1]]
    end)
  end
  local parameters = #comparison.runs[1].policy.theta
  for i = 1, parameters <= MOST_DRAWN_PARAMETERS and parameters or 0 do
    charts[#charts + 1] = curves(
      comparison,
      "Parameter " .. i,
      nil,
      function(at)
        return at.theta[i]
      end
    )
  end
  return page.section("Learning curves", {
    "Each cost is that of the episodes since the last point, as they were "
      .. "played. Parameters are averaged over the path so far.",
    page.columns(charts),
  })
end

---Many episodes may cost exactly the value at risk. They count as the tail only
---if that brings its share nearer to q.
---@param costs number[]
---@param test kbp.Evaluation
---@return number
local function start_of_tail(costs, test)
  local share, next_up = 0, math.huge
  for _, cost in ipairs(costs) do
    if cost > test.var then
      share, next_up = share + 1 / #costs, math.min(next_up, cost)
    elseif cost == test.var then
      share = share + 0.5 / #costs
    end
  end
  return share > test.q and next_up < math.huge and next_up or test.var
end

---@param comparison kbp.Comparison
---@return kbp.Markup
local function distributions(comparison)
  local charts = {}
  for i, policy in ipairs(policies_of(comparison)) do
    local test, costs = policy.test, {}
    local apart = math.ceil(test.costs.rows / MOST_DRAWN_COSTS)
    for row = 1, test.costs.rows, apart do
      costs[#costs + 1] = test.costs:get(row, 1)
    end
    charts[i] = chart.histogram {
      title = policy.name,
      values = costs,
      tail = start_of_tail(costs, test),
      x_axis = cost_axis(comparison, "Cost of an episode"),
      marks = {
        { x = test.var, label = "VaR" },
        { x = test.cvar, label = "CVaR" },
      },
    }
  end
  return page.section("The distribution of costs", {
    "The tail, from the value at risk up, has the second colour.",
    page.columns(charts),
  })
end

---@param comparison kbp.Comparison
---@return string
local function results_csv(comparison)
  local rows = {}
  for i, policy in ipairs(policies_of(comparison)) do
    local test = policy.test
    local cvar, mean = test.cvar_interval, test.mean_interval
    rows[i] = { policy.name, test.cvar, cvar[1], cvar[2], test.var }
    table.move({ test.mean, mean[1], mean[2] }, 1, 3, 6, rows[i])
  end
  return csv.rows({
    "policy",
    "cvar",
    "cvar_low",
    "cvar_high",
    "var",
    "mean",
    "mean_low",
    "mean_high",
  }, rows)
end

---@param comparison kbp.Comparison
---@return string
local function history_csv(comparison)
  local heading, rows = { "estimator", "episodes", "mean", "var", "cvar" }, {}
  for i in ipairs(comparison.runs[1].policy.theta) do
    heading[#heading + 1] = "theta_" .. i
  end
  for _, run in ipairs(comparison.runs) do
    for _, at in ipairs(run.history) do
      local row = { run.name, at.episodes, at.mean, at.var, at.cvar }
      rows[#rows + 1] = table.move(at.theta, 1, #at.theta, #row + 1, row)
    end
  end
  return csv.rows(heading, rows)
end

---@param comparison kbp.Comparison
---@return string
local function title_of(comparison)
  local pair, built_in = pair_of(comparison), comparison.env.built_in
  return pair and pair.series and table.concat(pair.series.names, " against ")
    or built_in and built_in.kind
    or "a Lua environment"
end

---@param comparison kbp.Comparison
---@return kbp.Markup
local function settings_of(comparison)
  local settings, pair = { estimators = {} }, pair_of(comparison)
  for name, value in pairs(comparison.runs[1].settings) do
    settings[name] = name ~= "estimator" and value or nil
  end
  for i, run in ipairs(comparison.runs) do
    settings.estimators[i] = run.name
  end
  for _, name in ipairs { "steps", "lookback", "lag", "cost" } do
    settings[name] = pair and pair.built_in[name]
  end
  return page.section("Settings", { page.code((source.settings(settings))) })
end

---Writes cvar.html, cvar.csv and cvar_history.csv.
---@param comparison kbp.Comparison
---@param folder string
---@param title? string
---@return string? path of the page
---@return string? message
function report.write(comparison, folder, title)
  return page.write(folder, "cvar.html", {
    title = "CVaR policies for " .. (title or title_of(comparison)),
    subtitle = table.concat(describe(comparison), " "),
    headline(comparison),
    page.section("Results", {
      "The intervals cover the luck of the episodes judged, not of training.",
      chart.table(results_table(comparison)),
      page.columns {
        intervals(comparison, "cvar", "CVaR"),
        intervals(comparison, "mean", "Mean cost"),
      },
    }),
    learning(comparison),
    distributions(comparison),
    settings_of(comparison),
  }, {
    ["cvar.csv"] = results_csv(comparison),
    ["cvar_history.csv"] = history_csv(comparison),
  })
end

return report
