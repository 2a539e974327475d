-- The search beside the published method: the binary that KBP_REA names, or
-- else kbp's own REA. KBP_SEED picks other windows.
local harness = require "spec.bench.harness"
local kbp = require "kbp"
local problems = require "spec.support.problems"
local support = require "spec.support"

local SEED = tonumber(os.getenv "KBP_SEED") or 7000
local REA = os.getenv "KBP_REA"
local folder <close> = support.scratch()

local function portfolio(prices, changes)
  local options = { prices = prices, cost = 0.005 }
  for name, value in pairs(changes or {}) do
    options[name] = value
  end
  return kbp.portfolio(options)
end

-- The problem's construction is counted.
local function time_search(prices, changes, k, utility, threads)
  return harness.time(function()
    portfolio(prices, changes):search {
      k = k,
      utility = utility,
      threads = threads or 1,
    }
  end)
end

local function time_paths(prices, lots, k, cost)
  return harness.time(function()
    local sum, changes = 0, { max_position = lots, cost = cost }
    for path in portfolio(prices, changes):paths(k) do
      sum = sum + path.total
    end
  end)
end

local function time_published(prices, lots, k, cost)
  if not REA then
    return time_paths(prices, lots, k, cost)
  end
  local lines = {}
  for t, row in ipairs(prices) do
    lines[t] = ("%.17g "):rep(#row):format(table.unpack(row))
  end
  local file = support.write(folder "window", table.concat(lines, "\n"))
  local output = support.run(REA, file, #prices[1], lots, k, cost or 0.005)
  return tonumber(output:match "(%S+)%s*$")
end

local PEER = REA and "rea.c" or "paths"
local W1 = problems.window(SEED, 31, 4)

local function workloads()
  local log_sum, worst, ticks = 0, math.huge, { false, false, 0.01, 0.25 }
  for i, tick in ipairs(ticks) do
    local prices = problems.window(SEED + i, 31, 4, tick)
    for name, job in ipairs { { 1, 1e6 }, { 3, 2.5e6 } } do
      local ours = time_search(prices, { max_position = job[1] }, job[2])
      local theirs = time_published(prices, job[1], job[2])
      local what = ("W%d, Sharpe, tick %s"):format(name, tick or "none")
      harness.row(what, ours, PEER, theirs)
      log_sum = log_sum + math.log(theirs / ours)
      worst = math.min(worst, theirs / ours)
    end
  end
  local mean = math.exp(log_sum / (2 * #ticks))
  harness.note("geometric mean %.1fx, worst %.1fx", mean, worst)
end

local function engines()
  local published = time_published(W1, 1, 1e6)
  local function beside(what, seconds)
    harness.row(what, seconds, PEER, published)
  end
  beside("W1, paths, reading total", time_paths(W1, 1, 1e6))
  local traced = harness.time(function()
    for path in portfolio(W1):paths(1e5) do
      assert(path.returns)
    end
  end)
  harness.row("paths, reading returns, k = 1e5", traced)
  beside("W1, joint trellis", time_search(W1, { max_gross = 3 }, 1e6))
  for _, cost in ipairs { 0, 0.02, 0.1 } do
    local seconds = time_search(W1, { cost = cost }, 1e6)
    harness.row(
      "W1, cost " .. cost,
      seconds,
      PEER,
      time_published(W1, 1, 1e6, cost)
    )
  end
  for _, method in ipairs { "optimize", "diagnose" } do
    beside(
      "W1, " .. method,
      harness.time(function()
        local problem = portfolio(W1)
        problem[method](problem)
      end)
    )
  end
  local small = time_published(W1, 1, 1e4)
  harness.row("k = 1e4", time_search(W1, nil, 1e4), PEER, small)
end

local function threads()
  for i = 1, 4 do
    local prices, one, two = problems.window(SEED + i, 31, 4), 1 / 0, 1 / 0
    for _ = 1, 2 do
      one = math.min(one, time_search(prices, nil, 2e7))
      two = math.min(two, time_search(prices, nil, 2e7, nil, 2))
    end
    harness.row("k = 2e7, two threads", two, "one", one)
  end
end

local function plain_sortino(returns)
  local sum, squares = 0, 0
  for t = 1, #returns do
    local r = returns[t]
    sum, squares = sum + r, r < 0 and squares + r * r or squares
  end
  return sum / #returns / math.sqrt(squares / #returns)
end

local function batch_sortino(r)
  return r:mean() / r:downside(0)
end

local function utilities()
  local sharpe = time_search(W1, nil, 1e6)
  local function beside(what, changes, utility)
    harness.row(what, time_search(W1, changes, 1e6, utility), "Sharpe", sharpe)
  end
  for _, name in ipairs(require("kbp.measure.utility").names) do
    local benchmark = name == "information"
      and { table.unpack(portfolio(W1):paths()().returns) }
    local utility = kbp.utility(name, { benchmark = benchmark or nil })
    beside(name, nil, utility)
    beside(name .. ", compound", { compound = true }, utility)
  end
  for _, q in ipairs { 0.1, 0.25, 0.5, 0.9 } do
    beside("cvar, q = " .. q, nil, kbp.utility("cvar", { q = q }))
  end
end

local function callbacks()
  local batch = kbp.utility(batch_sortino, { batch = true })
  local built_in = time_search(W1, nil, 1e6, "sortino")
  harness.row(
    "batch Lua Sortino",
    time_search(W1, nil, 1e6, batch),
    "built-in",
    built_in
  )
  local library = folder "bare_loop.so"
  local include = "-I" .. (os.getenv "LUA_INCDIR" or "/usr/include/lua5.4")
  support.run(
    "cc",
    "-O2",
    "-shared",
    "-fPIC",
    include,
    "-o",
    library,
    "spec/bench/peers/bare_loop.c"
  )
  local run = assert(package.loadlib(library, "luaopen_bare_loop"))()
  local returns = portfolio(W1):search().returns
  local bare = harness.time(function()
    run(plain_sortino, returns, 1e5)
  end)
  harness.row(
    "plain Lua Sortino, k = 1e5",
    time_search(W1, nil, 1e5, plain_sortino),
    "bare C loop",
    bare
  )
end

local function scaling()
  for _, case in ipairs {
    { 4, 30, 1e6 },
    { 4, 30, 1e8 },
    { 4, 250, 1e7 },
    { 20, 30, 1e7 },
    { 20, 250, 1e7 },
    { 20, 2500, 1e6 },
    { 20, 250, tonumber(os.getenv "KBP_LARGE_K") or 1e8 },
  } do
    local assets, steps, k = table.unpack(case)
    local megabytes, seconds = harness.isolated(([[
      local prices = require("spec.support.problems").window(%d, %d, %d)
      local start = now()
      local problem = kbp.portfolio { prices = prices, cost = 0.005 }
      problem:search { k = %d, threads = 1 }
      print(now() - start)]]):format(SEED, steps + 1, assets, k))
    local what = ("%d assets, %d steps, k = %g"):format(assets, steps, k)
    harness.row(what, tonumber(seconds))
    harness.note(
      "  %.2f ns a path and step, %.0f MB",
      seconds * 1e9 / k / steps,
      megabytes
    )
  end
end

workloads()
engines()
threads()
utilities()
callbacks()
scaling()
