-- A problem small enough to enumerate. At each of two steps, action 1 costs 1,
-- and action 2 costs 4 one time in five and otherwise nothing. The logit of
-- action 2 at step t is theta[t], and theta is zero.
local two_step = { q = 0.25, var = 2 }

local OUTCOMES = {
  { action = 1, cost = 1, chance = 1 },
  { action = 2, cost = 0, chance = 0.8 },
  { action = 2, cost = 4, chance = 0.2 },
}
local EXPECTED = { 1, 0.8 }

local function record(t, outcome, shift)
  local scores = { { 0, 0 }, { 0, 0 } }
  scores[1][t], scores[2][t] = -0.5, 0.5
  return {
    state = { t },
    action = outcome.action,
    cost = outcome.cost + shift,
    expected_cost = EXPECTED[outcome.action] + shift,
    probabilities = { 0.5, 0.5 },
    scores = scores,
  }
end

-- The nine episodes, each with its `chance`. Every step costs `shift` more.
function two_step.episodes(shift)
  local episodes = {}
  for _, first in ipairs(OUTCOMES) do
    for _, second in ipairs(OUTCOMES) do
      episodes[#episodes + 1] = {
        record(1, first, shift or 0),
        record(2, second, shift or 0),
        chance = first.chance * second.chance / 4,
      }
    end
  end
  return episodes
end

-- The mean of payoff(total cost less eta) from step t, with the action there
-- given or drawn.
local function expect(payoff, shift, y, t, action)
  if t > 2 then
    return payoff(y)
  end
  local sum = 0
  for _, outcome in ipairs(OUTCOMES) do
    local chosen = not action and 0.5 or action == outcome.action and 1 or 0
    local later = expect(payoff, shift, y + outcome.cost + shift, t + 1)
    sum = sum + chosen * outcome.chance * later
  end
  return sum
end

local function excess(y)
  return math.max(y, 0)
end

local function in_tail(y)
  return y >= 0 and 1 or 0
end

function two_step.exact_critic(shift)
  local function expecting(payoff)
    return function(_, y, t, action)
      return expect(payoff, shift or 0, y, t, action)
    end
  end
  local tail = expecting(in_tail)
  return {
    tail = tail,
    value = expecting(excess),
    effect = expecting(excess),
    hedge = function(state, y, t)
      return tail(state, y, t)
    end,
  }
end

function two_step.wrong_critic()
  local exact = two_step.exact_critic()
  local function effect(_, y, t, action)
    return t == 1 and action or y - 2 * (action - 1)
  end
  return {
    tail = function(state, y, t)
      return t == 2 and 0.5 or exact.tail(state, y, t)
    end,
    value = function(state, y, t)
      return (effect(state, y, t, 1) + effect(state, y, t, 2)) / 2
    end,
    effect = effect,
    hedge = function()
      return 0.5
    end,
  }
end

-- The mean of gradient_of(episode) over the episodes, and its variance's trace.
function two_step.moments(episodes, gradient_of)
  local mean, squares = { 0, 0 }, 0
  for _, episode in ipairs(episodes) do
    for i, slope in ipairs(gradient_of(episode)) do
      mean[i] = mean[i] + episode.chance * slope
      squares = squares + episode.chance * slope ^ 2
    end
  end
  return mean, squares - mean[1] ^ 2 - mean[2] ^ 2
end

-- The same problem as an environment. Its state is { 1, 0 }, then { 0, 1 }.
two_step.env = {
  actions = 2,
  reset = function()
    return { 1, 0 }
  end,
  step = function(state, action, rng)
    local cost = action == 1 and 1 or rng:uniform() < 0.2 and 4 or 0
    return { 0, 1 }, cost, state[2] == 1, EXPECTED[action]
  end,
}

return two_step
