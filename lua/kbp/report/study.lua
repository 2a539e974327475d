-- The findings of `kbp diagnose`, as text and as a page with the paper's
-- Figures 2 and 3.
local chart = require "kbp.report.chart"
local csv = require "kbp.report.csv"
local format = require "kbp.report.format"
local page = require "kbp.report.page"
local source = require "kbp.report.source"
local summary = require "kbp.report.summary"
local text = require "kbp.text"

local report = {}

local SOURCE, GOALS = "profit", 4
local RANK = { label = "Rank of the path by profit", log = true }

---@class kbp.StudySettings
---@field prices kbp.Series the window
---@field confidence number
---@field goal? number for the first target

---@param study kbp.Study
---@param target kbp.StudyTarget
---@param goal number
---@return integer? rank by which some path had reached it
local function reached_by(study, target, goal)
  for i, best in ipairs(target.best) do
    if best >= goal then
      return study.ranks[i]
    end
  end
end

---@param study kbp.Study
---@return kbp.TableChart
local function targets_table(study)
  local rows = {}
  for i, target in ipairs(study.targets) do
    local best = target.best[#target.best]
    rows[i] = {
      target.name,
      format.general(best),
      format.count(reached_by(study, target, best) or 0),
      target.optimum and format.general(target.optimum) or "unknown",
      format.fixed(2)(target.correlation),
    }
  end
  local columns =
    { "Utility", "Best of k", "By rank", "Best of all", "Correlation" }
  return { columns = columns, rows = rows }
end

---The given goal, or else even steps up from the first paths' best utility to
---the last finite best.
---@param target kbp.StudyTarget
---@param given? number
---@return number[]
local function goals_of(target, given)
  local finite, goals = {}, {}
  for _, best in ipairs(target.best) do
    finite[#finite + 1] = math.abs(best) < math.huge and best or nil
  end
  if given or finite[1] == finite[#finite] then
    return { given or finite[1] }
  end
  for step = 1, GOALS do
    goals[step] = finite[#finite]
      - (finite[#finite] - finite[1]) * (GOALS - step) / GOALS
  end
  return goals
end

---@param study kbp.Study
---@param settings kbp.StudySettings
---@return kbp.TableChart
local function goals_table(study, settings)
  local target, rows = study.targets[1], {}
  for i, goal in ipairs(goals_of(target, settings.goal)) do
    local k, rank =
      study:k_for(goal, settings.confidence), reached_by(study, target, goal)
    local beyond = k == math.huge or goal > (target.optimum or math.huge)
    rows[i] = {
      format.general(goal),
      beyond and "none" or format.general(k),
      rank and format.count(rank) or "not reached",
    }
  end
  local sure = text.format("k for %g%% confidence", 100 * settings.confidence)
  return {
    columns = { "Goal for " .. target.name, sure, "Reached by rank" },
    rows = rows,
  }
end

---@param contents kbp.TableChart
---@return string
local function aligned(contents)
  return summary.align { contents.columns, table.unpack(contents.rows) }
end

---@param study kbp.Study
---@param settings kbp.StudySettings
---@return string
function report.summary(study, settings)
  return ("In hindsight, over the %s richest paths:\n\n%s\n\n%s\n"):format(
    format.count(study.count),
    aligned(targets_table(study)),
    aligned(goals_table(study, settings))
  )
end

---@param study kbp.Study
---@return kbp.Markup
local function by_rank(study)
  local charts = {}
  for i, target in ipairs(study.targets) do
    local optimum = target.optimum
    charts[i] = chart.line {
      title = "The best " .. target.name .. " so far",
      x = study.ranks,
      x_axis = RANK,
      series = { { name = target.name, values = target.best } },
      marks = { optimum and { y = optimum, label = "the best of all paths" } },
    }
  end
  return page.section("Utility by rank", {
    chart.line {
      title = "Profit",
      note = "The source utility, by which paths are found. A lot starts at 1.",
      x = study.ranks,
      x_axis = RANK,
      series = { { name = SOURCE, values = study.totals, colour = 7 } },
    },
    page.columns(charts),
  })
end

---@param target kbp.StudyTarget
---@return kbp.Markup|false
local function density_chart(target)
  local density, rows = target.density, {}
  if not density then
    return false
  end
  for j = 1, density.values.cols do
    rows[j] = density.values:column(j)
  end
  local note = ("The dashed line is the regression: slope %s, t = %s."):format(
    format.general(target.slope),
    format.general(target.t)
  )
  local left_out = target.infinite + target.undefined
  return chart.density {
    title = target.name .. " against " .. SOURCE,
    note = left_out == 0 and note
      or ("%s %s paths with no finite score are left out."):format(
        note,
        format.count(left_out)
      ),
    x = density.totals,
    y = density.utilities,
    values = rows,
    fit = target,
    x_axis = { label = SOURCE },
    y_axis = { label = target.name },
  }
end

---@param study kbp.Study
---@return string[]
local function names_of(study)
  local names = { SOURCE }
  for i, target in ipairs(study.targets) do
    names[i + 1] = target.name
  end
  return names
end

---@param study kbp.Study
---@return kbp.Markup
local function joint(study)
  local names, charts, rows = names_of(study), {}, {}
  for i, target in ipairs(study.targets) do
    charts[i] = density_chart(target)
  end
  for i, name in ipairs(names) do
    rows[i] = { name, table.unpack(study.correlations[i]) }
  end
  return page.section("How the utilities go together", {
    "Searching by profit works as far as richer paths tend to score better.",
    page.columns(charts),
    chart.table {
      title = "Correlations",
      columns = { "", table.unpack(names) },
      rows = rows,
      format = format.fixed(2),
      shaded = #names,
    },
  })
end

---@param study kbp.Study
---@return string
local function ranks_csv(study)
  local rows = {}
  for i, rank in ipairs(study.ranks) do
    rows[i] = { rank, study.totals[i] }
    for column, target in ipairs(study.targets) do
      rows[i][column + 2] = target.best[i]
    end
  end
  return csv.rows({ "rank", table.unpack(names_of(study)) }, rows)
end

---Writes diagnose.html and diagnose.csv.
---@param study kbp.Study
---@param settings kbp.StudySettings
---@param folder string
---@return string? path of the page
---@return string? message
function report.write(study, settings, folder)
  local dates = settings.prices.dates
  local subtitle = "In hindsight: the %s richest paths from %s to %s. "
    .. "No figure here could have been earned."
  return page.write(folder, "diagnose.html", {
    title = "How large should k be for "
      .. page.listed(settings.prices.names)
      .. "?",
    subtitle = subtitle:format(
      format.count(study.count),
      dates[1],
      dates[#dates]
    ),
    page.section("What the paths reach", {
      "Utilities are per period. The k for a goal treats the paths as "
        .. "independent draws from the density below, so it is only a guide.",
      page.columns {
        chart.table(targets_table(study)),
        chart.table(goals_table(study, settings)),
      },
    }),
    by_rank(study),
    joint(study),
    page.section("Settings", { page.code((source.settings(settings))) }),
  }, { ["diagnose.csv"] = ranks_csv(study) })
end

return report
