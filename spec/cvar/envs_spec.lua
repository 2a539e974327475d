local games = require "spec.cvar.games"
local kbp = require "kbp"
local support = require "spec.support"

local near, raises = support.near, support.raises

-- B wanders, and A is twice B plus a spread of that persistence.
local function pair_of(rows, persistence, seed)
  local rng, prices, b, spread = kbp.cvar.rng(seed), {}, 100, 0
  for row = 1, rows do
    b, spread =
      b * math.exp(rng:normal(0, 0.005)), persistence * spread + rng:normal()
    prices[row] = { 2 * b + spread, b }
  end
  return prices
end

-- The hedge ratio, and the spread's mean and deviation, up to row `last`.
local function describe_plainly(prices, last, lookback)
  local ab, bb, sum, squares = 0, 0, 0, 0
  for row = last - lookback + 2, last do
    local a, b =
      prices[row][1] - prices[row - 1][1], prices[row][2] - prices[row - 1][2]
    ab, bb = ab + a * b, bb + b * b
  end
  for row = last - lookback + 1, last do
    local spread = prices[row][1] - ab / bb * prices[row][2]
    sum, squares = sum + spread / lookback, squares + spread ^ 2 / lookback
  end
  return ab / bb, sum, math.sqrt(squares - sum ^ 2)
end

local function trade_plainly(prices, start, market, rule)
  local hedge, mean, deviation =
    describe_plainly(prices, start - market.lag, market.lookback)
  local function spread(row)
    return prices[row][1] - hedge * prices[row][2]
  end
  local function value(row)
    return math.abs(prices[row][1]) + math.abs(hedge * prices[row][2])
  end
  local cost, held, last = 0, 0, start + market.steps
  for row = start, last - 1 do
    local score = (spread(row - market.lag) - mean) / deviation
    local position = rule { score, held } - 2
    cost = cost + market.cost * math.abs(position - held) * value(row)
    cost, held = cost - position * (spread(row + 1) - spread(row)), position
  end
  cost = cost + market.cost * math.abs(held) * value(last)
  return cost / value(start)
end

local function fade(state)
  return state[1] > 1 and 1 or state[1] < -1 and 3 or state[2] + 2
end

describe("kbp.envs.pairs", function()
  it("trades as the plain formulas say, on earlier rows alone", function()
    local prices = pair_of(150, 0.8, 1)
    for lag = 0, 2 do
      local market =
        { prices = prices, steps = 7, lookback = 20, lag = lag, cost = 0.002 }
      local env, expected = kbp.envs.pairs(market), {}
      for start = env.first, env.last - market.steps do
        expected[#expected + 1] = trade_plainly(prices, start, market, fade)
      end
      local options = { env = env, policy = fade, episodes = #expected }
      near(expected, kbp.cvar.evaluate(options).costs:column(1), 1e-10)
    end
  end)

  it("trains on nothing after the split", function()
    local function trained(prices)
      local earlier, later = kbp.envs.pairs({ prices = prices }):split(0.5)
      assert.same(
        { 101, 350, 350, 600 },
        { earlier.first, earlier.last, later.first, later.last }
      )
      return kbp.cvar.train({ env = earlier, episodes = 2000 }).policy.theta
    end
    local prices, other = pair_of(600, 0.8, 1), pair_of(600, 0.8, 2)
    local theta = trained(prices)
    assert.same(theta, trained(table.move(other, 351, 600, 351, prices)))
    assert.not_same(theta, trained(table.move(other, 350, 350, 350, prices)))
  end)

  it(
    "learns to fade a spread that reverts, and to leave one that does not",
    function()
      local function judged(persistence, q)
        local env = kbp.envs.pairs { prices = pair_of(3000, persistence, 3) }
        return kbp.cvar.compare({
          env = env,
          q = q,
          estimators = { "dr" },
          episodes = 10000,
          test_episodes = 2000,
        }).runs[1].test
      end
      local fading = judged(0.8, 0.5)
      assert.is_true(fading.cvar < 0 and fading.mean_interval[2] < 0)
      assert.near(0, judged(1, 0.1).cvar, 1e-3)
    end
  )

  it("has intervals that allow for overlapping episodes", function()
    local covered = { mean = 0, cvar = 0 }
    for seed = 1, 200 do
      for name, hit in pairs(games.intervals_cover(500, 10, seed)) do
        covered[name] = covered[name] + hit
      end
    end
    assert.near(188, covered.mean, 10)
    assert.near(188, covered.cvar, 10)
  end)

  it("refuses prices that it cannot trade", function()
    local prices = pair_of(200, 0.8, 1)
    local env = kbp.envs.pairs { prices = prices }
    raises("too few for an episode", env.split, env, 0.1)
    raises(
      "fewer than lookback + lag + steps",
      kbp.envs.pairs,
      { prices = prices, steps = 100 }
    )
    raises("must have 2 assets", kbp.envs.pairs, { prices = { { 1, 2, 3 } } })
    prices[7][1] = 0
    raises("in row 7", kbp.envs.pairs, { prices = prices })
  end)
end)

describe("a built-in environment", function()
  local function play(env, rule, rng)
    local state, total, expected_total, done = env.reset(rng), 0, 0, false
    local start = state.start
    while not done do
      local cost, expected
      state, cost, done, expected = env.step(state, rule(state), rng)
      total, expected_total = total + cost, expected_total + (expected or 0)
    end
    return total, expected_total, start
  end

  it("steps from Lua, with the plain game's expected costs", function()
    local rng = kbp.cvar.rng(1)
    for _, name in ipairs { "blackjack", "spread" } do
      local env = kbp.envs[name]()
      for _ = 1, 20 do
        play(env, function(state)
          local action = name == "spread" and rng:integer(3) or 2
          local expected = select(4, games[name].step(state, action, rng))
          near(expected, select(4, env.step(state, action, rng)), 1e-12)
          return action
        end, rng)
      end
    end
  end)

  it("steps through real prices from Lua", function()
    local market = {
      prices = pair_of(150, 0.8, 1),
      steps = 7,
      lookback = 20,
      lag = 1,
      cost = 0.002,
    }
    local total, _, start = play(kbp.envs.pairs(market), fade, kbp.cvar.rng())
    near(trade_plainly(market.prices, start + 1, market, fade), total, 1e-10)
  end)

  it("is played through a function that replaces its own", function()
    local env = kbp.envs.blackjack()
    function env.step(state)
      return state, 7, true
    end
    assert.equal(7, kbp.cvar.evaluate({ env = env, episodes = 10 }).mean)
  end)
end)
