local deflate = require "kbp.sweep.deflate"
local kbp = require "kbp"
local support = require "spec.support"

describe("the deflated Sharpe ratio", function()
  -- Bailey and Lopez de Prado's example: the best of 100 trials whose annual
  -- ratios have a variance of 1/2, over five years of 250 days.
  it("matches the published example", function()
    local ratios, spread = {}, math.sqrt(0.5 / 250 * 99 / 100)
    for i = 1, 100 do
      ratios[i] = (-1) ^ i * spread
    end
    local luck = deflate.luck(ratios)
    support.near(0.1132, luck, 5e-5)
    local best = {
      sharpe = 2.5 / math.sqrt(250),
      count = 1250,
      skewness = -3,
      kurtosis = 10,
    }
    support.near(0.9004, deflate.confidence(best, luck), 5e-5)
  end)

  it("is seldom fooled by the best of many trials with no edge", function()
    math.randomseed(1)
    local naive, deflated = 0, 0
    for _ = 1, 60 do
      local ratios, best = {}, { sharpe = -math.huge, count = 50 }
      for trial = 1, 20 do
        local returns = {}
        for t = 1, best.count do
          returns[t] = support.normal()
        end
        ratios[trial] = kbp.metrics.sharpe(returns)
        if ratios[trial] > best.sharpe then
          best.sharpe, best.skewness, best.kurtosis =
            ratios[trial], deflate.shape(returns)
        end
      end
      local luck = deflate.luck(ratios)
      naive = naive + (deflate.confidence(best, 0) > 0.95 and 1 or 0)
      deflated = deflated + (deflate.confidence(best, luck) > 0.95 and 1 or 0)
    end
    assert.is_true(naive > 25 and deflated <= 3, naive .. " " .. deflated)
  end)

  it("measures the shape of returns", function()
    support.near(
      { 2 / math.sqrt(3), 7 / 3 },
      { deflate.shape { 0, 0, 0, 4 } },
      1e-12
    )
    assert.same({ 0, 3 }, { deflate.shape { 0, 0 } })
  end)

  it("copes with one trial, and with infinite ratios", function()
    assert.equal(0, deflate.luck { 1 })
    assert.equal(0, deflate.luck { 1, math.huge })
    assert.equal(1, deflate.confidence({ sharpe = math.huge }, 0))
    assert.equal(0, deflate.confidence({ sharpe = -math.huge }, 0))
  end)
end)
