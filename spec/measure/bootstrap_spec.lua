local core = require "kbp.core"
local kbp = require "kbp"
local support = require "spec.support"
local utility = require "kbp.measure.utility"

local function noise(count, memory)
  local returns, last = {}, 0
  for i = 1, count do
    last = memory * last + 0.01 * support.normal()
    returns[i] = last
  end
  return returns
end

describe("the block bootstrap", function()
  it("measures every choice of wrapped blocks, and nothing else", function()
    local returns = { 0.11, -0.23, 0.05, -0.07, 0.19 }
    local function possible(name)
      local values = {}
      for choice = 0, 24 do
        local a, b, resample = choice // 5, choice % 5, {}
        for i, row in ipairs { a, a + 1, a + 2, b, b + 1 } do
          resample[i] = returns[row % 5 + 1]
        end
        values[("%.9f"):format(kbp.metrics[name](resample))] = true
      end
      return values
    end
    for _, name in ipairs(utility.names) do
      if name ~= "information" then
        local drawn = {}
        for _, value in
          ipairs(core.bootstrap(returns, kbp.utility(name), true, 3, 501, 1))
        do
          drawn[("%.9f"):format(value)] = true
        end
        assert.same(possible(name), drawn, name)
      end
    end
  end)

  it("covers the true Sharpe ratio of dependent returns", function()
    math.randomseed(1)
    local held = { [1] = 0, [8] = 0 }
    for seed = 1, 200 do
      local returns = noise(500, 0.4)
      for block, count in pairs(held) do
        local options = { seed = seed, resamples = 200, block = block }
        local low, high = kbp.interval(returns, "sharpe", options)
        held[block] = count + (low < 0 and 0 < high and 1 or 0)
      end
    end
    assert.is_true(held[8] >= 175 and held[8] <= 197, held[8])
    assert.is_true(held[1] < 170, held[1])
  end)

  it("gives the standard error of a mean, and repeats by seed", function()
    math.randomseed(2)
    local returns = noise(2000, 0)
    local low, high = kbp.interval(returns, "mean", { level = 0.6827 })
    support.near(1, (high - low) / 2 / (0.01 / math.sqrt(2000)), 0.15)
    support.near(kbp.metrics.mean(returns), (low + high) / 2, 3e-5)
    assert.equal(low, (kbp.interval(returns, "mean", { level = 0.6827 })))
    local other = kbp.interval(returns, "mean", { level = 0.6827, seed = 2 })
    assert.are_not.equal(low, other)
  end)

  it("keeps each return with its benchmark", function()
    local benchmark, returns = noise(100, 0), {}
    for i, value in ipairs(benchmark) do
      returns[i] = value + 0.001
    end
    local low = kbp.interval(returns, "information", { benchmark = benchmark })
    assert.equal(math.huge, low)
  end)

  it("names what is wrong with its input", function()
    local returns = { 0.1, 0.2, 0.3 }
    support.raises("the measure must be", kbp.interval, returns, print)
    support.raises("at least 2 returns", kbp.interval, { 1 }, "sharpe")
    support.raises("returns", kbp.interval, { 1, 0 / 0 }, "mean")
    support.raises("from 1 to 3", kbp.interval, returns, "mean", { block = 4 })
    support.raises('"level"?', kbp.interval, returns, "mean", { levl = 4 })
  end)
end)
