local kbp = require "kbp"
local measures = require "spec.support.measures"
local problems = require "spec.support.problems"
local support = require "spec.support"

local near, raises = support.near, support.raises
local with_data = support.reference "" and it or pending

local function window_problem(seed, tick, cost)
  local prices = problems.window(seed, 31, 4, tick)
  return kbp.portfolio { prices = prices, cost = cost or 0.005 }
end

-- The totals of the k paths that a search takes, which must be distinct.
local function kept_totals(problem, k)
  local _, info = problem:search { k = k, keep = k, utility = "mean" }
  local totals, seen = {}, {}
  for _, path in ipairs(info.kept) do
    local key = problems.key(path.positions)
    if seen[key] or totals[path.rank] then
      error("a path or a rank came twice: " .. key)
    end
    seen[key], totals[path.rank] = true, path.total
  end
  assert.same({ #totals, totals[#totals] }, { info.count, info.last_total })
  return totals
end

describe("search", function()
  it("takes the k best that exhaustive search finds", function()
    for seed = 1, 60 do
      local options = problems.small_portfolio(seed)
      local all, problem = problems.brute_force(options), kbp.portfolio(options)
      for _, k in ipairs { 1, math.random(#all), #all + seed % 2 * 1000 } do
        local expected = {}
        for rank = 1, math.min(k, #all) do
          expected[rank] = all[rank].total
        end
        near(expected, kept_totals(problem, k), 1e-12)
      end
    end
  end)

  it("takes the k best that REA finds, whatever the ties", function()
    for seed, tick in ipairs { 0.01, 0.25, 1, 1, 5, 100 } do
      local problem = window_problem(seed, tick, seed % 2 * 0.005)
      local expected = {}
      for path in problem:paths(3e4) do
        expected[path.rank] = path.total
      end
      local _, info = problem:search { k = 3e4 }
      assert.same({ 3e4, expected[3e4] }, { info.count, info.last_total })
      local first = table.move(expected, 1, 700, 1, {})
      assert.same(first, kept_totals(problem, 700))
    end
  end)

  it("takes the k best where costs dwarf the moves", function()
    for seed, cost in ipairs { 0.05, 0.1, 1 } do
      local problem, last = window_problem(seed, nil, cost), nil
      for path in problem:paths(5e4) do
        last = path.total
      end
      local _, info = problem:search { k = 5e4 }
      assert.same({ 5e4, last }, { info.count, info.last_total })
    end
  end)

  it("finds the best under every built-in utility", function()
    for seed = 1, 30 do
      local options = problems.small_portfolio(seed)
      local all, problem = problems.brute_force(options), kbp.portfolio(options)
      for _, case in ipairs(measures.cases(#options.prices - 1)) do
        local top = -math.huge
        for _, path in ipairs(all) do
          top = math.max(top, case.utility(path.returns, options.compound))
        end
        local utility = kbp.utility(case[1], case[2])
        local best = problem:search { k = 1e9, utility = utility }
        near(top, best.utility, 1e-9, case[1])
        near(top, case.utility(best.returns, options.compound), 1e-9, case[1])
      end
    end
  end)

  it("finds tails of every length", function()
    local problem = kbp.portfolio { prices = problems.window(1, 121, 2) }
    for _, q in ipairs { 0.005, 0.0125, 0.025, 0.03, 0.2, 0.7, 1 } do
      local utility = kbp.utility("cvar", { q = q })
      local _, info = problem:search { k = 20, keep = 20, utility = utility }
      for _, path in ipairs(info.kept) do
        near(-measures.of.cvar(path.returns, { q = q }), path.utility, 1e-14)
      end
    end
  end)

  it("passes over no path whose tail is among the best", function()
    for seed, q in ipairs { 0.05, 0.13, 0.5, 0.9, 0.25, 0.7 } do
      local problem = kbp.portfolio {
        prices = problems.window(
          seed,
          seed > 4 and 101 or 31,
          3,
          seed == 3 and 1
        ),
        cost = 0.002,
        compound = seed % 2 == 0,
      }
      local sorted = kbp.utility(function(r)
        return r:tail_mean(q)
      end, { batch = true })
      local function kept(utility)
        local options = { k = 1e4, keep = 5, utility = utility }
        return select(2, problem:search(options)).kept
      end
      assert.same(kept(sorted), kept(kbp.utility("cvar", { q = q })))
    end
  end)

  with_data("meets the published method's answers", function()
    for _, case in ipairs(problems.reference_windows()) do
      local problem = kbp.portfolio {
        prices = case.prices,
        max_position = case[1],
        cost = 0.005,
      }
      local best, info = problem:search { k = case[2] }
      local got = { problem:paths()().total, info.last_total, best.utility }
      near({ case[3], case[4], case[5] }, got, 1e-11)
    end
  end)

  it("gives equal utilities to the higher total", function()
    local problem = window_problem(3, nil, 0)
    local best, info = problem:search { k = 1e4, keep = 3, utility = "sortino" }
    assert.same({ math.huge, 1 }, { best.utility, best.rank })
    assert.is_true(info.kept[2].total >= info.kept[3].total)
  end)

  it("answers alike on any threads and in any steps", function()
    for seed, tick in ipairs { 0.01, 2 } do
      local problem = window_problem(seed, tick, 0)
      local function options(threads)
        return { k = 3e5, keep = 5, threads = threads }
      end
      local expected = { problem:search(options(1)) }
      assert.same(expected, { problem:search(options(3)) })
      local searcher <close> = problem:searcher(options(2))
      local before = 0
      repeat
        local done, scored = searcher:step(5000)
        assert.is_true(scored - before < 5008)
        before = scored
      until done
      assert.same(expected, { searcher:result() })
    end
  end)

  it("counts alike on any threads", function()
    for seed, tick in ipairs { false, 0.01, 0.25, 1, 3 } do
      local problem = window_problem(seed, tick, seed % 2 * 0.004)
      local function run(threads)
        return { problem:search { k = 12e5 + seed, threads = threads } }
      end
      assert.same(run(1), run(3))
    end
  end)

  it("scores a ruined account minus infinity", function()
    local problem = kbp.portfolio {
      prices = { { 200 }, { 50 }, { 0 } },
      min_position = 1,
      capital = 100,
      compound = true,
    }
    local batch = kbp.utility(function(r)
      return -r:mean()
    end, { batch = true })
    for _, utility in ipairs { "mean", "max_drawdown", "cvar", error, batch } do
      local best = problem:search { utility = utility }
      assert.same({ -math.huge, { -1.5, 0 } }, { best.utility, best.returns })
    end
  end)

  it("reports progress, and stops when that raises", function()
    local problem, reports = window_problem(1), {}
    problem:search {
      k = 1000,
      progress = function(scored, count)
        reports = { scored, count }
      end,
    }
    assert.same({ 1000, 1000 }, reports)
    raises("enough", problem.search, problem, {
      k = 1e12,
      threads = 1,
      progress = function()
        error "enough"
      end,
    })
  end)

  it("names what is wrong", function()
    local problem = window_problem(1)
    raises("k must be", problem.search, problem, { k = 0 })
    raises("k must be", problem.search, problem, { k = 1e16 })
    raises("keep must be", problem.search, problem, { k = 1e9, keep = 1e9 })
    raises('did you mean "utility"', problem.search, problem, { utilty = 1 })
    raises("with a colon", problem.search, { k = 1 })
    local short = kbp.portfolio { prices = { { 1 }, { 2 } } }
    raises("sharpe needs at least 2", short.search, short)
    local searcher = problem:searcher()
    searcher:close()
    raises("the search is closed", searcher.step, searcher)
  end)
end)

describe("a plain Lua utility", function()
  local problem = window_problem(5)

  it("is called once for each path, and finds what a built-in does", function()
    local calls = 0
    local function sharpe(returns)
      calls = calls + 1
      return measures.of.sharpe(returns, {})
    end
    local best = problem:search { k = 2001, utility = sharpe }
    local expected = problem:search { k = 2001 }
    assert.same({ 2001, expected.rank }, { calls, best.rank })
    near(expected.utility, best.utility, 1e-12)
  end)

  it("sees each path's own positions", function()
    local function weigh(returns, positions)
      local score = returns[1]
      for t, row in ipairs(positions) do
        score = score
          + math.sin(t) * (row[1] + 2 * row[2] - row[3] / 3 + row[4])
      end
      return score
    end
    local utility = kbp.utility(weigh, { positions = true })
    local _, info = problem:search { k = 500, keep = 500, utility = utility }
    for _, path in ipairs(info.kept) do
      assert.equal(weigh(path.returns, path.positions), path.utility)
    end
  end)

  it("ranks NaN last, and counts it", function()
    local calls = 0
    local function mostly_nan()
      calls = calls + 1
      return calls == 50 and -math.huge or 0 / 0
    end
    local best, info = problem:search { k = 100, utility = mostly_nan }
    assert.same({ -math.huge, 99 }, { best.utility, info.undefined })
    raises("NaN for every path", function()
      problem:search { k = 10, utility = mostly_nan }
    end)
  end)

  it("may fail, and the problem stays usable", function()
    local expected, token = problem:search { k = 100 }, {}
    local function run(utility)
      return select(2, pcall(problem.search, problem, { utility = utility }))
    end
    assert.equal(
      token,
      run(function()
        error(token)
      end)
    )
    assert.matches("must return a number, but returned a string", run(tostring))
    assert.matches("but returned nil", run(function() end))
    assert.matches("yield", coroutine.wrap(run)(coroutine.yield))
    assert.same(expected, (problem:search { k = 100 }))
  end)

  it("may search again, but not advance or close its own search", function()
    local inner = problem:search({ k = 10 }).utility
    local function nested()
      return problem:search({ k = 10 }).utility
    end
    assert.equal(inner, problem:search({ k = 3, utility = nested }).utility)
    for _, method in ipairs { "step", "close" } do
      local searcher
      searcher = problem:searcher {
        k = 10,
        utility = function()
          searcher[method](searcher)
        end,
      }
      raises("from inside its own utility", searcher.result, searcher)
    end
  end)
end)
