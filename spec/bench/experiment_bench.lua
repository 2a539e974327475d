-- Experiments and controllers, through Lua and through the command.
local experiments = require "spec.support.experiments"
local harness = require "spec.bench.harness"
local kbp = require "kbp"
local markets = require "spec.support.markets"
local support = require "spec.support"

local folder <close> = support.scratch()

local function market(assets, rows)
  return markets.generate(markets.times(assets, markets.trend()), rows, 77)
end

-- The command, followed by its peak memory in kB.
local MEASURED = support.write(
  folder "measured.lua",
  [[
  assert(require("kbp.cli").main(arg) == 0)
  print(io.open("/proc/self/status"):read("a"):match "VmHWM:%s*(%d+)")
]]
)

local function command(what, arguments, peer, peer_seconds)
  local output, errors
  local seconds = harness.time(function()
    output, errors = support.run(support.lua, MEASURED, table.unpack(arguments))
  end)
  local peak = assert(output:match "(%d+)\n$", errors) // 1024
  harness.row(("%s (%d MB)"):format(what, peak), seconds, peer, peer_seconds)
end

-- What rea.c needs for the windows of a default run, from one in every 30.
local function rea_seconds(file)
  local rea = os.getenv "KBP_REA"
  if not rea then
    return harness.note "set KBP_REA to compare with rea.c"
  end
  local prices, firsts = assert(kbp.read_prices(file)).values, {}
  for first = 369, prices.rows - 30, 8 do
    firsts[#firsts + 1] = first
  end
  local seconds = {}
  for i = 1, #firsts, 30 do
    local lines = prices:slice(firsts[i], firsts[i] + 30):totable()
    for row, cells in ipairs(lines) do
      for asset, price in ipairs(cells) do
        cells[asset] = 100 * price / prices:get(firsts[i], asset)
      end
      lines[row] = table.concat(cells, " ")
    end
    local window = support.write(folder "window", table.concat(lines, "\n"))
    local output = support.run(rea, window, 4, 1, "1e6", 0.005)
    seconds[#seconds + 1] = tonumber(output:match "(%S+)%s*$")
  end
  return #firsts * kbp.metrics.mean(seconds)
end

local function file_or(name, assets, rows)
  return support.reference(name)
    or support.write(
      folder(assets .. ".csv"),
      markets.csv(market(assets, rows))
    )
end

local futures = file_or("futures/cattle_cotton_corn_silver.csv", 4, 2481)
local saved = folder "controller.kbp"
command(
  "kbp run, 4 assets, 2,481 rows",
  { "run", futures, "--save", saved },
  "rea.c",
  rea_seconds(futures)
)
command("kbp signal", { "signal", saved, futures })
command("kbp run --preset paper", { "run", futures, "--preset", "paper" })
command(
  "kbp run, 20 assets, 2,600 rows",
  { "run", file_or("stocks20.csv", 20, 2600) }
)
command(
  "kbp run, 2 assets, 20,172 rows",
  { "run", file_or("pairs/qqq_xlk_5min.csv", 2, 20172) }
)

-- Everything but the search, which k = 1 makes negligible.
local function walk(what, assets, rows, options)
  local base, result = { prices = market(assets, rows), k = 1 }, nil
  local experiment = kbp.experiment(experiments.with(base, options))
  local seconds = harness.time(function()
    result = experiment:run()
  end)
  harness.row(("run at k = 1, %d by %d%s"):format(rows, assets, what), seconds)
  return result.controller
end

local function last_spread(history)
  return history.values:get(2, 1) / history.values:get(2, 2)
end

local four = walk("", 4, 2400, {})
local forty = walk("", 40, 2400, {})
walk("", 4, 24000, {})
local scripted = walk(", a Lua feature", 4, 2400, {
  features = { 1, 22, 252, 378, { compute = last_spread, lookback = 1 } },
})

local function decide(what, controller, prices)
  local calls, holdings = 1000, nil
  local seconds = harness.time(function()
    for _ = 1, calls do
      holdings = controller:decide(prices, holdings)
    end
  end)
  harness.row("decide, " .. what, seconds / calls)
end

local short, long = market(4, 400), market(4, 100000)
local bars = long.values:totable()
decide("4 assets, a series of 400 rows", four, short)
decide("4 assets, a series of 100,000 rows", four, long)
decide("4 assets, 100,000 plain rows", four, bars)
decide("likewise, with a Lua feature", scripted, bars)
decide("4 assets out of a series of 6", four, market(6, 100000))
decide("40 assets", forty, market(40, 400))

local bytes = four:dump()
harness.row(
  ("kbp.loads, a controller of %d kB"):format(#bytes // 1024),
  harness.time(function()
    assert(kbp.loads(bytes))
  end)
)

local function kilobytes_after(calls)
  for _ = 1, calls do
    four:decide(short)
  end
  collectgarbage()
  return collectgarbage "count"
end
local before = kilobytes_after(100)
harness.note(
  "100,000 calls of decide keep %.1f kB",
  kilobytes_after(1e5) - before
)
