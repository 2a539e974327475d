-- Memory stays flat over many decisions, and over many searches that fail.
local kbp = require "kbp"
local make = require "spec.boundary.fixtures"

local function heap()
  collectgarbage()
  collectgarbage()
  return host.heap()
end

-- The least leak, of one 32-byte block a call, would fail this.
local function assert_flat(name, count, fn)
  for i = 1, math.min(count, 2000) do
    fn(i)
  end
  local before = heap()
  for i = 1, count do
    fn(i)
  end
  local growth = heap() - before
  assert(growth < 16 * count, ("%s: %d bytes more"):format(name, growth))
end

local controller, position = make.controller(), nil
assert_flat("decide", 100000, function()
  position = controller:decide(make.X, position)
end)

local function fail()
  error "on purpose"
end

local FAILING = {
  { utility = fail },
  { utility = kbp.utility(fail, { batch = true }) },
  { utility = tostring },
  { progress = fail, k = 1000 },
}
assert_flat("search", 1000, function(i)
  local problem, options = make.problem(), FAILING[i % #FAILING + 1]
  assert(not pcall(problem.search, problem, options))
end)

-- The collector knows what dropped objects hold outside Lua.
local before, peak = heap(), 0
for _ = 1, 200 do
  make.problem(60):searcher({ k = 1e4, threads = 1 }):step(100)
  peak = math.max(peak, host.heap() - before)
end
assert(peak < 16 << 20, "dropped searches pile up")
