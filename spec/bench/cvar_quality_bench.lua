-- The figures of quality in docs/cvar.md. Those of real pairs need
-- KBP_REFERENCE_DATA.
local games = require "spec.cvar.games"
local harness = require "spec.bench.harness"
local kbp = require "kbp"
local problems = require "spec.cvar.problems"
local support = require "spec.support"

local ESTIMATORS = { "dr", "pcvar", "pcvar_plain", "ncvar", "gcvar" }

local function row(name, cells)
  harness.note("%-15s %s", name, table.concat(cells, " | "))
end

-- Means over five fits of the critic. A bias within three standard errors is 0.
local function variance_and_bias(point, estimator)
  local fits, variance, bias, errors = 5, 0, {}, {}
  local episodes = point[1] == "spread" and 64000 or 480000
  for seed = 1, fits do
    local study = games.study(point, estimator, episodes, seed)
    variance = variance + study.variance / fits
    for i, exact in ipairs(point.slope) do
      bias[i] = (bias[i] or -exact) + study.mean[i] / fits
      errors[i] = (errors[i] or 0) + (study.error[i] / fits) ^ 2
    end
  end
  for i, size in ipairs(bias) do
    bias[i] = size ^ 2 > 9 * errors[i] and ("%.3f"):format(size) or "0"
  end
  return ("%.3g [%s]"):format(variance, table.concat(bias, ", "))
end

local function variances()
  harness.note "variance [bias]: blackjack 16.5, 14.3; spread (0, 0), best"
  for _, estimator in ipairs(ESTIMATORS) do
    local cells = {}
    for i, point in ipairs(games.POINTS) do
      cells[i] = variance_and_bias(point, estimator)
    end
    row(estimator, cells)
  end
end

local function convergence()
  harness.note "blackjack runs within 1%% after 2,000; median episodes to stay"
  for _, estimator in ipairs(ESTIMATORS) do
    local within, env = 0, kbp.envs.blackjack()
    for seed = 1, 1000 do
      local theta = kbp.cvar.train({
        env = env,
        estimator = estimator,
        episodes = 2000,
        seed = seed,
      }).policy.theta
      within = within + (games.within_one_percent.blackjack(theta) and 1 or 0)
    end
    local function median(name, seeds, episodes)
      local options =
        { estimator = estimator, episodes = episodes, records = 500 }
      return games.episodes_to_settle(name, seeds, options)[seeds // 2 + 1]
    end
    row(estimator, {
      ("%.0f%%"):format(within / 10),
      median("blackjack", 101, 32000),
      median("spread", 31, 128000),
    })
  end
end

local function lua_environments()
  harness.note "CVaR: best mean's rule, best rule; trained, median and worst"
  for _, problem in ipairs(problems) do
    local best, neutral = problems.bounds(problem, 20000)
    local cells = { ("%.4g"):format(neutral), ("%.4g"):format(best) }
    local trained = {}
    for seed = 1, 9 do
      local run = kbp.cvar.train { env = problem.env, seed = seed }
      trained[seed] = problems.judge(problem, run.policy, 20000).cvar
    end
    table.sort(trained)
    cells[3], cells[4] =
      ("%.4g"):format(trained[5]), ("%.4g"):format(trained[9])
    row(problem.name, cells)
  end
end

local function real_pairs()
  for _, name in ipairs { "ko_pep_daily", "qqq_xlk_5min" } do
    local path = support.reference("pairs/" .. name .. ".csv")
    if path then
      local env = kbp.envs.pairs { prices = assert(kbp.read_prices(path)) }
      harness.note("%s\n%s", name, kbp.cvar.compare { env = env })
    end
  end
end

variances()
convergence()
lua_environments()
real_pairs()
