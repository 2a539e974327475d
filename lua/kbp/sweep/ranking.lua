-- A sweep's jobs from best to worst, with an allowance for their number.
local csv = require "kbp.report.csv"
local deflate = require "kbp.sweep.deflate"
local format = require "kbp.report.format"
local metrics = require "kbp.measure.metrics"
local summary = require "kbp.report.summary"

local ranking = {}

local MOST_PRINTED = 20
local RATIO, PERCENT = format.fixed(2), format.percent(1)

---@class kbp.RankedTrial: kbp.Trial
---@field choices table<string, any> its value of each option in the grid
---@field settings kbp.Settings as options, they repeat the job
---@field information_ratio number annual, over the dates that all jobs share
---@field deflated number the confidence that it beats the best of luck
---@field stats kbp.Stats over the job's whole test period
---@field package shown string[]
---@field package job integer

---@class kbp.Ranking
---@field trials kbp.RankedTrial[] the best first
---@field best kbp.RankedTrial
---@field luck number the annual ratio that the best job would show by chance
---@field axes string[] the options in the grid
---@field dates string[] of the test periods that all jobs share
local Ranking = { __name = "kbp.ranking" }

---@param values any[]
---@param count integer
---@return any[]
local function last(values, count)
  return table.move(values, #values - count + 1, #values, 1, {})
end

---@param job kbp.Job
---@param result kbp.JobResult
---@param count integer
---@return table
local function trial_of(job, result, count)
  local excess = last(result.excess:row(1), count)
  local sharpe, skewness, kurtosis =
    metrics.sharpe(excess), deflate.shape(excess)
  return {
    choices = job.choices,
    shown = job.shown,
    settings = job.settings,
    stats = result.stats,
    information_ratio = sharpe * math.sqrt(job.settings.periods),
    sharpe = sharpe,
    skewness = skewness,
    kurtosis = kurtosis,
    count = count,
  }
end

---@param a kbp.RankedTrial
---@param b kbp.RankedTrial
---@return boolean
local function is_better(a, b)
  return a.sharpe > b.sharpe or a.sharpe == b.sharpe and a.job < b.job
end

---@param axes string[]
---@param jobs kbp.Job[]
---@param results kbp.JobResult[]
---@return kbp.Ranking
function ranking.of(axes, jobs, results)
  local count, trials, ratios = math.maxinteger, {}, {}
  for _, result in ipairs(results) do
    count = math.min(count, result.excess.cols)
  end
  for i, job in ipairs(jobs) do
    trials[i] = trial_of(job, results[i], count)
    trials[i].job, ratios[i] = i, trials[i].sharpe
  end
  local luck = deflate.luck(ratios)
  for _, trial in ipairs(trials) do
    trial.deflated = deflate.confidence(trial, luck)
  end
  table.sort(trials, is_better)
  local settings = trials[1].settings
  return setmetatable({
    trials = trials,
    best = trials[1],
    luck = luck * math.sqrt(settings.periods),
    axes = axes,
    dates = last(settings.prices.dates, count),
  }, Ranking)
end

---@param head any[]
---@param tail any[]
---@return any[]
local function joined(head, tail)
  return table.move(tail, 1, #tail, #head + 1, { table.unpack(head) })
end

---@param self kbp.Ranking
---@return string
function ranking.csv(self)
  local heading = joined(self.axes, { "shared_ratio", "deflated" })
  for _, statistic in ipairs(summary.STATISTICS) do
    heading[#heading + 1] = statistic.name
  end
  local rows = {}
  for i, trial in ipairs(self.trials) do
    rows[i] = joined(trial.shown, { trial.information_ratio, trial.deflated })
    for column, shown in ipairs(trial.shown) do
      rows[i][column] = tonumber(shown) or shown
    end
    for _, statistic in ipairs(summary.STATISTICS) do
      table.insert(rows[i], trial.stats[statistic.name])
    end
  end
  return csv.rows(heading, rows)
end

---@param self kbp.Ranking
---@return string
local function printed_table(self)
  local headings = { "Ratio", "Deflated", "Return", "Drawdown", "Turnover" }
  local rows = { joined(self.axes, headings) }
  for i = 1, math.min(#self.trials, MOST_PRINTED) do
    local trial = self.trials[i]
    rows[i + 1] = joined(trial.shown, {
      RATIO(trial.information_ratio),
      PERCENT(trial.deflated),
      PERCENT(trial.stats.annual_return),
      PERCENT(trial.stats.max_drawdown),
      format.percent(0)(trial.stats.monthly_turnover),
    })
  end
  local unprinted = #self.trials - MOST_PRINTED
  return summary.align(rows)
    .. (unprinted > 0 and ("\nand %d more"):format(unprinted) or "")
end

local PRINTED = [[
%d jobs, by information ratio over the %d periods from %s to %s

%s

With no edge, the best of these would be expected to show a ratio of %s.
The confidence that the best beats that is %s; 95%% is the usual bar.]]

function Ranking:__tostring()
  local dates = self.dates
  return PRINTED:format(
    #self.trials,
    #dates,
    dates[1],
    dates[#dates],
    printed_table(self),
    RATIO(self.luck),
    PERCENT(self.best.deflated)
  )
end

return ranking
