-- What the default controller earns on markets with a known answer. The seeds
-- start at 1001, and no default was tuned on them. KBP_SEEDS sets how many.
local experiments = require "spec.support.experiments"
local harness = require "spec.bench.harness"
local kbp = require "kbp"
local markets = require "spec.support.markets"

local SEEDS = math.tointeger(os.getenv "KBP_SEEDS" or 16)
local NOISE_SEEDS, ROWS = 3 * SEEDS, 2400

local COSTLY = { "at cost 0.005", { cost = 0.005 } }
local PAPERS_MODEL = {
  "with the paper's one model",
  { kernel = "gaussian", structure = "joint", rank = false },
}

-- A name, its rules, and any further set-up to run on the same prices.
local MARKETS = {
  { "trend", markets.times(4, markets.trend()), COSTLY },
  { "revert", markets.times(4, markets.revert()), COSTLY },
  { "two of each", markets.times(2, markets.trend(), markets.revert()) },
  { "trend, 20 assets", markets.times(20, markets.trend()) },
  { "one asset leads another", markets.times(2, markets.lead()), PAPERS_MODEL },
  { "fast trend", markets.times(4, markets.trend(0.95, 0.0025)) },
  { "slow revert", markets.times(4, markets.revert(0.985)) },
  { "bend", markets.times(4, markets.bend()) },
}

local function run(prices, options, cache)
  local base = { prices = prices, k = 1e4, strategies = "kbp" }
  local experiment = kbp.experiment(experiments.with(base, options))
  return experiment:run({ cache = cache }).strategies.kbp
end

local function show(name, ratios)
  local mean = kbp.metrics.mean(ratios)
  local uncertainty = mean / kbp.metrics.sharpe(ratios, { periods = #ratios })
  harness.note("%-50s %5.2f +- %.2f", name, mean, uncertainty)
end

harness.note("mean net Sharpe ratio and its standard error, %d seeds", SEEDS)
for number, market in ipairs(MARKETS) do
  local name, rules, other = table.unpack(market)
  local ratios, others = {}, {}
  for i = 1, SEEDS do
    local prices = markets.generate(rules, ROWS, 1000 * number + i)
    local cache = {}
    ratios[i] = run(prices, {}, cache).stats.information_ratio
    others[i] = other and run(prices, other[2], cache).stats.information_ratio
  end
  show(name, ratios)
  if other then
    show("  " .. other[1], others)
  end
end

-- On noise a book earns nothing but the convexity of a lognormal price, and
-- pays its costs.
local function true_ratio(strategy)
  local stats, convexity = strategy.stats, math.exp(0.01 ^ 2 / 2) - 1
  local costs = 0.0005 * stats.monthly_turnover * 12
  return (252 * convexity * stats.net_exposure - costs) / stats.volatility
end

local net, gross, covered = {}, {}, 0
for i = 1, NOISE_SEEDS do
  local rules = markets.times(4, markets.noise())
  local strategy = run(markets.generate(rules, ROWS, 100000 + i), {})
  local stats, truth = strategy.stats, true_ratio(strategy)
  net[i] = stats.information_ratio
  gross[i] = kbp.metrics.sharpe(strategy.gross_returns, { periods = 252 })
  if stats.information_low <= truth and truth <= stats.information_high then
    covered = covered + 1
  end
end
show(("noise, %d seeds"):format(NOISE_SEEDS), net)
show("  before costs", gross)
harness.note("  the 95%% interval holds the true ratio on %d of them", covered)
