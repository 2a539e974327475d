-- One small, valid call of every public function and method. The scenarios
-- spoil these calls, starve them and repeat them in strange hosts.
local kbp = require "kbp"
local make = require "spec.boundary.fixtures"

---@class Call
---@field name string "kbp.function" or "type:method", and any variant after it
---@field arguments fun(): ... fresh ones
---@field use? fun(...): ... puts a lazy result to work
---@field files? boolean whether it needs io and other rocks
---@field writes? boolean whether it writes in the current folder
---@field slow? boolean whether it takes milliseconds
---@field spends? boolean whether it uses up its arguments, even if it fails
local calls = {}

local function add(name, arguments, fields)
  local call = fields or {}
  call.name, call.arguments = name, arguments
  calls[#calls + 1] = call
end

-- Adds methods of one kind of object, each with the arguments that it lists.
local function add_methods(kind, object, methods, fields)
  for _, method in ipairs(methods) do
    add(kind .. ":" .. method[1], function()
      return object(), table.unpack(make.copy(method), 2)
    end, make.copy(fields))
  end
end

-- Likewise for the functions of a table.
local function add_functions(prefix, functions, fields)
  for _, fn in ipairs(functions) do
    add(prefix .. "." .. fn[1], function()
      return table.unpack(make.copy(fn), 2)
    end, make.copy(fields))
  end
end

local function using(method, ...)
  local arguments = table.pack(...)
  return {
    use = function(object)
      return object[method](object, table.unpack(arguments))
    end,
  }
end

local function ignore() end

local function first(values)
  return values[1]
end

local X, Y, RETURNS = make.X, make.Y, make.RETURNS
local DATES = { "2020-01-02", "2020-01-03", "2020-01-06", "2020-01-07" }

-- Data

add_functions("kbp", {
  { "matrix", X },
  { "series", { dates = DATES, names = { "a", "b" }, values = X } },
})
add_functions("kbp", {
  { "read_prices", "prices.csv", {} },
  {
    "roll",
    {
      dates = { DATES[1], DATES[2], DATES[2], DATES[3] },
      contracts = { 202001, 202001, 202003, 202003 },
      prices = { 1.5, 1.25, 2.5, 2.75 },
    },
    {},
  },
}, { files = true })
add_methods("matrix", make.matrix, {
  { "get", 1, 2 },
  { "row", 1 },
  { "column", 1 },
  { "totable" },
  { "slice", 1, 2 },
  { "select", { 2 } },
})
add_methods("series", make.prices, { { "slice", 1, 2 }, { "select", { "b" } } })
add("series:join", function()
  local prices = make.prices():slice(1, 3)
  return prices:select { "a" }, prices:select { "b" }
end)

-- Measures

for _, name in ipairs(require("kbp.measure.utility").names) do
  local options = { benchmark = name == "information" and Y or nil }
  add_functions("kbp.metrics", { { name, RETURNS, options } })
end
add_functions("kbp", { { "interval", RETURNS, "sharpe", { resamples = 20 } } })
add_functions("kbp", {
  { "utility", "sortino", {} },
  { "utility in Lua", first, {} },
}, using("score", RETURNS))
add_methods("utility", make.utility, {
  { "score", RETURNS },
})

-- Problems

local function step(_, state, action)
  return action, #tostring(state) * 0.25 - action
end

add_functions("kbp", {
  { "portfolio", { prices = X } },
  {
    "portfolio of callbacks",
    { prices = X, allow = make.yes, source = math.abs },
  },
  {
    "process",
    {
      horizon = 2,
      start = 0,
      actions = make.actions,
      step = step,
      final = make.yes,
    },
  },
}, using("search", { k = 3 }))
add_functions("kbp", { { "graph", make.GRAPH } }, using("paths", 3))
add_methods("graph", make.graph, { { "paths", 3 } })

local function batch(returns, positions)
  return returns:mean() / (returns * positions[1]):std()
end

add_methods("problem", make.problem, {
  { "paths", 3 },
  { "search", { k = 30, keep = 2, progress = ignore } },
  { "search in Lua", { k = 3, utility = first } },
  { "optimize", {} },
  { "optimize in Lua", { utility = first, budget = 10 } },
})
add("problem:search by batches", function()
  local options = { batch = true, positions = true }
  return make.problem(), { k = 9, utility = kbp.utility(batch, options) }
end)
add_methods("problem", function()
  return make.problem(60)
end, {
  { "search on threads", { k = 1e5, threads = 3 } },
  {
    "optimize at length",
    { utility = "calmar", budget = 1e4, progress = ignore },
  },
  { "diagnose", { k = 5, utility = { first } } },
  {
    "diagnose at length",
    { k = 4e4, utility = { "mean" }, progress = ignore },
  },
}, { slow = true })
add_methods("problem", make.problem, {
  { "searcher", { k = 3, utility = first, progress = ignore } },
}, using "result")
add_methods("searcher", make.searcher, {
  { "step", 5 },
  { "result" },
  { "close" },
}, { spends = true })
add_methods("study", make.study, { { "k_for", 0.5, 0.9, 1 } }, { slow = true })

-- Models

add_functions("kbp", {
  { "krr", {} },
  { "krr of low rank", { rank = 2 } },
  { "krr in Lua", { kernel = make.kernel } },
  { "linear", {} },
}, {
  use = function(model)
    return model:fit(X, Y) and model:append(X, Y) and model:predict(X)
  end,
})
add_methods("model", make.model, {
  { "fit", X, Y, { weights = { 1, 2, 1, 2 } } },
  { "append", X, Y, {} },
  { "predict", X },
  { "tune", X, Y, { folds = 1, sigma = { 1, 2 }, lambda = 1 } },
  { "parameters" },
  { "clone", {} },
  { "dump" },
  { "close" },
})
add("kbp.loads", function()
  return make.model():dump(), {}
end, using("predict", X))
add("model:save", function()
  return make.model(), "model"
end, { files = true, writes = true })
add("kbp.load", function()
  assert(make.model():save("model"))
  return "model", {}
end, { files = true, writes = true })

-- Experiments

local function run(experiment)
  return experiment:run()
end

local function feature(history)
  return history.values:get(1, 1)
end

add("kbp.experiment", make.settings, { use = run, slow = true })
add("kbp.experiment of callbacks", function()
  return make.settings {
    utility = first,
    features = { { compute = feature, lookback = 0 } },
    model = make.mean_model(),
  }
end, { use = run, slow = true })
add_methods(
  "experiment",
  make.experiment,
  { { "run", { progress = ignore } } },
  { slow = true }
)
add_methods("controller", make.controller, {
  { "decide", { X[1], X[2] }, { 0.25, 0 } },
  { "dump" },
})
add("kbp.loads of a controller", function()
  return make.controller():dump(), {}
end, using("decide", X))
add("controller:save", function()
  return make.controller(), "controller"
end, { slow = true, files = true, writes = true })
add("result:report", function()
  return make.result(), "report"
end, { files = true, writes = true, slow = true, use = make.read })
add("kbp.sweep", function()
  return make.settings { grid = { lag = { 0 } } }
end, { files = true, slow = true })
add_methods("sweep", make.sweep, {
  { "run", { progress = ignore } },
  { "run_shard", 1, 1, {} },
  { "merge" },
}, { files = true, slow = true })

-- CVaR

local GAME = {
  actions = 2,
  reset = function(rng)
    return { rng:uniform() }
  end,
  step = function(state, action, rng)
    return { 2 }, action * rng:normal(), state[1] == 2
  end,
}
local STEP = {
  state = { 0.5 },
  action = 1,
  cost = 1,
  probabilities = { 0.5, 0.5 },
  scores = { { 1 }, { -1 } },
}

local COMPARISON =
  { env = GAME, estimators = { "dr" }, episodes = 4, test_episodes = 2 }

local function evaluate(env)
  return kbp.cvar.evaluate { env = env, episodes = 4 }
end

add_functions("kbp.envs", {
  { "blackjack", {} },
  { "spread", {} },
  { "pairs", { prices = make.prices(), steps = 2, lookback = 9 } },
}, { use = evaluate })
add_methods("env", make.pairs, { { "split", 0.5 } })
add_functions("kbp.cvar", {
  { "train", { env = GAME, episodes = 4, progress = ignore } },
  {
    "train with callbacks",
    {
      env = GAME,
      episodes = 4,
      critic = first,
      policy = { features = make.copy },
    },
  },
  { "gradient", { env = GAME, episodes = 2, warmup = 2, batch = 2 } },
  { "evaluate", { env = GAME, episodes = 2 } },
  { "evaluate a rule", { env = GAME, episodes = 2, policy = rawlen } },
  { "policy", { env = GAME } },
  { "compare", COMPARISON },
})
add("comparison:report", function()
  return kbp.cvar.compare(COMPARISON), "report", "title"
end, { files = true, writes = true, slow = true })
add("kbp.cvar.train on threads", function()
  return { env = make.pairs(), episodes = 1024, batch = 512, threads = 3 }
end, { slow = true })
add_functions("kbp.cvar", {
  { "estimator", "dr", {} },
  { "estimator with a critic", "pcvar", { critic = first, eta = 0 } },
}, {
  use = function(estimator)
    estimator:update { { STEP } }
    return estimator:gradient { { STEP } }
  end,
})
add_methods("estimator", make.estimator, {
  { "update", { { STEP } } },
  { "gradient", { { STEP } } },
  { "reweight", { { state = { 0.5 }, cost = 1 } }, { pathwise = true } },
  { "close" },
}, { spends = true })
add_functions("kbp.cvar", { { "rng", 1 } }, using "normal")
add_methods(
  "rng",
  kbp.cvar.rng,
  { { "uniform" }, { "normal" }, { "integer", 6 } }
)

local function policy(actions)
  local env = { actions = actions or 2, reset = GAME.reset, step = GAME.step }
  return kbp.cvar.policy { env = env, sees_cost = true }
end

add_methods("policy", policy, { { "probabilities", { 1 }, 0, 1 }, { "dump" } })
add_methods(
  "policy",
  policy,
  { { "save", "policy" } },
  { files = true, writes = true }
)
add("policy:distribution", function()
  return policy { low = 0, high = 1 }, { 1 }, 0, 1
end)
add("policy:act", function()
  return policy(), { 1 }, kbp.cvar.rng(), 0, 1
end, { spends = true })
add("kbp.loads of a policy", function()
  return policy():dump(), {}
end, using("probabilities", { 1 }, 0, 1))

return calls
