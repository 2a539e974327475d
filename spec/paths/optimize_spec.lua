local kbp = require "kbp"
local measures = require "spec.support.measures"
local problems = require "spec.support.problems"
local support = require "spec.support"

local near, raises = support.near, support.raises
local with_data = support.reference "" and it or pending

local function window_problem(seed, assets)
  local prices = problems.window(seed, 31, assets or 4)
  return kbp.portfolio { prices = prices, cost = 0.005 }
end

-- The best utility of all the paths, and the highest total that has it.
local function best_of(paths, utility, compound)
  local top, total = -math.huge, -math.huge
  for _, path in ipairs(paths) do
    local score = utility(path.returns, compound)
    if score > top + 1e-10 then
      top, total = score, path.total
    end
  end
  return top, total
end

describe("optimize", function()
  it("equals exhaustive search, and proves it for the ratios", function()
    local proved = 0
    for seed = 1, 40 do
      local options = problems.small_portfolio(seed)
      local all, problem = problems.brute_force(options), kbp.portfolio(options)
      for _, case in ipairs(measures.cases(#options.prices - 1)) do
        local utility = kbp.utility(case[1], case[2])
        local got = problem:optimize { utility = utility }
        local top, total = best_of(all, case.utility, options.compound)
        near(top, got.utility, 1e-9, case[1])
        near(top, case.utility(got.returns, options.compound), 1e-9, case[1])
        if got.exact then
          near(total, got.total, 1e-12, case[1])
          proved = proved + 1
        end
        assert.is_nil(got.rank)
      end
    end
    assert.is_true(proved > 40)
  end)

  it(
    "equals a search of several million paths, which is all of them",
    function()
      for seed = 1, 6 do
        local prices = problems.window(seed, 9, 2, seed % 2 == 0 and 0.5 or nil)
        local problem = kbp.portfolio { prices = prices, cost = 0.002 }
        for _, utility in ipairs {
          "sharpe",
          kbp.utility("sortino", { mar = 2e-3 }),
        } do
          local all, info = problem:search { k = 1e9, utility = utility }
          local top = problem:optimize { utility = utility }
          assert.is_true(top.exact and info.count < 1e9)
          near({ all.utility, all.total }, { top.utility, top.total }, 1e-11)
        end
      end
    end
  )

  with_data("meets the reference optima", function()
    for _, case in ipairs(problems.reference_windows()) do
      local problem = kbp.portfolio {
        prices = case.prices,
        max_position = case[1],
        cost = 0.005,
      }
      local top = problem:optimize { utility = "sharpe" }
      assert.is_true(top.exact)
      near(case[6], top.utility, 1e-10)
    end
  end)

  it("claims no proof that it lacks", function()
    local problem = window_problem(1)
    for _, utility in ipairs {
      "calmar",
      kbp.utility("sharpe", { risk_free = 1 }),
      kbp.utility("sharpe", { floor = 0.01 }),
    } do
      assert.is_false(
        problem:optimize({ utility = utility, budget = 99 }).exact
      )
    end
    assert.is_false(window_problem(1, 20):optimize({ budget = 99 }).exact)
  end)

  it("keeps to its budget, and repeats itself", function()
    local problem = window_problem(2)
    for _, budget in ipairs { 1, 7, 10, 30, 3000 } do
      local calls = 0
      local function late_gains(returns)
        calls = calls + 1
        return returns[30] + returns[29] - math.abs(returns[1])
      end
      local top = problem:optimize { utility = late_gains, budget = budget }
      assert.is_true(calls <= budget and calls == top.evaluations)
      assert.equal(late_gains(top.returns), top.utility)
      assert.same(
        top,
        problem:optimize { utility = late_gains, budget = budget }
      )
    end
  end)

  it("beats a search of a hundred times its budget", function()
    local calmar = kbp.utility("calmar", { floor = 1e-4 })
    local turnover = kbp.utility(function(r, positions)
      return r:sum() - 0.002 * positions[1]:diff():abs():sum() - r:std()
    end, { batch = true, positions = true })
    for _, utility in ipairs { calmar, turnover } do
      for _, assets in ipairs { 4, 12 } do
        local problem = window_problem(assets, assets)
        local top = problem:optimize { utility = utility, budget = 1e4 }
        local best = problem:search { utility = utility, k = 1e6 }
        assert.is_true(top.utility >= best.utility - 1e-12)
      end
    end
  end)

  it("passes on a failure, and names NaN", function()
    local problem, calls = window_problem(3), 0
    local function fails_late()
      calls = calls + 1
      return calls < 500 and calls or error "tired"
    end
    raises(
      "tired",
      problem.optimize,
      problem,
      { utility = fails_late, budget = 1e3 }
    )
    raises("NaN for every path", problem.optimize, problem, {
      utility = function()
        return 0 / 0
      end,
      budget = 100,
    })
    for _, utility in ipairs { "ulcer", "sharpe" } do
      raises("enough", problem.optimize, problem, {
        utility = utility,
        progress = function()
          error "enough"
        end,
      })
    end
    raises("budget must be", problem.optimize, problem, { budget = 0 })
  end)
end)
