local kbp = require "kbp"
local support = require "spec.support"

local raises = support.raises

-- Episodes of three steps, where the second step of the 70th goes wrong.
local function failing(fault, actions)
  local episode = 0
  return {
    actions = actions or 2,
    reset = function()
      episode = episode + 1
      return { 1 }
    end,
    step = function(state, _, rng)
      if episode == 70 and state[1] == 2 then
        return fault()
      end
      return { state[1] + 1 }, rng:normal(), state[1] == 3
    end,
  }
end

local function returning(...)
  local values = table.pack(...)
  return function()
    return table.unpack(values, 1, values.n)
  end
end

for _, name in ipairs { "train", "evaluate", "gradient" } do
  describe("kbp.cvar." .. name, function()
    local job = kbp.cvar[name]

    it("names the episode and the step that went wrong", function()
      for words, fault in pairs {
        ["the cost must be a finite number, got NaN"] = returning({ 3 }, 0 / 0),
        ["the cost must be a finite number, got string"] = returning(
          { 3 },
          "1"
        ),
        ["the cost must be a finite number, got a number past"] = returning(
          { 3 },
          1e200
        ),
        ["the expected cost must be a finite number, got an inf"] = returning(
          { 3 },
          1,
          false,
          math.huge
        ),
        ["the state has length 2, where it must keep length 1"] = returning(
          { 3, 3 },
          1
        ),
        ["the state must be an array of numbers, got nil"] = returning(nil, 1),
        ["entry 1 of the state must be a finite number"] = returning(
          { 0 / 0 },
          1
        ),
        ["done must be true or false, got number"] = returning({ 3 }, 1, 0),
        ["step raised: no market"] = function()
          error("no market", 0)
        end,
      } do
        local place = ("kbp.cvar.%s: episode 70, step 2: "):format(name)
        raises(place .. words, job, { env = failing(fault) })
      end
    end)

    it("stops an episode that never ends", function()
      local words = "episode 70, step 10000: the episode has not ended"
      raises(words, job, { env = failing(returning({ 2 }, 1)) })
    end)

    it("refuses q outside (0, 1]", function()
      for _, q in ipairs { 0, -0.1, 1.01, 0 / 0, "0.1" } do
        raises("q must be", job, { env = kbp.envs.spread(), q = q })
      end
    end)

    it("passes on an error that is not a string", function()
      local thrown = {}
      local function throw()
        error(thrown)
      end
      for _, options in ipairs {
        { env = failing(throw) },
        { env = { actions = 2, reset = throw, step = throw } },
        { env = kbp.envs.blackjack(), progress = throw },
        { env = kbp.envs.blackjack(), policy = { features = throw } },
      } do
        assert.equal(thrown, select(2, pcall(job, options)))
      end
    end)
  end)
end

describe("an environment is refused", function()
  local function refused(words, changes)
    local env = failing(returning({ 3 }, 1))
    for name, value in pairs(changes) do
      env[name] = value
    end
    raises(words, kbp.cvar.train, { env = env })
  end

  it("with actions of another form", function()
    refused("env.actions must be", { actions = 0 })
    refused("env.actions must be", { actions = 65 })
    refused("one length", { actions = { low = { 0, 0 }, high = 1 } })
    refused("above its low", { actions = { low = 1, high = 1 } })
  end)

  it("if it cannot start", function()
    refused("env.step must be a function", { step = 1 })
    refused("episode 1: reset raised", { reset = string.rep })
    refused("the state must be an array", { reset = returning(1) })
    refused(
      "past the limit of 256",
      { reset = returning { ("x"):rep(257):byte(1, -1) } }
    )
  end)
end)

describe("an action is refused", function()
  local function follow(words, action, actions)
    raises("episode 1, step 1: " .. words, kbp.cvar.evaluate, {
      env = failing(error, actions),
      policy = returning(action),
    })
  end

  it("out of range", function()
    follow("action 3 is out of the range 1 to 2", 3)
    follow("the action must be a whole number", 1.5)
    follow("control 1 of the action is out of range", 2, { low = 0, high = 1 })
    follow("control 2 of", { 0, 2 }, { low = { 0, 0 }, high = { 1, 1 } })
    local env = kbp.envs.blackjack()
    raises("action 0 is out of the range", env.step, { 0 }, 0, kbp.cvar.rng())
  end)
end)

describe("an estimator refuses", function()
  local function step(changes)
    local made = {
      state = { 1 },
      cost = 1,
      action = 1,
      probabilities = { 0.5, 0.5 },
      scores = { { 1 }, { -1 } },
    }
    for name, value in pairs(changes or {}) do
      made[name] = value
    end
    return made
  end

  it("a bad name, q or critic", function()
    local new = kbp.cvar.estimator
    raises("the name must be one of", new, "plain")
    raises("q must be", new, "dr", { q = 0 })
    raises(
      "pcvar needs critic.tail",
      new,
      "pcvar",
      { critic = { value = print } }
    )
    raises(
      "dr needs critic.value",
      kbp.cvar.train,
      { env = kbp.envs.spread(), critic = { tail = print } }
    )
    raises("the critic has no function", new, "dr", { critic = {} })
    raises(
      "ncvar has no critic",
      kbp.cvar.train,
      { env = kbp.envs.spread(), estimator = "ncvar", critic = print }
    )
  end)

  it("a bad episode, and learns nothing from it", function()
    local estimator = kbp.cvar.estimator()
    for words, changes in pairs {
      ["the cost must be a finite number, got NaN"] = { cost = 0 / 0 },
      ["the expected cost must be"] = { expected_cost = "1" },
      ["the state has length 2"] = { state = { 1, 2 } },
      ["action 3 is out of the range 1 to 2"] = { action = 3 },
      ["probabilities must be at least 0, and sum to 1"] = {
        probabilities = { 0.5, 0.6 },
      },
    } do
      local episodes = { { step() }, { step(), step(), step(changes) } }
      raises(
        "episode 2, step 3: " .. words,
        estimator.gradient,
        estimator,
        episodes
      )
      raises(
        "episode 2, step 3: " .. words,
        estimator.update,
        estimator,
        episodes
      )
    end
    local uneven = { { step(), step { scores = { { 1, 2 }, { 1, 2 } } } } }
    raises(
      "step 2: the score has length 2",
      estimator.gradient,
      estimator,
      uneven
    )
    raises("an array of at least one", estimator.update, estimator, {})
    raises(
      "episode 1: it must be an array of steps",
      estimator.update,
      estimator,
      { step() }
    )
    raises("a step must be a table", estimator.update, estimator, { { 1 } })
    assert.is_nil(estimator.eta)
  end)

  it("a critic that fails or calls it back", function()
    local estimator
    for words, critic in pairs {
      ["step 1: critic.value must be a finite number, got nil"] = returning(),
      ["inside its own critic"] = function()
        estimator:close()
      end,
    } do
      estimator = kbp.cvar.estimator("dr", { critic = critic })
      raises(words, estimator.gradient, estimator, { { step() } })
    end
  end)

  it("use after it is closed", function()
    local estimator = kbp.cvar.estimator()
    estimator:update { { step() } }
    estimator:close()
    estimator:close()
    raises("closed", estimator.update, estimator, { { step() } })
  end)
end)
