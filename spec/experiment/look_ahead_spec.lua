local experiments = require "spec.support.experiments"
local kbp = require "kbp"
local support = require "spec.support"

local function whole_history_mean(history)
  return kbp.metrics.mean(history.values:column(1))
end

local function last_changes(history)
  local now, before = history.values:row(4), history.values:row(1)
  return { now[1] - before[1], now[2] - before[2], now[3] - before[3] }
end

local LUA_FEATURES =
  { 2, whole_history_mean, { compute = last_changes, lookback = 3 } }

local SET_UPS = {
  defaults = {},
  ["the paper's preset"] = { preset = "paper" },
  ["Lua features"] = { features = LUA_FEATURES, warmup = 20 },
  ["holdings under a lag"] = { holdings = true, lag = 3, max_position = 2 },
  ["trimmed windows"] = { window = 12, stride = 12, trim = 2, lag = 0 },
  ["a given model"] = {
    model = kbp.krr { kernel = "laplacian" },
    volatility = false,
  },
  ["a Lua utility"] = {
    utility = function(returns)
      return kbp.metrics.sortino(returns, { floor = 1e-4 })
    end,
    k = 3,
  },
}

-- Prices, rolls and interest rates, all of them redrawn after row `cut`.
local function world(seed, cut)
  local prices = experiments.alter(experiments.prices(seed), function(p, row)
    return row > cut and p * math.exp(0.05 * support.normal()) or p
  end)
  local rolls, rates = {}, {}
  for row = 1, #prices.dates do
    local cycle = row > cut and 2 or 21
    rolls[row] = { row % cycle == 0 and 1 or 0, 0, 0 }
    rates[row] = row > cut and 0.9 or 0.03
  end
  prices = kbp.series(experiments.with(prices, { rolls = rolls }))
  return { prices = prices, risk_free = rates }
end

describe("changing the future", function()
  for name, options in pairs(SET_UPS) do
    it("moves no earlier decision with " .. name, function()
      -- At the first decision, at a refit, at a window's close, and anywhere.
      math.randomseed(#name)
      local cuts = { 111, 133, 143, 142, math.random(112, 180) }
      local original =
        experiments.run(experiments.with(options, world(#name, 190)))
      for _, cut in ipairs(cuts) do
        local changed =
          experiments.run(experiments.with(options, world(#name, cut)))
        for strategy, one in pairs(original.strategies) do
          local before = one.decisions.positions
          local after = changed.strategies[strategy].decisions.positions
          local kept = cut - 110
          assert.same(
            before:slice(1, kept):totable(),
            after:slice(1, kept):totable()
          )
          if strategy ~= "buy_and_hold" then
            assert.are_not.same(before:row(kept + 1), after:row(kept + 1))
          end
        end
      end
    end)
  end
end)

describe("a Lua feature", function()
  it("is handed each row's past and nothing later", function()
    local prices, lengths = experiments.prices(), {}
    local function feature(history)
      local rows = history.values.rows
      assert.equal(prices.dates[rows], history.dates[#history.dates])
      assert.same(prices.values:row(rows), history.values:row(rows))
      lengths[#lengths + 1] = rows
      return rows % 7
    end
    experiments.run { prices = prices, features = feature, warmup = 20 }
    assert.same({ 170, 21, 190 }, { #lengths, lengths[1], lengths[170] })
  end)
end)
