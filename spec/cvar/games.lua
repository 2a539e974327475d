-- The built-in games written plainly in Lua, and how near a policy is to their
-- best CVaR at q = 0.1.
local kbp = require "kbp"

local games = {}

games.blackjack = {
  actions = 2,
  reset = function()
    return { 0 }
  end,
  step = function(state, action, rng)
    if action == 1 then
      return state, 0, true, 0
    end
    local card = rng:uniform(0, 4)
    local sum = state[1] + card
    local expected = 30 * math.max(0, (state[1] - 17) / 4) - 2
    return { sum }, sum > 21 and 30 - card or -card, sum > 21, expected
  end,
}

games.spread = {
  actions = 3,
  reset = function()
    return { 0, 0, step = 1 }
  end,
  step = function(state, action, rng)
    local position, done, news = action - 2, state.step == 50, rng:normal()
    local traded = math.abs(position - state[2])
      + (done and math.abs(position) or 0)
    local expected = 0.1 * traded + 0.2 * position * state[1]
    local after = { 0.8 * state[1] + news, position, step = state.step + 1 }
    return after, expected - position * news, done, expected
  end,
}

-- How far theta may lie from the spread's best for a CVaR within 1% of it, in
-- sixteen directions. They come from the characteristic function of the cost.
-- stylua: ignore
local REACH = {
  0.145, 0.145, 0.141, 0.136, 0.132, 0.130, 0.134, 0.144,
  0.159, 0.165, 0.152, 0.136, 0.127, 0.126, 0.132, 0.140,
}

games.within_one_percent = {
  blackjack = function(theta)
    return theta[1] >= 13.91 and theta[1] <= 14.65
  end,
  spread = function(theta)
    local x, y = theta[1] - 0.524, theta[2] - 0.829
    local place = math.atan(y, x) / (2 * math.pi) * #REACH
    local from = REACH[math.floor(place) % #REACH + 1]
    local to = REACH[math.ceil(place) % #REACH + 1]
    return math.sqrt(x * x + y * y) <= from + place % 1 * (to - from)
  end,
}

-- For seeds from 1, the episodes after which a run stays within 1%, sorted. A
-- run that is outside in its last quarter never does.
function games.episodes_to_settle(name, seeds, options)
  local settled = {}
  for seed = 1, seeds do
    options.env, options.seed = kbp.envs[name](), seed
    local history, since = kbp.cvar.train(options).history, math.huge
    for _, record in ipairs(history) do
      local inside = games.within_one_percent[name](record.theta)
      since = inside and math.min(since, record.episodes) or math.huge
    end
    settled[seed] = since <= 0.75 * options.episodes and since or math.huge
  end
  table.sort(settled)
  return settled
end

-- Exact values at q = 0.1, by quadrature.
-- stylua: ignore
games.POINTS = {
  { "blackjack", theta = { 16.5 }, slope = { 0.5648 },
    mean = -14.85987, var = -10.99968, cvar = -2.22314 },
  { "blackjack", theta = { 14.3 }, slope = { -0.0003 },
    mean = -13.71761, var = -9.78549, cvar = -7.00410 },
  { "spread", theta = { 0, 0 }, slope = { 0.0148, -0.3453 },
    mean = -8.99764, var = -3.20910, cvar = -1.38247 },
  { "spread", theta = { 0.524, 0.829 }, slope = { 0, 0 },
    mean = -9.16667, var = -4.19605, cvar = -2.62487 },
}

-- An estimator's gradient at one of those points, with eta held at the VaR.
function games.study(point, estimator, episodes, seed)
  return kbp.cvar.gradient {
    env = kbp.envs[point[1]](),
    policy = { theta = point.theta },
    estimator = estimator,
    eta = point.var,
    eta_rate = 0,
    episodes = episodes,
    seed = seed,
  }
end

-- Holds a random walk as one leg of a pair. Gives 1 for each interval that
-- covers the truth, and otherwise 0.
function games.intervals_cover(rows, steps, seed)
  local rng, level = kbp.cvar.rng(seed), 1e5
  local prices = { { level, 1 } }
  for row = 2, rows do
    prices[row] = { prices[row - 1][1] + rng:normal(), 1 }
  end
  local result = kbp.cvar.evaluate {
    env = kbp.envs.pairs {
      prices = prices,
      steps = steps,
      lookback = 5,
      cost = 0,
    },
    policy = { linear = true, theta = { 0, 0, 0, 0, 0, 0, 99, 0, 0 } },
    episodes = rows,
  }
  local hits = { mean = 0, cvar = 1.755 * math.sqrt(steps) / level }
  for name, truth in pairs(hits) do
    local low, high = table.unpack(result[name .. "_interval"])
    hits[name] = low < truth and truth < high and 1 or 0
  end
  return hits
end

return games
