-- A plain REINFORCE for blackjack, which minimises the mean cost; and the same
-- code fed with reweighted costs, which minimises the CVaR.
local kbp = require "kbp"

local BATCHES, BATCH = 1500, 16

local env, rng = kbp.envs.blackjack(), kbp.cvar.rng(1)

-- The policy hits with probability 1 / (1 + exp((sum - theta) / 2)).
local function play(theta)
  local episode, state, done = {}, env.reset(rng), false
  while not done do
    local chance = 1 / (1 + math.exp((state[1] - theta) / 2))
    local hit = rng:uniform() < chance and 1 or 0
    local step = { state = state, slope = (hit - chance) / 2 }
    state, step.cost, done = env.step(state, hit + 1, rng)
    episode[#episode + 1] = step
  end
  return episode
end

-- Each step's score, times the costs from there on.
local function reinforce(episode, costs)
  local gradient, to_go = 0, 0
  for t = #episode, 1, -1 do
    to_go = to_go + costs[t]
    gradient = gradient + episode[t].slope * to_go
  end
  return gradient
end

local function own_costs(episode)
  local costs = {}
  for t, step in ipairs(episode) do
    costs[t] = step.cost
  end
  return costs
end

local function train(estimator)
  local theta = 15.5
  for k = 1, BATCHES do
    local episodes, gradient = {}, 0
    for i = 1, BATCH do
      local episode = play(theta)
      local costs = estimator and estimator:reweight(episode)
        or own_costs(episode)
      episodes[i], gradient = episode, gradient + reinforce(episode, costs)
    end
    if estimator then
      estimator:update(episodes) -- only after using them
    end
    theta = theta - 0.2 / (1 + k / 50) * gradient / BATCH
  end
  return theta
end

print(("for the mean: theta = %.2f (the best is 16.51)"):format(train()))
local estimator <close> = kbp.cvar.estimator("pcvar", { q = 0.1 })
print(
  ("for the CVaR: theta = %.2f (the best is 14.30)"):format(train(estimator))
)
