local core = require "kbp.core"
local experiments = require "spec.support.experiments"
local features = require "kbp.controller.features"
local support = require "spec.support"

describe("the built-in features", function()
  local prices = experiments.prices()
  local seen = features.new {
    names = prices.names,
    horizons = { 1, 20 },
    functions = {},
    span = 10,
  }

  it("are log returns, with the volatility of the last rows", function()
    local expected, squares = {}, 0
    for asset = 1, 3 do
      local p = prices.values:column(asset)
      expected[asset] = math.log(p[50] / p[49])
      expected[3 + asset] = math.log(p[50] / p[30])
      for row = 41, 50 do
        squares = squares + (p[row] / p[row - 1] - 1) ^ 2
      end
    end
    support.near(expected, seen:observe("spec", prices, 50), 1e-15)
    local volatility = seen:recent("spec", prices, 50).volatility
    support.near(math.sqrt(squares / 30), volatility, 1e-15)
  end)

  it("have no value before a full horizon has passed", function()
    assert.equal(6, #seen:observe("spec", prices, 21))
    support.raises("horizon", seen.observe, seen, "spec", prices, 20)
  end)
end)

describe("standardising", function()
  local x = { { 1, 0.1, 3 }, { 3, 0.1, 4 }, { 2, 0.1, 0 } }

  it("does not blow up the rounding residue of a constant", function()
    local moments = core.moments(x, true)
    support.near({ 2, math.sqrt(2 / 3) }, moments:column(1), 1e-15)
    support.near({ 0.1, 1 }, moments:column(2), 1e-15)
  end)

  it("can keep the zero", function()
    support.near(
      { 0, 5 / math.sqrt(3) },
      core.moments(x, false):column(3),
      1e-15
    )
  end)

  it("applies to the columns that a layout gathers", function()
    local gathered = core.gather(x, { { 3 }, { 1 } }, { { 1 }, { 2 } })
    assert.same({ 1, 0, 1.5, 1, -0.5, 0.5 }, gathered:column(1))
    support.raises("not there", core.gather, x, { { 4 } })
  end)
end)
