-- A job past a limit is refused by name, before it can fill a capped memory.
local kbp = require "kbp"
local make = require "spec.boundary.fixtures"
local trial = require "spec.boundary.trial"

local function repeated(count, item)
  local items = {}
  for i = 1, count do
    items[i] = item
  end
  return items
end

-- The rows are one table, so any size is cheap to ask for.
local function ones(rows, cols)
  return repeated(rows, repeated(cols, 1))
end

local function refused(words, fn, ...)
  local ok, result, message = host.within(3000, fn, ...)
  message = tostring(ok and message or result)
  trial.expect(message:find(words) and not (ok and result), words, message)
  collectgarbage()
end

local function branch(_, state, action)
  return 2 * state + action, 0
end

local problem, model, env = make.problem(), kbp.krr(), make.pairs()
assert(host.cap(1 << 30))

refused("limit", kbp.matrix, ones(1e5, 1e5))
refused("4096 columns", kbp.portfolio, { prices = ones(2, 5000) })
for _, options in ipairs {
  { prices = make.X, max_position = 1e6, max_trade = 1e6 },
  { prices = ones(1e4, 2), max_position = 1e4 },
  { prices = ones(1e5, 1), max_position = 100, max_trade = 100 },
  { prices = ones(30, 40), max_gross = 20 },
  { prices = ones(30, 12), allow = make.yes },
  { prices = ones(3000, 8), source = { variance = 1 } },
} do
  refused("too large", kbp.portfolio, options)
end
refused("too many states", kbp.process, {
  horizon = 60,
  start = 0,
  actions = make.actions,
  step = branch,
})
refused("at most", problem.search, problem, { k = 1e16 })
refused("keep", problem.search, make.problem(60), { k = 1e9, keep = 1e9 })
refused("1 to 8", problem.diagnose, problem, { utility = repeated(9, "mean") })
refused("at most", kbp.interval, make.RETURNS, "mean", { resamples = 1e9 })

refused("30000", model.fit, model, ones(30001, 1), ones(30001, 1))
refused("30000", model.tune, model, ones(30001, 1), ones(30001, 1))
refused("4096", model.fit, model, ones(2, 4097), make.Y)
refused("at most", kbp.krr, { rank = 4097 })
refused("not saved by kbp", kbp.load, "/dev/zero")
refused("binary", kbp.read_prices, "/dev/zero")

refused("at most", kbp.experiment, make.settings { window = 1e6 })
refused("limit", function()
  return kbp.experiment(make.settings { features = repeated(3000, 1) }):run()
end)
refused(
  "10000",
  kbp.sweep,
  make.settings { grid = { seed = repeated(1e3, 1), lag = repeated(1e3, 0) } }
)

refused("at most", kbp.cvar.evaluate, { env = env, episodes = 1e9 })
refused("at most", kbp.cvar.train, { env = env, batch = 1e6 })
for size, words in pairs { [1] = "max_steps", [300] = "limit" } do
  local state = repeated(size, 0)
  local function endless()
    return state, 0, false
  end
  refused(
    words,
    kbp.cvar.train,
    { env = { actions = 2, reset = endless, step = endless } }
  )
end
