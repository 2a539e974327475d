local experiments = require "spec.support.experiments"
local kbp = require "kbp"
local labels = require "kbp.experiment.labels"
local support = require "spec.support"

local prices = experiments.prices()

local function settings_with(options)
  local base = { prices = prices, k = 50, features = { 2 }, weighted = false }
  return kbp.experiment(experiments.with(base, options)).settings
end

local function labels_with(options)
  return labels.best_paths(settings_with(options), {}, function() end)
end

-- The best path from row `first`, searched on prices that start at 1.
local function best_path(first)
  local window = experiments.alter(
    prices:slice(first, first + 30),
    function(p, _, i)
      return p / prices.values:get(first, i)
    end
  )
  local problem = kbp.portfolio { prices = window, cost = 0.005 }
  return problem:search({ k = 50, utility = "sharpe" }).positions
end

-- The first row of the window in which the step from `row` is most central.
local function most_central(row)
  local nearest, least = nil, math.huge
  for first = 1, 400, 8 do
    local distance = math.abs(row - (first + 14.5))
    if distance < least then
      nearest, least = first, distance
    end
  end
  return nearest
end

describe("the labels of the best paths", function()
  it("come from the window in which the step is most central", function()
    for _, lag in ipairs { 0, 2 } do
      local found = labels_with { lag = lag }
      assert.equal(8 - lag, found[1].row)
      for i, label in ipairs(found) do
        local first = most_central(label.row + lag)
        local path, step = best_path(first), label.row + lag - first + 1
        assert.equal(found[1].row + i - 1, label.row)
        assert.equal(first + 30, label.known)
        assert.same(path[step], label.target)
        assert.same(path[step - 1], label.holdings)
      end
    end
  end)

  it("can be trades", function()
    local positions, trades = labels_with {}, labels_with { target = "trade" }
    for i, label in ipairs(trades) do
      for asset, trade in ipairs(label.target) do
        assert.equal(positions[i].target[asset], label.holdings[asset] + trade)
      end
    end
  end)

  it("are weighted by the move that they catch", function()
    local plain, weighted = labels_with {}, labels_with { weighted = true }
    local function move(row)
      return prices.values:get(row + 1, 1) / prices.values:get(row, 1) - 1
    end
    for i, label in ipairs(plain) do
      local usual, lots = 0, label.target[1]
      for row = label.known - 30, label.known - 1 do
        usual = usual + math.abs(move(row)) / 30
      end
      local caught = math.max(0, lots * move(label.row + 1))
      support.near(lots * caught / usual, weighted[i].target[1], 1e-12)
    end
  end)

  it("leave out trimmed steps that no other window covers", function()
    local rows = {}
    for i, label in ipairs(labels_with { window = 6, stride = 6, trim = 2 }) do
      rows[i] = label.row
    end
    assert.same({ 3, 8, 9, 14, 15 }, { table.unpack(rows, 1, 5) })
  end)

  it("are shared through a cache by runs that search alike", function()
    local cache, calls = {}, 0
    local function utility(returns)
      calls = calls + 1
      return returns[1]
    end
    local base = { prices = prices, utility = utility, speed = 0.5 }
    local function searches(options)
      calls = 0
      local all = experiments.with(base, options)
      local result = experiments.run(all, { cache = cache })
      local searched = calls > 0
      assert.same(
        experiments.run(all).strategies.kbp.returns,
        result.strategies.kbp.returns
      )
      return searched
    end
    base.strategies = "kbp"
    assert.is_true(searches {})
    assert.is_false(searches { cost = 0.01, target = "trade", lag = 2 })
    for name, value in pairs {
      k = 5,
      window = 28,
      label_cost = { 0.005, 0.005, 0.001 },
      max_position = 2,
      max_trade = 2,
      compound = true,
      prices = experiments.prices(2),
    } do
      assert.is_true(searches { [name] = value }, name)
    end
  end)
end)

describe("the benchmarks' labels", function()
  it("are the sign of the 22-row return that ends 10 rows ahead", function()
    local found = labels.signs(settings_with {})
    assert.same({ 13, 180 }, { found[1].row, found[#found].row })
    for _, label in ipairs(found) do
      local later = prices.values:get(label.row + 10, 2)
      local rose = later > prices.values:get(label.row - 12, 2)
      assert.equal(rose and 1 or -1, label.target[2])
      assert.is_true(label.known >= label.row + 10)
    end
  end)
end)

describe("a model", function()
  it("is fitted on standardised inputs, with holdings if asked", function()
    local spy = experiments.spy()
    experiments.run { model = spy, holdings = true, weighted = false }
    local x, y = spy.calls[#spy.calls].x, spy.calls[#spy.calls].y
    assert.same({ 12, 3, x.rows }, { x.cols, y.cols, y.rows })
    for column = 1, x.cols do
      local sum, squares = 0, 0
      for _, value in ipairs(x:column(column)) do
        sum, squares = sum + value, squares + value ^ 2
      end
      support.near({ 0, 1 }, { sum / x.rows, squares / x.rows }, 1e-12)
    end
  end)

  it("sees each asset's own features, and those common to all", function()
    local function shapes(structure)
      local found = {}
      local function make(inputs)
        local spy = experiments.spy()
        found[#found + 1] = { inputs = inputs, calls = spy.calls }
        return spy
      end
      local function own()
        return { 1, 2, 3 }
      end
      local function common(history)
        return #history.dates
      end
      experiments.run {
        model = make,
        structure = structure,
        features = { 5, own, common },
        strategies = "kbp",
      }
      local last = found[#found]
      return { last.inputs, last.calls[1].y.cols, last.calls[1].y.rows }
    end
    local rows = shapes("joint")[3]
    assert.same({ 7, 3, rows }, shapes "joint")
    assert.same({ 3, 1, rows }, shapes "separate")
    assert.same({ 3, 1, 3 * rows }, shapes "shared")
  end)
end)
