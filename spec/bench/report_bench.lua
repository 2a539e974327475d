-- Intervals, reports and sweeps, with the studies that their pages quote.
local deflate = require "kbp.sweep.deflate"
local experiments = require "spec.support.experiments"
local harness = require "spec.bench.harness"
local kbp = require "kbp"
local lfs = require "lfs"
local markets = require "spec.support.markets"
local support = require "spec.support"

local ECB = "examples/data/ecb_rates.csv"
local QUICK = { k = 10, kernel = "linear", structure = "shared" }
local folder <close> = support.scratch()

-- Returns whose true Sharpe ratio is 0, with this autocorrelation.
local function returns_of(count, memory)
  local returns, last = {}, 0
  for i = 1, count do
    last = memory * last + 0.01 * support.normal()
    returns[i] = last
  end
  return returns
end

local function numpy_seconds(count)
  local python = os.getenv "KBP_PYTHON"
  local peer = "spec/bench/peers/bootstrap.py"
  return python and tonumber((support.run(python, peer, count)))
end

math.randomseed(1)
for _, count in ipairs { 500, 2000, 20000 } do
  local returns = returns_of(count, 0)
  local seconds = harness.time(function()
    kbp.interval(returns, "sharpe")
  end)
  local what = ("interval of a Sharpe ratio, %d returns"):format(count)
  harness.row(what, seconds, "NumPy", numpy_seconds(count))
end
if not os.getenv "KBP_PYTHON" then
  harness.note "NumPy is skipped: KBP_PYTHON is not set"
end

for _, memory in ipairs { 0, 0.3 } do
  local held = 0
  for seed = 1, 1000 do
    local low, high =
      kbp.interval(returns_of(500, memory), "sharpe", { seed = seed })
    held = held + (low <= 0 and 0 <= high and 1 or 0)
  end
  local template = "95%% intervals that hold, autocorrelation %g: %d of 1000"
  harness.note(template, memory, held)
end

for _, size in ipairs { { 4, 3000 }, { 20, 2600 }, { 4, 20000 } } do
  local assets, rows = table.unpack(size)
  local prices =
    markets.generate(markets.times(assets, markets.noise()), rows, 1)
  local result =
    kbp.experiment(experiments.with(QUICK, { prices = prices })):run()
  local seconds = harness.time(function()
    assert(result:report(folder.root))
  end)
  local kilobytes = lfs.attributes(folder "report.html", "size") // 1000
  local what = "report, %d assets, %d rows (page of %d kB)"
  harness.row(what:format(assets, rows, kilobytes), seconds)
end

harness.row(
  "kbp diagnose, k = 1e6",
  harness.time(function()
    support.kbp("diagnose", ECB, "--report", folder.root)
  end)
)

local fixed =
  { prices = assert(kbp.read_prices(ECB)):slice(1, 800), strategies = "kbp" }
local grid = {
  grid = { cost = { 0, 0.0005, 0.002 }, lag = { 0, 1 } },
  folder = folder.root,
}
local function sweep()
  assert(kbp.sweep(experiments.with(fixed, grid)):run())
end
local fresh = harness.time(function()
  support.run("find", folder.root, "-name", "job-*", "-delete")
  sweep()
end)
harness.row(
  "sweep of 6 jobs, k = 1e6",
  fresh,
  "one by one",
  harness.time(function()
    for _, job in ipairs(kbp.sweep(experiments.with(fixed, grid)).jobs) do
      kbp.experiment(job.settings):run()
    end
  end)
)
harness.row("the same sweep, resumed", harness.time(sweep))

local MARKETS, naive, deflated = 100, 0, 0
for seed = 1, MARKETS do
  local best = kbp
    .sweep(experiments.with(QUICK, {
      prices = markets.generate({ markets.noise() }, 400, seed),
      cost = 0,
      grid = {
        features = { 1, 3, 10, 30, 60 },
        speed = { 0.1, 1 },
        lag = { 0, 2 },
      },
    }))
    :run().best
  naive = naive + (deflate.confidence(best, 0) > 0.95 and 1 or 0)
  deflated = deflated + (best.deflated > 0.95 and 1 or 0)
end
local template = "of %d noise markets, the best of 20 jobs passes 95%% on %d; "
  .. "deflated, on %d"
harness.note(template, MARKETS, naive, deflated)
