-- How good a budgeted `optimize` is beside `search`, and how well the rule for
-- k holds. KBP_SEED picks other windows.
local harness = require "spec.bench.harness"
local kbp = require "kbp"
local problems = require "spec.support.problems"

local SEED = tonumber(os.getenv "KBP_SEED") or 8000

local function window(i, lots)
  local prices = problems.window(SEED + i, 31, 4)
  return kbp.portfolio { prices = prices, cost = 0.005, max_position = lots }
end

local function batch(fn)
  return kbp.utility(fn, { batch = true })
end

local function worst_week(r)
  local worst = r:slice(1, 5):sum()
  for t = 2, #r - 4 do
    worst = worst:min(r:slice(t, t + 4):sum())
  end
  return worst
end

local function smoothness(r)
  return r:sum() / (r:diff():abs():sum() + 1e-3)
end

local function hit_rate(r)
  return r:gt(0):mean() + r:sum()
end

local function late_losses(r)
  return r:sum() - 5 * r:slice(20, #r):downside(0) - r:max_drawdown()
end

for _, case in ipairs {
  { "Calmar, floor 1e-3", kbp.utility("calmar", { floor = 1e-3 }) },
  { "Calmar, floor 1e-4", kbp.utility("calmar", { floor = 1e-4 }) },
  { "worst week", batch(worst_week) },
  { "smoothness", batch(smoothness) },
  { "hit rate", batch(hit_rate) },
  { "late losses", batch(late_losses) },
} do
  local options, level, better = { utility = case[2] }, 0, 0
  for i = 1, 10 do
    local problem = window(i)
    local ours = problem:optimize(options).utility
    local searched = problem:search(options).utility
    level = level + (ours >= searched and 1 or 0)
    better = better + (ours > searched and 1 or 0)
  end
  local seconds = harness.time(function()
    window(1):optimize(options)
  end)
  harness.row("budget 1e5, " .. case[1], seconds)
  harness.note("  as good as k = 1e6 on %d of 10, better on %d", level, better)
end

for name, lots in ipairs { 1, 3 } do
  local seconds = harness.time(function()
    window(1, lots):optimize()
  end)
  harness.row(("W%d, exact Sharpe"):format(name), seconds)
end

-- A study of 1e4 paths names a k for a goal, in deviations from its own best.
local WINDOWS, LARGEST_K = 100, 1e7
local studies = {}
for i = 1, WINDOWS do
  studies[i] = window(i):diagnose { k = 1e4 }
end
for _, deviations in ipairs { -1, 0, 0.1, 0.25, 0.5 } do
  local reached = { 0, 0 }
  for i, study in ipairs(studies) do
    local sharpe = study.targets[1]
    local goal = sharpe.best[#sharpe.best] + deviations * sharpe.deviation
    for j, confidence in ipairs { 0.5, 0.95 } do
      local k = math.min(study:k_for(goal, confidence), LARGEST_K)
      local best = window(i):search { k = k }
      reached[j] = reached[j] + (best.utility >= goal and 1 or 0)
    end
  end
  harness.note(
    "k_for(best %+g deviations) of %d windows: %d met at 0.5, %d at 0.95",
    deviations,
    WINDOWS,
    table.unpack(reached)
  )
end
