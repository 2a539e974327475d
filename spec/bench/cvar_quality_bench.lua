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
  harness.note "CVaR of the best mean's rule and of the best rule; trained, the"
  harness.note "median and worst of 9 seeds; the worst with costs recast"
  for _, problem in ipairs(problems) do
    local function trained(seed, scale, shift)
      local env = problems.recast(problem.env, scale, shift)
      local run = kbp.cvar.train { env = env, seed = seed }
      return problems.judge(problem, run.policy, 20000).cvar
    end
    local seeds, best, neutral = {}, problems.bounds(problem, 20000)
    for seed = 1, 9 do
      seeds[seed] = trained(seed, 1, 0)
    end
    table.sort(seeds)
    local recast =
      math.max(trained(1, 1e-3, 0), trained(2, 1e3, 0), trained(3, 1, 1e3))
    local cells = { neutral, best, seeds[5], seeds[9], recast }
    for i, cvar in ipairs(cells) do
      cells[i] = ("%.4g"):format(cvar)
    end
    row(problem.name, cells)
  end
end

local function rare_losses()
  harness.note "runs that shun a loss of chance 1%%, 0.3%% and 0.1%%, of 40"
  for _, form in ipairs { "softmax", "Gaussian" } do
    local cells = {}
    for i, chance in ipairs { 0.01, 0.003, 0.001 } do
      local env = problems.rare_loss(chance, form == "Gaussian")
      cells[i] = 0
      for seed = 1, 40 do
        local policy = kbp.cvar.train({ env = env, seed = seed }).policy
        local risk = policy.low and policy:distribution {}
          or policy:probabilities({})[2]
        cells[i] = cells[i] + (risk < 0.25 and 1 or 0)
      end
    end
    row(form, cells)
  end
end

local function coverage()
  harness.note "how often the mean's and the CVaR's intervals cover, on a pair"
  for _, rows in ipairs { 1000, 2500, 6000 } do
    local mean, cvar = 0, 0
    for seed = 1, 1000 do
      local hits = games.intervals_cover(rows, 50, seed)
      mean, cvar = mean + hits.mean, cvar + hits.cvar
    end
    row(rows .. " rows", { mean / 10 .. "%", cvar / 10 .. "%" })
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
rare_losses()
coverage()
real_pairs()
