-- What a host pays to load kbp, and how long a step holds its event loop up.
local core = require "kbp.core"
local harness = require "spec.bench.harness"
local kbp = require "kbp"
local support = require "spec.support"

-- The least time of a statement in a new process that has OpenBLAS already.
local function first_use(statement)
  local script = ([[
    assert(package.loadlib("libopenblas.so.0", "*"))
    assert(package.loadlib("liblapacke.so.3", "*"))
    local start = os.clock()
    local kbp = require "kbp"
    %s
    print(os.clock() - start)]]):format(statement)
  local least = math.huge
  for _ = 1, 10 do
    local output =
      support.run("env", "OPENBLAS_NUM_THREADS=1", support.lua, "-e", script)
    least = math.min(least, tonumber(output))
  end
  return least
end

harness.row('require "kbp"', first_use "")
for _, name in ipairs { "matrix", "portfolio", "krr", "experiment", "cvar" } do
  harness.row("and the part behind kbp." .. name, first_use("_ = kbp." .. name))
end

local prices = assert(kbp.read_prices "examples/data/ecb_rates.csv")
local problem = kbp.portfolio { prices = prices:slice(1, 31), cost = 0.002 }
for _, k in ipairs { 1e6, 1e8 } do
  local searcher <close> = problem:searcher { k = k, threads = 1 }
  local longest = 0
  repeat
    local start = core.seconds()
    local done = searcher:step(1e5)
    longest = math.max(longest, core.seconds() - start)
  until done
  harness.row(("the longest step of 1e5 paths, k = %g"):format(k), longest)
end
