-- CVaR training beside the same loop in Numba, and in Lua environments.
local core = require "kbp.core"
local games = require "spec.cvar.games"
local harness = require "spec.bench.harness"
local kbp = require "kbp"
local support = require "spec.support"

local PYTHON, PEER = os.getenv "KBP_PYTHON", "spec/bench/peers/cvar.py"
local PRICES = "examples/data/ecb_rates.csv"
local ROUNDS = 25

local prices = assert(kbp.read_prices(PRICES)):select { "EURUSD", "EURGBP" }
local BUILT_IN = {
  { "blackjack", env = kbp.envs.blackjack(), episodes = 204800 },
  { "spread", env = kbp.envs.spread(), episodes = 20480 },
  { "pairs", env = kbp.envs.pairs { prices = prices }, episodes = 20480 },
}

-- The seconds a step of one whole call, and its run.
local function train(options)
  local start = core.seconds()
  local run = kbp.cvar.train(options)
  return (core.seconds() - start) / run.history[#run.history].steps, run
end

-- The two sides take turns, so that they meet the same machine.
local function beside_numba()
  local folder <close> = support.scratch()
  support.run("mkfifo", folder "answers")
  local command = ("%s %s %s >%s"):format(
    support.quote(PYTHON),
    PEER,
    PRICES,
    support.quote(folder "answers")
  )
  local peer <close> = PYTHON and assert(io.popen(command, "w"))
  local answers <close> = peer and assert(io.open(folder "answers"))
  for _, case in ipairs(BUILT_IN) do
    for _, batch in ipairs { 16, 1024 } do
      local ours, theirs = math.huge, peer and math.huge
      for _ = 1, ROUNDS do
        local seconds = train {
          env = case.env,
          estimator = "pcvar",
          batch = batch,
          episodes = case.episodes,
          threads = 1,
        }
        ours = math.min(ours, seconds)
        if peer then
          peer:write(("%s %d %d\n"):format(case[1], batch, case.episodes))
          peer:flush()
          theirs = math.min(theirs, (assert(answers:read "n", "Numba failed")))
        end
      end
      local what = ("a step of %s, pcvar, batch %d"):format(case[1], batch)
      harness.row(what, ours, "Numba", theirs)
    end
  end
end

local function least_step(options)
  local least = math.huge
  harness.time(function()
    least = math.min(least, (train(options)))
  end)
  return least
end

local function other_settings()
  for _, case in ipairs(BUILT_IN) do
    local options = { env = case.env, episodes = case.episodes }
    harness.row(("a step of %s, defaults"):format(case[1]), least_step(options))
  end
  for _, threads in ipairs { 1, core.cores() } do
    local env = kbp.envs.spread()
    harness.row(
      ("a step of spread, dr, batch 4096, threads %d"):format(threads),
      least_step { env = env, batch = 4096, episodes = 2e5, threads = threads }
    )
    harness.row(
      ("evaluate 1e6 episodes of spread, threads %d"):format(threads),
      harness.time(function()
        kbp.cvar.evaluate { env = env, episodes = 1e6, threads = threads }
      end)
    )
  end
end

-- The environment's own time is that of replaying a run's actions to it.
local function own_time(options)
  local env, actions = options.env, {}
  local reset, step = env.reset, env.step
  options.env = setmetatable({
    step = function(state, action, rng)
      actions[#actions + 1] = action
      return step(state, action, rng)
    end,
  }, { __index = env })
  train(options)
  options.env = env
  return harness.time(function()
    local rng = kbp.cvar.rng()
    local state = reset(rng)
    for i = 1, #actions do
      local after, _, done = step(state, actions[i], rng)
      state = done and reset(rng) or after
    end
  end) / #actions
end

local function wide_env(inputs)
  local function observe(rng, step)
    local state = { step = step }
    for i = 1, inputs do
      state[i] = rng:normal()
    end
    return state
  end
  return {
    actions = 4,
    reset = function(rng)
      return observe(rng, 1)
    end,
    step = function(state, action, rng)
      local cost = state[action] + action * rng:normal()
      return observe(rng, state.step + 1), cost, state.step == 20
    end,
  }
end

local function in_lua()
  for _, case in ipairs {
    { "blackjack", games.blackjack, 20000, { theta = { 0, 0, 8, -0.5 } } },
    { "spread", games.spread, 4000 },
    { "20 inputs", wide_env(20), 2000 },
  } do
    for _, estimator in ipairs { "pcvar", "dr" } do
      local options = {
        env = case[2],
        episodes = case[3],
        policy = case[4],
        estimator = estimator,
      }
      local own, whole = math.huge, math.huge
      for _ = 1, 2 do
        own = math.min(own, own_time(options))
        whole = math.min(whole, least_step(options))
      end
      harness.row(("a step of %s in Lua, %s"):format(case[1], estimator), whole)
      harness.note("  kbp's share of that: %.0f%%", 100 * (1 - own / whole))
    end
  end
end

local function own_loop()
  local rng, env, episodes, steps = kbp.cvar.rng(), games.spread, {}, 16 * 50
  local policy = kbp.cvar.policy { env = kbp.envs.spread() }
  for i = 1, 16 do
    local state = env.reset(rng)
    episodes[i] = {}
    for t = 1, 50 do
      local step = { state = state, score = { rng:normal(), rng:normal() } }
      state, step.cost = env.step(state, policy:act(state, rng), rng)
      episodes[i][t] = step
    end
  end
  local estimator <close> = kbp.cvar.estimator "pcvar"
  for _, method in ipairs { "update", "gradient" } do
    harness.row(("estimator:%s, a step"):format(method), harness.time(function()
      estimator[method](estimator, episodes)
    end) / steps)
  end
  harness.row("estimator:reweight, a step", harness.time(function()
    for _, episode in ipairs(episodes) do
      estimator:reweight(episode)
    end
  end) / steps)
  harness.row("policy:act", harness.time(function()
    for _ = 1, steps do
      policy:act(episodes[1][9].state, rng)
    end
  end) / steps)
end

local function command()
  local folder <close> = support.scratch()
  harness.row(
    "kbp cvar spread --estimator all --report",
    harness.time(function()
      local _, errors, status = support.kbp(
        "cvar",
        "spread",
        "--estimator=all",
        "--report",
        folder.root
      )
      assert(status == 0, errors)
    end)
  )
end

beside_numba()
other_settings()
in_lua()
own_loop()
command()
