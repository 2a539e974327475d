local kbp = require "kbp"
local measures = require("spec.support.measures").of
local problems = require "spec.support.problems"
local support = require "spec.support"

local function portfolio(compound)
  local prices = problems.window(9, 13, 2)
  return kbp.portfolio { prices = prices, cost = 0.005, compound = compound }
end

local function fold(values, step, first, last)
  local result = 0
  for t = first or 1, last or #values do
    result = step(result, values[t], t)
  end
  return result
end

local function add(a, b)
  return a + b
end

-- Each case is a batch utility, and the same in plain Lua.
local CASES = {
  moments = {
    function(r)
      return r:mean() / r:std() + r:sum() * 2 - 1 / (1 + r:downside(0.001))
    end,
    function(r)
      local downside = measures.downside_deviation(r, { mar = 0.001 })
      return measures.sharpe(r, {}) + fold(r, add) * 2 - 1 / (1 + downside)
    end,
  },
  wealth = {
    function(r)
      return r:final_wealth() - r:max_drawdown() + (r * 3):ulcer()
    end,
    function(r, o)
      local tripled = {}
      for t, x in ipairs(r) do
        tripled[t] = 3 * x
      end
      o.periods = #r
      local wealth = 1 + measures.annual_return(r, o)
      return wealth - measures.max_drawdown(r, o) + measures.ulcer(tripled, o)
    end,
  },
  extremes = {
    function(r)
      return r:max() - 2 * r:min() + r:tail_mean(0.3) - 3 * r:cvar(0.5)
    end,
    function(r)
      local spread = math.max(table.unpack(r)) - 2 * math.min(table.unpack(r))
      local tails = measures.cvar(r, { q = 0.3 })
        + 3 * measures.cvar(r, { q = 0.5 })
      return spread - tails
    end,
  },
  math = {
    function(r)
      local x = r[2]:abs():sqrt() + (-r:at(#r)):exp() + (1 + r):log():sum()
      return x ^ 1.5 + r[1] ^ 2 + r[3]:max(r[4]) + r[5]:min(0)
    end,
    function(r)
      local x = math.abs(r[2]) ^ 0.5
        + math.exp(-r[#r])
        + fold(r, function(s, v)
          return s + math.log(1 + v)
        end)
      return x ^ 1.5 + r[1] ^ 2 + math.max(r[3], r[4]) + math.min(r[5], 0)
    end,
  },
  choices = {
    function(r)
      local counts = r:gt(0) + 2 * r:ge(0) + 4 * r:le(0)
      return counts:sum() + r:lt(r:mean()):where(r - r[1], 0.5):sum()
    end,
    function(r)
      return fold(r, function(sum, x)
        local count = x > 0 and 3 or x == 0 and 6 or 4
        return sum + count + (x < measures.mean(r) and x - r[1] or 0.5)
      end)
    end,
  },
  steps = {
    function(r)
      return r:slice(3, 7):sum() + r:slice(9):sum() + r:diff():abs():sum()
    end,
    function(r)
      return fold(r, add, 3, 7)
        + fold(r, add, 9)
        + fold(r, function(sum, x, t)
          return sum + math.abs(x - r[t - 1])
        end, 2)
    end,
  },
}

local function search(problem, fn, k, positions)
  local utility = kbp.utility(fn, { batch = true, positions = positions })
  return problem:search { k = k, keep = math.min(k, 1500), utility = utility }
end

describe("a batch utility", function()
  for name, case in pairs(CASES) do
    it("agrees with plain Lua on " .. name, function()
      for _, compound in ipairs { false, true } do
        local _, info = search(portfolio(compound), case[1], 1300)
        assert.equal(1300, #info.kept)
        for _, path in ipairs(info.kept) do
          local expected = case[2](path.returns, { compound = compound })
          support.near(expected, path.utility, 1e-12)
        end
      end
    end)
  end

  it("gets a series of positions for each asset", function()
    local _, info = search(portfolio(), function(r, positions)
      return (positions[2] * r):sum() + #positions * positions[1][5]
    end, 1300, true)
    for _, path in ipairs(info.kept) do
      local weighted = fold(path.returns, function(sum, x, t)
        return sum + x * path.positions[t][2]
      end)
      support.near(weighted + 2 * path.positions[5][1], path.utility, 1e-14)
    end
  end)

  it("makes no garbage per block", function()
    local sizes = {}
    collectgarbage "stop"
    finally(function()
      collectgarbage "restart"
    end)
    search(portfolio(), function(r)
      local score = (r * r):mean() / r:downside()
      sizes[1], sizes[2] =
        sizes[1] or collectgarbage "count", collectgarbage "count"
      return score
    end, 1e5)
    assert.is_true(sizes[2] - sizes[1] < 1)
  end)

  it("is told what it did wrong", function()
    local kept
    for words, fn in pairs {
      ["returned a series of 12 steps"] = function(r)
        kept = r
        return r * 2
      end,
      ["one number per path, as r:mean() does, but returned 1"] = function()
        return 1
      end,
      ["already one number per path"] = function(r)
        return r:mean():mean()
      end,
      ["series of 12 and 11 steps"] = function(r)
        return r + r:diff()
      end,
      ["not with a table"] = function(r)
        return r + {}
      end,
      ["use x:lt(y)"] = function(r)
        return r:mean() > 0
      end,
      ["from 1 to 12, got 13"] = function(r)
        return r[13]
      end,
      ["std needs at least 2 steps"] = function(r)
        return r:slice(12):std()
      end,
      ["q must be"] = function(r)
        return r:cvar(2)
      end,
      ["different searches"] = function(r)
        return search(portfolio(), function(inner)
          return inner + r
        end, 1)
      end,
    } do
      support.raises(words, search, portfolio(), fn, 10)
    end
    support.raises("only inside the call", kept.mean, kept)
  end)
end)
