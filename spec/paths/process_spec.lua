local kbp = require "kbp"
local measures = require("spec.support.measures").of
local support = require "spec.support"

local near, raises = support.near, support.raises

-- A process given by seeded tables, with dead ends, ties and parallel actions.
local function random_process(seed)
  math.randomseed(seed)
  local horizon, moves = math.random(2, 6), {}
  for t = 1, horizon do
    moves[t] = {}
    for _, state in ipairs { 0, 1, "a", "b" } do
      moves[t][state] = {}
      for i = 1, math.random(state == 0 and 1 or 0, 4) do
        local to = i == 1 and 0 or ({ 0, 1, "a", "b" })[math.random(4)]
        local reward = seed % 2 == 0 and math.random(-1, 2) or support.normal()
        moves[t][state][i] = { name = i, to = to, reward = reward }
      end
    end
  end
  return {
    horizon = horizon,
    start = 0,
    actions = function(t, state)
      return moves[t][state]
    end,
    step = function(_, _, move)
      return move.to, move.reward
    end,
    final = seed % 3 == 0 and function(state)
      return state ~= "a"
    end or nil,
  }
end

local function brute_force(o)
  local totals, sharpest, rewards = {}, -math.huge, {}
  local function extend(t, state, total)
    if t <= o.horizon then
      for _, move in ipairs(o.actions(t, state)) do
        rewards[t] = move.reward
        extend(t + 1, move.to, total + move.reward)
      end
    elseif not o.final or o.final(state) then
      totals[#totals + 1] = total
      sharpest = math.max(sharpest, measures.sharpe(rewards, {}))
    end
  end
  extend(1, o.start, 0)
  table.sort(totals, function(a, b)
    return a > b
  end)
  return totals, sharpest
end

local function counter(changes)
  local options = {
    horizon = 4,
    start = 0,
    actions = function()
      return { -1, 0, 1 }
    end,
    step = function(t, state, action)
      return state + action, action * t
    end,
  }
  for name, value in pairs(changes) do
    options[name] = value
  end
  return kbp.process(options)
end

describe("kbp.process", function()
  it("agrees with exhaustive search, in every engine", function()
    for seed = 1, 60 do
      local options = random_process(seed)
      local totals, sharpest = brute_force(options)
      local problem, got = kbp.process(options), {}
      for path in problem:paths() do
        got[path.rank] = path.total
      end
      near(totals, got, 1e-12)
      local k = math.random(#totals)
      near(totals[k], select(2, problem:search { k = k }).last_total, 1e-12)
      local best = problem:search { k = 1e6 }
      near(sharpest, best.utility, 1e-9)
      near(sharpest, problem:optimize().utility, 1e-9)
      assert.equal(0, best.states[1])
      for t, move in ipairs(best.actions) do
        assert.equal(move, options.actions(t, best.states[t])[move.name])
        assert.same(
          { move.to, move.reward },
          { best.states[t + 1], best.returns[t] }
        )
      end
    end
  end)

  it("hands states and actions to a utility of positions", function()
    local function returns_home(_, states, actions)
      return actions[1] - math.abs(states[5])
    end
    local utility = kbp.utility(returns_home, { positions = true })
    local best = counter({}):search { utility = utility }
    assert.same({ 1, -1, -1, 1 }, best.actions)
    raises("cannot take states", function()
      local batch = kbp.utility(print, { batch = true, positions = true })
      counter({}):search { utility = batch }
    end)
  end)

  it("keeps the richest states under a beam", function()
    local function doubling(_, state, action)
      return state .. action, action
    end
    local problem =
      counter { horizon = 50, start = "", step = doubling, beam = 7 }
    local best, info = problem:search { utility = "mean" }
    assert.same({ 50, 7 }, { best.total, info.count })
  end)

  it("ranks by a source utility", function()
    local best = counter({ source = { variance = 0.4 } }):paths()()
    assert.same({ 1, 1, 0, 0 }, best.actions)
    near(0.6 + 0.4, best.total, 1e-12)
  end)

  it("stops states that never cease to multiply", function()
    raises("too many states: step 12", counter, {
      horizon = 1000,
      step = function(_, state, action)
        return 3 * state + action, 0
      end,
    })
  end)

  it("refuses a penalty that would round the rewards away", function()
    raises("leave a forbidden move out", counter, {
      step = function(_, state, action)
        return state, action == 0 and -1e18 or action / 3
      end,
    })
  end)

  it("names a callback's rubbish, and a lack of paths", function()
    local function returning(...)
      local values = { ... }
      return function()
        return table.unpack(values)
      end
    end
    raises(
      "step 1 in state 0, actions must",
      counter,
      { actions = returning(3) }
    )
    raises("number or string first", counter, { step = returning({}, 1) })
    raises("first, but returned NaN", counter, { step = returning(0 / 0, 1) })
    raises("reward second, but returned nil", counter, { step = returning(1) })
    raises("but returned NaN", counter, { step = returning(1, 0 / 0) })
    raises("past the limit", counter, { step = returning(1, 1e200) })
    raises("final must return true or", counter, { final = returning(0) })
    raises("no path is left at step 1", counter, { actions = returning {} })
    raises("that final accepts", counter, { final = returning(false) })
  end)
end)
