-- Usage: lua5.4 interrupt.lua JOB
-- Starts a job of a minute or more, and sends this process Ctrl-C's signal.
local kbp = require "kbp"
local make = require "spec.boundary.fixtures"

local problem, HUGE, returns = make.problem(60), 1e12, {}
for i = 1, 1e5 do
  returns[i] = math.sin(i) / 100
end

local function mean(batch)
  return batch:mean()
end

local JOBS = {
  search = { problem.search, problem, { k = HUGE } },
  batches = {
    problem.search,
    problem,
    { k = HUGE, utility = kbp.utility(mean, { batch = true }) },
  },
  paths = {
    function()
      local paths = problem:paths()
      repeat
      until not paths()
    end,
  },
  optimize = {
    problem.optimize,
    problem,
    { utility = "calmar", budget = HUGE },
  },
  diagnose = { problem.diagnose, problem, { k = HUGE } },
  train = { kbp.cvar.train, { env = kbp.envs.spread(), episodes = HUGE } },
  evaluate = { kbp.cvar.evaluate, { env = kbp.envs.spread(), episodes = 1e8 } },
  interval = { kbp.interval, returns, "calmar", { resamples = 1e6 } },
}

local start = os.clock()
local _, message = pcall(function(job, ...)
  io.popen "sleep 0.1; kill -INT $PPID"
  job(...)
end, table.unpack(JOBS[arg[1]]))
assert(message:find "interrupted!", message)
assert(os.clock() - start < 2, "the job went on")
assert(problem:search({ k = 1 }).rank == 1)
