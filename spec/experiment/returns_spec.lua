local core = require "kbp.core"
local experiments = require "spec.support.experiments"
local kbp = require "kbp"
local markets = require "spec.support.markets"
local support = require "spec.support"

local prices = experiments.prices()

-- The returns of a strategy's positions, worked out period by period.
local function plain_returns(strategy, costs, rate, futures)
  local net, gross, before = {}, {}, { 0, 0, 0 }
  local first = #prices.dates - #strategy.dates
  for t, held in ipairs(strategy.positions:totable()) do
    assert.equal(prices.dates[first + t], strategy.dates[t])
    local open, close =
      prices.values:row(first + t - 1), prices.values:row(first + t)
    local earned, paid, free = 0, 0, 1
    for i, fraction in ipairs(held) do
      earned = earned + fraction * (close[i] / open[i] - 1)
      paid = paid + costs[i] * math.abs(fraction - before[i])
      free = free - (futures and 0 or fraction)
    end
    gross[t] = earned + free * rate
    net[t], before = gross[t] - paid, held
  end
  return net, gross
end

-- An experiment that is fully long, in equal parts.
local function hold(options)
  local long = { strategies = "buy_and_hold", volatility = false }
  local result = experiments.run(experiments.with(long, options))
  return result.strategies.buy_and_hold
end

describe("a strategy's returns", function()
  it("follow from its positions, costs by asset and interest", function()
    for _, futures in ipairs { false, true } do
      local result = experiments.run {
        cost = { A = 0.001, B = 0, C = 0.004 },
        risk_free = 0.0504,
        futures = futures,
      }
      for _, strategy in pairs(result.strategies) do
        local net, gross =
          plain_returns(strategy, { 0.001, 0, 0.004 }, 0.0002, futures)
        support.near(net, strategy.returns, 1e-15)
        support.near(gross, strategy.gross_returns, 1e-15)
        support.near(net[5] - 0.0002, strategy.excess_returns[5], 1e-15)
      end
    end
  end)

  it("start `lag` rows after the decision", function()
    for _, lag in ipairs { 0, 1, 4 } do
      local s =
        experiments.run({ lag = lag, strategies = "kbp" }).strategies.kbp
      assert.equal(prices.dates[111], s.decisions.dates[1])
      assert.equal(prices.dates[112 + lag], s.dates[1])
      assert.same(s.decisions.positions:row(3), s.positions:row(3))
    end
  end)

  it("pay two trades on what is carried through a roll", function()
    local rolls = {}
    for row = 1, #prices.dates do
      rolls[row] = { 0, row == 150 and 1 or 0, 0 }
    end
    local rolled = kbp.series(experiments.with(prices, { rolls = rolls }))
    local plain, charged =
      hold { cost = 0.003 }, hold { cost = 0.003, prices = rolled }
    for t, date in ipairs(plain.dates) do
      local cost = date == prices.dates[151] and 2 * 0.003 / 3 or 0
      support.near(plain.returns[t] - cost, charged.returns[t], 1e-15)
    end
  end)

  it("pay once for a position that turns round at a roll", function()
    local market = {
      prices = { { 70 }, { 72 }, { 72 }, { 72 } },
      rolls = { { 0 }, { 1 }, { 1 }, { 0 } },
      costs = { 0.01 },
      rates = { 0, 0, 0, 0 },
    }
    local ledger = core.simulate(market, 1, { { 1 }, { 0.5 }, { -1 } })
    support.near({ 0.01, 0.015, 0.015 }, ledger:column(2), 1e-15)
  end)

  it("give a flat book a day's interest and a ratio of 0", function()
    local result =
      experiments.run { model = experiments.spy(0), risk_free = 0.04 }
    local s = result.strategies.kbp
    support.near(0.00016, s.returns[1], 2e-6)
    assert.equal(0, s.stats.information_ratio)
  end)

  it("take the rate that was last published when the period began", function()
    local published = kbp.series {
      dates = { "1999-01-01", prices.dates[150] },
      values = { { 0.0252 }, { 0.0504 } },
    }
    local s = hold { risk_free = published, futures = true }
    for t, date in ipairs(s.dates) do
      local rate = date > prices.dates[150] and 0.0002 or 0.0001
      support.near(rate, s.returns[t] - s.excess_returns[t], 1e-15)
    end
  end)
end)

describe("a replay", function()
  it("moves part of the way to the blend of the aims", function()
    local aims = { { 4, 0, 4, 8, 9, 9 }, { 0, 4, 0, 0, 9, 9 } }
    local positions = core.follow(aims, { 0.75, 0.25 }, 0.5, 2, 2)
    assert.same({ { 1.5, 0.5 }, { 2.25, 3.25 } }, positions:totable())
  end)
end)

describe("the statistics", function()
  it("are those of the returns and positions", function()
    local s = hold { cost = 0 }
    local stats, wealth, gains = s.stats, 1, 0
    for t, date in ipairs(s.dates) do
      wealth = wealth * (date:find "^2000%-07" and 1 + s.returns[t] or 1)
      gains = gains + (s.returns[t] > 0 and 1 or 0)
    end
    assert.same(
      { "2000-06", "2000-07", "2000-08", "2000-09" },
      s.monthly.months
    )
    local monthly = s.monthly.returns
    support.near(wealth - 1, monthly[2], 1e-14)
    assert.equal(math.min(table.unpack(monthly)), stats.worst_month)
    assert.equal(math.max(table.unpack(monthly)), stats.best_month)
    support.near(
      kbp.metrics.sharpe(monthly),
      stats.monthly_mean / stats.monthly_deviation,
      1e-12
    )
    support.near(
      kbp.metrics.sharpe(s.returns, { periods = 252 }),
      stats.information_ratio,
      1e-12
    )
    support.near({ 1, 1 }, { stats.net_exposure, stats.leverage }, 1e-12)
    support.near(21 / #s.dates, stats.monthly_turnover, 1e-12)
    assert.equal(gains / #s.dates, stats.hit_ratio)
    assert.is_true(stats.information_low < stats.information_ratio)
    assert.is_true(stats.information_ratio < stats.information_high)
  end)
end)

describe("a ruined account", function()
  it("does not come back through a second loss", function()
    local squeezed = experiments.alter(prices, function(price, row)
      return price * (row >= 151 and 9 or row >= 150 and 3 or 1)
    end)
    local s = experiments.run({
      prices = squeezed,
      model = experiments.spy(-1),
      volatility = false,
      speed = 1,
    }).strategies.kbp
    assert.same(
      { -1, -1, 1 },
      { s.stats.worst_month, s.stats.annual_return, s.stats.max_drawdown }
    )
  end)
end)

describe("the volatility target", function()
  it("holds when the market's volatility triples", function()
    local calm = markets.generate(markets.times(3, markets.noise()), 1200, 4)
    local stormy = experiments.alter(calm, function(price, row, column)
      local pivot = calm.values:get(600, column)
      return row > 600 and pivot * (price / pivot) ^ 3 or price
    end)
    local s = hold { prices = stormy, volatility = 0.2, train = 500 }
    support.near(0.2, s.stats.volatility, 0.04)
  end)

  it("cuts a slow book at once when its risk is half as much again", function()
    local stormy = experiments.alter(prices, function(price, row, column)
      local pivot = prices.values:get(150, column)
      return row > 150 and pivot * (price / pivot) ^ 5 or price
    end)
    local options =
      { prices = stormy, speed = 0.01, model = experiments.spy(1) }
    local decided = experiments.run(options).strategies.kbp.decisions.positions
    local p, most = stormy.values:totable(), 0
    for i, position in ipairs(decided:totable()) do
      local squares = 0
      for row = 110 + i - 62, 110 + i do
        local earned = 0
        for asset, fraction in ipairs(position) do
          earned = earned + fraction * (p[row][asset] / p[row - 1][asset] - 1)
        end
        squares = squares + earned ^ 2
      end
      most = math.max(most, math.sqrt(252 * squares / 63))
    end
    support.near(0.15, most, 1e-12)
  end)

  it("stops at the cap on leverage", function()
    local s = hold { volatility = 2, max_leverage = 1.5 }
    support.near({ 0.5, 0.5, 0.5 }, s.positions:row(10), 1e-15)
  end)

  it("takes no position on prices that do not move", function()
    local still = experiments.alter(prices, function()
      return 7
    end)
    for _, s in pairs(experiments.run({ prices = still }).strategies) do
      assert.same({ 0, 0 }, { s.stats.leverage, s.stats.information_ratio })
    end
  end)
end)

describe("the controller", function()
  local function run(rule, options)
    local market = markets.generate(markets.times(3, rule), 2000, 11)
    local base = { prices = market, k = 100, strategies = "kbp" }
    return kbp.experiment(experiments.with(base, options)):run().strategies.kbp
  end

  it("learns a planted rule", function()
    assert.is_true(run(markets.revert(), {}).stats.information_low > 0.5)
  end)

  it("trades more slowly at a higher cost", function()
    local cheap = run(markets.revert(), { cost = 0 }).choices[1].speed
    assert.is_true(
      run(markets.revert(), { cost = 0.01 }).choices[1].speed < cheap
    )
  end)

  it("takes no speed too slow for its record to judge", function()
    local dear = experiments.run { cost = 0.05, strategies = "kbp" }
    local speed = dear.strategies.kbp.choices[1].speed
    assert.is_true(6 / 90 < speed and speed < 0.2)
  end)

  it("favours a joint model where one asset leads another", function()
    local weights = run(markets.lead(), {}).choices[1].weights
    assert.is_true(weights["joint linear"] + weights["joint gaussian"] > 0.9)
  end)
end)
