-- Lua environments in which the best mean and the best CVaR at q = 0.1 call for
-- different policies. Each has a family of simple rules, rule(setting), to
-- measure a trained policy against. No default was tuned on the six.
local kbp = require "kbp"

local problems = {}

local function add(name, settings, rule, env)
  problems[#problems + 1] =
    { name = name, settings = settings, rule = rule, env = env }
end

local function always(action)
  return function()
    return action
  end
end

local function start_at(...)
  local state = { ... }
  return function()
    return { table.unpack(state) }
  end
end

-- One choice, and whole minutes: the quickest road is sometimes blocked.
add("three roads", { 1, 2, 3 }, always, {
  actions = 3,
  reset = start_at(),
  step = function(state, road, rng)
    local luck = rng:uniform()
    local minutes = { luck < 0.07 and 80 or 20, luck < 0.5 and 28 or 32, 40 }
    return state, minutes[road], true
  end,
})

-- Twelve months of cover, at 1.6 times the fair price of that month's hazard.
add("insurance", { 0, 0.01, 0.02, 0.03, 0.04 }, function(least)
  return function(state)
    return state[1] >= least and 2 or 1
  end
end, {
  actions = 2,
  reset = start_at(0.02, 1),
  step = function(state, action, rng)
    local loss = rng:uniform() < state[1] and rng:uniform(50, 150) or 0
    local cost = action == 2 and 160 * state[1] or loss
    return { rng:uniform(0, 0.04), state[2] + 1 }, cost, state[2] == 12
  end,
})

-- The size of a bet, beside a risk that cannot be shed. The best is 0.297.
add("bet size", { 0.297, 2 }, always, {
  actions = { low = 0, high = 2 },
  reset = start_at(),
  step = function(state, size, rng)
    return state, rng:normal(0, 0.2) - size * rng:normal(0.1, 0.2), true
  end,
})

-- Take an offer, or wait for another while the market may crash.
add("selling", { 200, 210, 220, 230, 240, 250, 260, 270 }, function(reserve)
  return function(state)
    return state[1] >= reserve and 2 or 1
  end
end, {
  actions = 2,
  reset = function(rng)
    return { rng:uniform(200, 300) }
  end,
  step = function(state, action, rng)
    if action == 2 then
      return state, -state[1], true
    end
    local crashed = rng:uniform() < 0.03
    return { rng:uniform(200, 300) }, crashed and -100 or 1, crashed
  end,
})

-- Order 0, 2, 4 or 6 units a day, against a demand that sometimes surges.
add("stock", { 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12 }, function(level)
  return function(state)
    return math.min(math.max((level - state[1] + 1) // 2, 0), 3) + 1
  end
end, {
  actions = 4,
  reset = start_at(4, 1),
  step = function(state, order, rng)
    local demand = rng:integer(3) + (rng:uniform() < 0.03 and 8 or 0)
    local left = state[1] + 2 * (order - 1) - demand
    local cost = left < 0 and -12 * left or left
    return { math.max(left, 0), state[2] + 1 }, cost, state[2] == 10
  end,
})

local function signals(rng, step)
  local state = { step = step }
  for i = 1, 12 do
    state[i] = rng:normal(10 * i, i)
  end
  return state
end

-- Twelve signals, of which the fifth tells how risky a trade is.
add("twelve signals", { 40, 44, 46, 48, 50, 52, 54, 100 }, function(most)
  return function(state)
    return state[5] < most and 2 or 1
  end
end, {
  actions = 2,
  reset = function(rng)
    return signals(rng, 1)
  end,
  step = function(state, action, rng)
    local risk = math.exp((state[5] - 50) / 5)
    local cost = action == 2 and rng:normal(-0.6, risk) or 0
    return signals(rng, state.step + 1), cost, state.step == 5
  end,
})

-- Pay 1, or risk a rare loss whose mean is 0.4; if `divisible`, any share of
-- it. The best CVaR takes no risk.
function problems.rare_loss(chance, divisible)
  return {
    actions = divisible and { low = 0, high = 1 } or 2,
    reset = start_at(),
    step = function(state, action, rng)
      local share = divisible and action or action - 1
      local loss = rng:uniform() < chance and 0.4 / chance or 0
      return state, rng:normal(1 - share + share * loss, 0.1), true
    end,
  }
end

-- The environment with its costs times `scale`, and each total plus `shift`.
function problems.recast(env, scale, shift)
  return {
    actions = env.actions,
    reset = env.reset,
    step = function(state, action, rng)
      local after, cost, done = env.step(state, action, rng)
      return after, scale * cost + (done and shift or 0), done
    end,
  }
end

function problems.judge(problem, policy, episodes)
  return kbp.cvar.evaluate {
    env = problem.env,
    policy = policy,
    episodes = episodes,
  }
end

-- The least CVaR of the rules, and the CVaR of the rule with the least mean.
function problems.bounds(problem, episodes)
  local best, neutral = math.huge, { mean = math.huge }
  for _, setting in ipairs(problem.settings) do
    local result = problems.judge(problem, problem.rule(setting), episodes)
    best = math.min(best, result.cvar)
    neutral = result.mean < neutral.mean and result or neutral
  end
  return best, neutral.cvar
end

return problems
