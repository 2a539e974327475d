local kbp = require "kbp"
local measures = require "spec.support.measures"
local support = require "spec.support"

local metrics, near, raises = kbp.metrics, support.near, support.raises
local with_data = support.reference "" and it or pending

local function repeated(value, count)
  local values = {}
  for i = 1, count do
    values[i] = value
  end
  return values
end

describe("kbp.metrics", function()
  it("agrees with the definitions", function()
    for seed = 1, 60 do
      math.randomseed(seed)
      local returns = {}
      for t = 1, math.random(2, seed * 5) do
        returns[t] = 0.002 + 0.02 * support.normal()
      end
      for _, case in ipairs(measures.cases(#returns)) do
        local name, options = case[1], case[2]
        local score = kbp.utility(name, options):score(returns)
        near(case.utility(returns, true), score, 1e-11, name)
        options.compound = seed % 2 == 0
        local expected = measures.of[name](returns, options)
        near(expected, metrics[name](returns, options), 1e-11, name)
      end
    end
  end)

  with_data("agrees with PerformanceAnalytics", function()
    local series, checked = {}, 0
    for line in io.lines(support.reference "metrics/returns.csv") do
      local name, index, value = line:match "^(.-),(%d+),(.*)"
      if name then
        series[name] = series[name] or {}
        series[name][tonumber(index)] = tonumber(value)
      end
    end
    local names = {
      SharpeRatio = { "sharpe" },
      SortinoRatio = { "sortino" },
      DownsideDeviation = { "downside_deviation" },
      Omega = { "omega" },
      UlcerIndex = { "ulcer" },
      maxDrawdown = { "max_drawdown" },
      CalmarRatio = { "calmar", { periods = 12 } },
      ["Return.annualized"] = { "annual_return", { periods = 12 } },
    }
    for line in io.lines(support.reference "metrics/expected.csv") do
      local name, metric, value = line:match "^(.-),(.-),(.*)"
      if series[name] then
        local got = metrics[names[metric][1]](series[name], names[metric][2])
        near(value == "Inf" and math.huge or tonumber(value), got, 1e-10, line)
        checked = checked + 1
      end
    end
    assert.equal(80, checked)
  end)

  it("counts the first loss, and falls before the highest peak", function()
    near(0.25, metrics.max_drawdown { -0.1, 0.75 / 0.9 - 1 }, 1e-15)
    near(0.5, metrics.max_drawdown { 0.1, -0.5, 10, -0.2 }, 1e-15)
  end)

  it("takes the downside over all periods", function()
    near(0.447214, metrics.sortino { 0.02, -0.01, 0.03, -0.02 }, 1e-6)
    near(1.649916, metrics.sortino { 0.01, -0.003, 0.01, -0.003 }, 1e-6)
  end)

  it("counts rounding residue as no risk", function()
    assert.equal(math.huge, metrics.sharpe(repeated(0.001, 250)))
    assert.equal(-math.huge, metrics.sharpe(repeated(-0.1, 1e5)))
    local from_prices = {}
    for t = 1, 250 do
      from_prices[t] = 1.001 ^ t / 1.001 ^ (t - 1) - 1
    end
    assert.equal(math.huge, metrics.sharpe(from_prices))
    assert.equal(math.huge, metrics.sortino { 0.01, 0.3 - 0.1 - 0.2 })
    assert.equal(math.huge, metrics.calmar { 0.01, 0.3 - 0.1 - 0.2 })
  end)

  it("keeps a small risk that is real", function()
    near(2 ^ 0.5, metrics.sharpe { 1e-20, 3e-20 }, 1e-12)
    near(1e9, metrics.sharpe { 1 - 1e-9, 1, 1 + 1e-9 }, 1e-6)
  end)

  it("scores a flat book 0, and a riskless loss last", function()
    for _, name in ipairs { "sharpe", "sortino", "calmar", "omega" } do
      assert.equal(0, metrics[name] { 0, 0, 0 })
    end
    assert.equal(-math.huge, metrics.sharpe({ 0, 0, 0 }, { risk_free = 0.01 }))
  end)

  it("annualises by periods", function()
    local weekly = repeated(0.006, 26)
    near(0.36488, metrics.annual_return(weekly, { periods = 52 }), 1e-5)
    near(14.91933, metrics.calmar({ 0.1, -0.05, 0.1 }, { periods = 12 }), 1e-6)
    near(0.01, metrics.annual_return(repeated(0.01, 1e5)), 1e-12)
  end)

  it("weights the tail's boundary in part", function()
    local losses = { -1, -2, -3, -4, -5, -6, -7, -8, -9, -10 }
    assert.equal(10, metrics.cvar(losses, { q = 0.1 }))
    assert.equal(10, metrics.cvar(losses, { q = 1 - 0.9 }))
    near(3.8, metrics.cvar({ 0, -1, -2, -3, -4 }, { q = 0.25 }), 1e-15)
  end)

  it("lets no ruined account recover", function()
    assert.equal(1, metrics.max_drawdown { -1.5, 1 })
    assert.equal(-1, metrics.annual_return { -1.5, -3 })
  end)

  it("names what is wrong", function()
    raises("returns[2] is NaN", metrics.mean, { 1, 0 / 0 })
    raises("returns[1] must be a number", metrics.mean, { "1" })
    raises("past the limit", metrics.sharpe, { 1e200, 1 })
    raises("sharpe needs at least 2 returns, got 1", metrics.sharpe, { 1 })
    raises("mean needs at least 1 return, got 0", metrics.mean, {})
    raises('did you mean "periods"', metrics.sharpe, { 1, 2 }, { period = 1 })
    raises('unknown option "mar"', metrics.sharpe, { 1, 2 }, { mar = 1 })
    raises("q must be", metrics.cvar, { 1, 2 }, { q = 0 })
    raises("benchmark is required", metrics.information, { 1, 2 })
    raises("benchmark has 1 returns but needs 2", function()
      metrics.information({ 1, 2 }, { benchmark = { 1 } })
    end)
  end)
end)

describe("kbp.utility", function()
  it("describes a built-in one", function()
    local sortino = kbp.utility("sortino", { mar = 0.001 })
    assert.equal("userdata", type(sortino))
    assert.same(
      { "sortino", { mar = 0.001 } },
      { sortino.name, sortino.options }
    )
    assert.equal(sortino, kbp.utility(sortino))
  end)

  it("scores one array with a Lua function", function()
    local plain = kbp.utility(function(returns, positions)
      return returns[2] + positions[2][1]
    end, { positions = true })
    assert.equal(0.75, plain:score({ 0, 0.25 }, { { 1, 2 }, { 0.5, 3 } }))
    raises("a row for each of the 2", plain.score, plain, { 1, 2 }, { { 1 } })
    local batch = kbp.utility(function(r)
      return r:final_wealth()
    end, { batch = true })
    near(1.1 * 0.5, batch:score { 0.1, -0.5 }, 1e-15)
  end)

  it("names what is wrong", function()
    raises('did you mean "sharpe"', kbp.utility, "sharp")
    raises("must be a name, a function or", kbp.utility, 3)
    raises('did you mean "batch"', kbp.utility, print, { bach = true })
    raises("takes no options", kbp.utility, kbp.utility "mean", {})
  end)
end)
