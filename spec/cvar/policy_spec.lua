local games = require "spec.cvar.games"
local kbp = require "kbp"
local support = require "spec.support"

local near, raises = support.near, support.raises

local function env_of(actions, inputs)
  return {
    actions = actions,
    reset = function()
      return { table.unpack({ 1, 2, 3 }, 1, inputs) }
    end,
    step = function(state)
      return state, 0, true
    end,
  }
end

local function normals(count, size)
  local list = {}
  for i = 1, count do
    list[i] = size * support.normal()
  end
  return list
end

local function linear(theta, output, features)
  local first = (output - 1) * (#features + 1) + 1
  local sum = theta[first]
  for i, feature in ipairs(features) do
    sum = sum + theta[first + i] * feature
  end
  return sum
end

local function softmax(logits)
  local most, sum, chances = math.max(table.unpack(logits)), 0, {}
  for _, logit in ipairs(logits) do
    sum = sum + math.exp(logit - most)
  end
  for a, logit in ipairs(logits) do
    chances[a] = math.exp(logit - most) / sum
  end
  return chances
end

local function squares(state)
  return { state[1], state[1] ^ 2 }
end

describe("a softmax policy", function()
  it("has the probabilities of the plain formula", function()
    math.randomseed(1)
    for trial = 1, 200 do
      local actions, sees_cost = trial % 7 + 1, trial % 2 == 0
      local state, cost = normals(3, 1), support.normal()
      local features = sees_cost and { 4, cost, table.unpack(state) } or state
      local theta = normals(actions * (#features + 1), 10 ^ (trial % 5 - 1))
      local logits = {}
      for a = 1, actions do
        logits[a] = linear(theta, a, features)
      end
      local policy = kbp.cvar.policy {
        env = env_of(actions, 3),
        theta = theta,
        sees_cost = sees_cost,
      }
      near(softmax(logits), policy:probabilities(state, cost, 5), 1e-9)
    end
  end)

  it("acts as often as they say", function()
    local rng = kbp.cvar.rng(1)
    for actions = 2, 4 do
      local theta = { table.unpack({ 0, 1, -1, 0.5 }, 1, actions) }
      local policy = kbp.cvar.policy { env = env_of(actions, 0), theta = theta }
      local shares = { table.unpack({ 0, 0, 0, 0 }, 1, actions) }
      for _ = 1, 5000 do
        local action = policy:act({}, rng)
        shares[action] = shares[action] + 1 / 5000
      end
      near(softmax(theta), shares, 0.025)
    end
  end)

  it("is the stated one in each built-in game", function()
    local blackjack = kbp.cvar.policy { env = kbp.envs.blackjack() }
    near(softmax { 0, (16.5 - 15) / 2 }, blackjack:probabilities { 15 }, 1e-9)
    local spread =
      kbp.cvar.policy { env = kbp.envs.spread(), theta = { 0.3, 0.7 } }
    for held = -1, 1 do
      local logits = {}
      for a = -1, 1 do
        logits[a + 2] = 2
          * (-a * 0.4 - 0.3 * math.abs(a) - 0.7 * math.abs(a - held))
      end
      near(softmax(logits), spread:probabilities { 0.4, held }, 1e-9)
    end
  end)

  it("learns from Lua features, in a built-in game too", function()
    local env = kbp.envs.blackjack()
    local function safe(state)
      return { state[1] < 17 and 1 or 0 }
    end
    local run = kbp.cvar.train {
      env = env,
      policy = { features = safe },
      episodes = 10000,
    }
    assert.is_true(run.policy:probabilities({ 16 })[2] > 0.99)
    assert.is_true(run.policy:probabilities({ 18 })[2] < 0.1)
  end)
end)

describe("a Gaussian policy", function()
  it("starts in the middle of its range", function()
    local policy = kbp.cvar.policy { env = env_of({ low = 2, high = 10 }, 1) }
    near({ 6, 2 }, { policy:distribution { 5 } }, 1e-12)
  end)

  it("draws normals, and clips them", function()
    local env = env_of({ low = { -99, 0 }, high = { 99, 1 } }, 1)
    local theta = { 1, 2, 0, 0, math.log(3), 0 }
    local policy, rng =
      kbp.cvar.policy { env = env, theta = theta }, kbp.cvar.rng()
    near({ { 11, 0 }, { 3, 1 } }, { policy:distribution { 5 } }, 1e-12)
    local moments, clipped, count = { 0, 0, 0, 0 }, 0, 20000
    for _ = 1, count do
      local action = policy:act({ 5 }, rng)
      for power = 1, 4 do
        moments[power] = moments[power] + ((action[1] - 11) / 3) ^ power / count
      end
      assert.is_true(action[2] >= 0 and action[2] <= 1)
      clipped = clipped + (action[2] == 1 and 1 / count or 0)
    end
    near({ 0, 1, 0, 3 }, moments, 0.08)
    assert.near(0.1587, clipped, 0.01)
  end)

  it("learns several controls", function()
    local env = env_of({ low = { 0, -100 }, high = { 1, 100 } }, 0)
    function env.step(state, action)
      return state, (action[1] - 0.2) ^ 2 + (action[2] / 200 - 0.2) ^ 2, true
    end
    local policy = kbp.cvar.train({ env = env, episodes = 5000 }).policy
    near({ 0.2, 40 }, (policy:distribution {}), 0.03)
  end)
end)

describe("a saved policy", function()
  it("decides as it did", function()
    local folder <close> = support.scratch()
    for _, options in ipairs {
      { env = kbp.envs.blackjack() },
      { env = games.blackjack, policy = { sees_cost = true } },
      { env = games.blackjack, policy = { features = squares } },
      { env = env_of({ low = 0, high = 1 }, 1) },
      { env = env_of({ low = { 0, 1 }, high = { 1, 3 } }, 1) },
    } do
      options.episodes = 200
      local policy = kbp.cvar.train(options).policy
      local needs = { features = policy.features }
      assert(policy:save(folder "policy.kbp"))
      assert.same(policy, assert(kbp.load(folder "policy.kbp", needs)))
      local copy = assert(kbp.loads(policy:dump(), needs))
      assert.same(
        policy:act({ 3 }, kbp.cvar.rng(), 1, 2),
        copy:act({ 3 }, kbp.cvar.rng(), 1, 2)
      )
    end
  end)

  it("asks for its Lua features", function()
    local policy = kbp.cvar.policy { env = games.blackjack, features = squares }
    assert.matches(
      "pass them as { features",
      select(2, kbp.loads(policy:dump()))
    )
  end)

  it("is refused if its parts disagree", function()
    local bytes = require("kbp.saved").dump("policy", {
      actions = 2,
      inputs = 5,
      family = "blackjack",
      sees_cost = false,
      theta = { 1 },
    })
    assert.matches("not a policy for blackjack", select(2, kbp.loads(bytes)))
  end)
end)

describe("a policy refuses", function()
  it("a call that does not suit it", function()
    local discrete = kbp.cvar.policy { env = env_of(2, 1), sees_cost = true }
    local continuous =
      kbp.cvar.policy { env = env_of({ low = 0, high = 1 }, 1) }
    raises("needs the cost so far", discrete.probabilities, discrete, { 1 })
    raises("call policy:probabilities", discrete.distribution, discrete, { 1 })
    raises("call policy:distribution", continuous.probabilities, continuous, {})
    raises("kbp.cvar.rng", continuous.act, continuous, { 1 })
    raises(
      "the state has length 2",
      continuous.distribution,
      continuous,
      { 1, 2 }
    )
  end)

  it("a theta or an environment of another shape", function()
    raises(
      "theta must have 4 numbers",
      kbp.cvar.policy,
      { env = env_of(2, 1), theta = { 1 } }
    )
    raises(
      "the policy is for states of length 1 and a control from 0 to 1",
      kbp.cvar.evaluate,
      {
        env = env_of(2, 1),
        policy = kbp.cvar.policy { env = env_of({ low = 0, high = 1 }, 1) },
      }
    )
  end)
end)

describe("kbp.cvar.rng", function()
  it("repeats for a seed, and keeps to its ranges", function()
    local one, other, seen = kbp.cvar.rng(3), kbp.cvar.rng(3), {}
    for _ = 1, 100 do
      near(2 + 3 * one:uniform(), other:uniform(2, 5), 1e-15)
      near(2 + 3 * one:normal(), other:normal(2, 3), 1e-15)
      seen[one:integer(3)] = other:integer(3)
    end
    assert.same({ 1, 2, 3 }, seen)
  end)
end)
