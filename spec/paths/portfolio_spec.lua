local kbp = require "kbp"
local problems = require "spec.support.problems"
local support = require "spec.support"

local near, raises = support.near, support.raises

local function totals(problem)
  local all = {}
  for path in problem:paths() do
    all[path.rank] = path.total
  end
  return all
end

local function assert_enumerates(options)
  local expected, unseen = problems.brute_force(options), {}
  for _, path in ipairs(expected) do
    unseen[problems.key(path.positions)] = path
  end
  for path in kbp.portfolio(options):paths() do
    local key = problems.key(path.positions)
    near(expected[path.rank].total, path.total, 1e-12)
    near(unseen[key].total, path.total, 1e-12)
    near(unseen[key].returns, path.returns, 1e-12)
    unseen[key] = nil
  end
  assert.is_nil(next(unseen))
end

describe("a portfolio's paths", function()
  it("come as exhaustive search ranks them", function()
    for seed = 1, 40 do
      assert_enumerates(problems.small_portfolio(seed))
    end
  end)

  it("follow a source utility", function()
    for seed = 41, 50 do
      local options = problems.small_portfolio(seed)
      function options.source(profit)
        return profit - 0.3 * profit ^ 2
      end
      assert_enumerates(options)
      local by_function = totals(kbp.portfolio(options))
      options.source = { variance = 0.3 }
      near(by_function, totals(kbp.portfolio(options)), 1e-12)
    end
  end)

  it("list each tied path once", function()
    local prices = { { 10 }, { 11 }, { 10 } }
    local problem = kbp.portfolio { prices = prices, max_trade = math.huge }
    assert.same({ 2, 1, 1, 0, 0, 0, -1, -1, -2 }, totals(problem))
  end)

  it("take negative prices as they are", function()
    local prices = { { 18.31 }, { -36.98 }, { 8.91 } }
    local long =
      kbp.portfolio { prices = prices, min_position = 1, capital = 1 }
    near({ -55.29, 45.89 }, long:paths()().returns, 1e-13)
  end)

  it("pay for the exit", function()
    local problem = kbp.portfolio {
      prices = { { 0.2166 }, { 0.2183 } },
      min_position = 1,
      lot = 1500,
      cost = 0.004,
    }
    near(-0.0594, problem:paths()().total, 1e-12)
    near(1500 * 0.2166, problem.capital, 1e-15)
  end)

  it("give a day of offsetting ticks a return of exactly 0", function()
    local prices = { { 100.01, 50.07 }, { 100.02, 50.06 } }
    local long = kbp.portfolio { prices = prices, min_position = 1 }
    assert.same({ 0 }, long:paths()().returns)
  end)

  it("are traced on first use, even after the loop", function()
    local problem = kbp.portfolio { prices = problems.window(1, 31, 4) }
    local paths = {}
    for path in problem:paths(1e2) do
      paths[path.rank] = path
    end
    problem = nil -- luacheck: ignore
    collectgarbage()
    local fields = {}
    for name in pairs(paths[100]) do
      fields[#fields + 1] = name
    end
    table.sort(fields)
    assert.same({ "positions", "rank", "returns", "total", "utility" }, fields)
    assert.same({ 100, 30 }, { #paths, #paths[7].positions })
  end)

  it("need only the positions that trades can reach", function()
    local prices = problems.window(2, 5, 2)
    local function best(max_position)
      local options = { prices = prices, max_position = max_position }
      return kbp.portfolio(options):paths()().total
    end
    near(best(2), best(1e6), 1e-12)
  end)

  it("keep a tight gross limit on many assets small", function()
    local prices, widest = problems.window(3, 4, 20), 0
    for path in kbp.portfolio({ prices = prices, max_gross = 1 }):paths(50) do
      for _, row in ipairs(path.positions) do
        widest = math.max(widest, select(2, table.concat(row):gsub("1", "")))
      end
    end
    assert.equal(1, widest)
  end)
end)

describe("kbp.portfolio", function()
  local function refuses(words, options)
    options.prices = options.prices or { { 10, 20 }, { 11, 19 }, { 12, 21 } }
    raises(words, kbp.portfolio, options)
  end

  it("names bad options and prices", function()
    refuses('did you mean "max_position"', { max_positon = 1 })
    refuses("row 2, column 1 is NaN", { prices = { { 1 }, { 0 / 0 } } })
    refuses("row 1, column 1 is inf", { prices = { { math.huge }, { 1 } } })
    refuses("row 2 has 2 values", { prices = { { 1 }, { 1, 2 } } })
    refuses("at least 2 rows, got 1", { prices = { { 1 } } })
    refuses("columns, got 0", { prices = { {}, {} } })
    refuses("cost has 3 values for 2 assets", { cost = { 0, 0, 0 } })
    refuses("cost must be", { cost = -1 })
    refuses("give capital", { prices = { { 0 }, { 1 } } })
    refuses("past the limit", { prices = { { 1 }, { 1e300 } } })
    refuses('did you mean "variance"', { source = { varience = 1 } })
  end)

  it("says when the limits leave no path", function()
    refuses("no path", { min_position = 2 })
    refuses("no path", { min_position = 2, max_position = 3 })
    refuses("no path", { start = 5 })
    refuses("no path", { min_position = 1, max_gross = 1 })
    refuses("no path", { allow = function() end })
  end)

  it("refuses a trellis that is too large", function()
    refuses("too large", { prices = problems.window(1, 31, 30), allow = next })
    refuses("too large", { prices = problems.window(1, 3e3, 8), max_gross = 8 })
    refuses("too large", { max_position = 1e6, max_trade = 1e6 })
  end)

  it("passes on a callback's error, and refuses its rubbish", function()
    local token = {}
    for _, name in ipairs { "allow", "source" } do
      local options = { prices = { { 1 }, { 2 } } }
      options[name] = function()
        error(token)
      end
      assert.equal(token, select(2, pcall(kbp.portfolio, options)))
    end
    refuses("allow must return true or false", { allow = tostring })
    refuses("source must return a finite number", { source = math.log })
  end)
end)
