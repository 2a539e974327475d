local games = require "spec.cvar.games"
local kbp = require "kbp"
local problems = require "spec.cvar.problems"
local support = require "spec.support"

local near, train = support.near, kbp.cvar.train

local function one_step(cost)
  return {
    actions = 2,
    reset = function()
      return {}
    end,
    step = function(state, action, rng)
      local paid, expected = cost(action, rng)
      return state, paid, true, expected
    end,
  }
end

describe("kbp.cvar.train", function()
  it("ends within 1% of blackjack's best after 2,000 episodes", function()
    local within = 0
    for seed = 1001, 1100 do
      local run =
        train { env = kbp.envs.blackjack(), episodes = 2000, seed = seed }
      local inside = games.within_one_percent.blackjack(run.policy.theta)
      within = within + (inside and 1 or 0)
    end
    assert.is_true(within > 85)
  end)

  it("finds blackjack's best mean from theta = 12", function()
    local env = kbp.envs.blackjack()
    local run = train { env = env, estimator = "mean", policy = { theta = 12 } }
    assert.near(16.51, run.policy.theta[1], 0.1)
  end)

  it("parks pcvar_plain away from the best", function()
    local env = kbp.envs.blackjack()
    local run = train { env = env, estimator = "pcvar_plain", episodes = 2e5 }
    assert.near(11.9, run.policy.theta[1], 0.6)
  end)

  it("stays within 1% of the spread's best from 12,000 episodes", function()
    local settled = games.episodes_to_settle("spread", 7, { episodes = 20000 })
    assert.is_true(settled[4] <= 12000)
  end)

  it("gives one result for a seed, on any threads", function()
    for _, estimator in ipairs { "dr", "pcvar", "gcvar" } do
      local function history(threads, seed)
        return train({
          env = kbp.envs.spread(),
          estimator = estimator,
          batch = 2000,
          episodes = 6000,
          threads = threads,
          seed = seed,
        }).history
      end
      local alone = history(1, 5)
      assert.same(alone, history(3, 5))
      assert.not_same(alone, history(3, 6))
    end
  end)

  it("records its history, and tells its progress", function()
    local done
    local run = train {
      env = kbp.envs.spread(),
      episodes = 4001,
      records = 4,
      rate = 0,
      progress = function(...)
        done = { ... }
      end,
    }
    local last = run.history[4]
    assert.same({ 4001, 4001 }, done)
    assert.same(
      { 4, 4001, 50 * 4001 },
      { #run.history, last.episodes, last.steps }
    )
    assert.same({ 0, 0 }, last.theta)
    local exact = games.POINTS[3]
    for _, name in ipairs { "mean", "var", "cvar" } do
      assert.near(exact[name], last[name], 0.5)
    end
  end)

  it("goes on from a trained policy, and leaves it alone", function()
    local env = kbp.envs.blackjack()
    local first = train({ env = env, episodes = 200 }).policy
    local before = first.theta[1]
    local second = train({ env = env, policy = first, episodes = 4000 }).policy
    assert.equal(before, first.theta[1])
    assert.is_true(games.within_one_percent.blackjack(second.theta))
  end)

  -- Half of the first episodes stop at once, and that is the whole tail.
  it("gets away from a start whose tail gives no gradient", function()
    local env = kbp.envs.blackjack()
    for seed = 1, 10 do
      local run = train { env = env, policy = { linear = true }, seed = seed }
      local options = { env = env, policy = run.policy, episodes = 5000 }
      assert.is_true(kbp.cvar.evaluate(options).cvar < -10)
    end
  end)

  it("does not settle on a risk before meeting its rare loss", function()
    local env = problems.rare_loss(0.003)
    for seed = 1, 8 do
      local policy = train({ env = env, seed = seed }).policy
      assert.is_true(policy:probabilities({})[1] > 0.8)
    end
  end)

  -- After a loss the episode is in the tail whatever follows, so a fair gamble
  -- may lift it out. After a gain the same gamble can only drop it in.
  it("learns to act on the cost so far, if it may see it", function()
    local env = {
      actions = 2,
      reset = function()
        return { 1 }
      end,
      step = function(state, action, rng)
        if state[1] == 1 then
          return { 2 }, rng:uniform() < 0.3 and 10 or 0, false
        end
        return state, action == 1 and 0 or rng:normal(-1, 3), true
      end,
    }
    local options = { env = env, q = 0.5, policy = { sees_cost = true } }
    local policy = train(options).policy
    assert.is_true(policy:probabilities({ 2 }, 10, 2)[2] > 0.9)
    assert.is_true(policy:probabilities({ 2 }, 0, 2)[2] < 0.1)
  end)

  it("reports a tail that gives no gradient", function()
    local env = one_step(function(action, rng)
      return rng:uniform() < 0.5 and 7 or action
    end)
    assert.matches(
      "no gradient",
      train({ env = env, episodes = 2000 }).warnings[1]
    )
    assert.same({}, train({ env = env, episodes = 2000, q = 0.8 }).warnings)
  end)

  it("reports expected costs that are off centre", function()
    local function warnings(error)
      local env = one_step(function(action, rng)
        return rng:normal(action, 1), action + error
      end)
      return train({ env = env, episodes = 2000 }).warnings
    end
    assert.matches("not centred", warnings(0.3)[1])
    assert.same({}, warnings(0))
  end)
end)

describe("with no tuning, kbp.cvar.train", function()
  for _, problem in ipairs(problems) do
    it("gives up the mean for the tail in " .. problem.name, function()
      local best, neutral = problems.bounds(problem, 2000)
      local function trained(scale, shift, episodes)
        local env = problems.recast(problem.env, scale, shift)
        return train({ env = env, episodes = episodes }).policy
      end
      local cvar = problems.judge(problem, trained(1, 0), 2000).cvar
      assert.is_true(cvar - best < 0.3 * (neutral - best))

      local usual = trained(1, 0, 400).theta
      for _, change in ipairs { { 1e-3, 0 }, { 1e3, 0 }, { 1, 1e3 } } do
        near(usual, trained(change[1], change[2], 400).theta, 1e-4)
      end
    end)
  end
end)

describe("kbp.cvar.evaluate", function()
  local evaluate = kbp.cvar.evaluate

  for _, point in ipairs(games.POINTS) do
    local name = point[1]
    it(
      ("agrees with quadrature on %s at %g"):format(name, point.theta[1]),
      function()
        local policy =
          kbp.cvar.policy { env = kbp.envs[name](), theta = point.theta }
        local in_lua = name == "spread" and 2000 or 10000
        for env, episodes in pairs {
          [kbp.envs[name]()] = 1e5,
          [games[name]] = in_lua,
        } do
          local result =
            evaluate { env = env, policy = policy, episodes = episodes }
          assert.near(point.mean, result.mean, 3.5 * result.mean_error)
          assert.near(point.cvar, result.cvar, 3.5 * result.cvar_error)
          assert.near(point.var, result.var, 20 / math.sqrt(episodes))
        end
      end
    )
  end

  it("measures as sorting does, with ties and a fractional tail", function()
    local env = one_step(function(_, rng)
      return rng:integer(12)
    end)
    for _, q in ipairs { 0.001, 0.1, 0.237, 0.5, 1 } do
      local result = evaluate { env = env, episodes = 101, q = q }
      local costs, left, sum = result.costs:column(1), 101 * q, 0
      table.sort(costs)
      for i = 101, 1, -1 do
        sum, left = sum + math.min(left, 1) * costs[i], math.max(left - 1, 0)
      end
      near(sum / (101 * q), result.cvar, 1e-12)
      assert.equal(costs[math.max(math.ceil(101 * (1 - q)), 1)], result.var)
    end
  end)

  it("has intervals that cover the truth", function()
    local point, covered = games.POINTS[1], { mean = 0, cvar = 0 }
    for seed = 1, 200 do
      local result =
        evaluate { env = kbp.envs.blackjack(), episodes = 5000, seed = seed }
      for name, count in pairs(covered) do
        local low, high = table.unpack(result[name .. "_interval"])
        covered[name] = count
          + (low < point[name] and point[name] < high and 1 or 0)
      end
    end
    assert.near(190, covered.mean, 9)
    assert.near(190, covered.cvar, 9)
  end)

  it("gives the same costs on any threads", function()
    local function costs(threads)
      local options =
        { env = kbp.envs.spread(), episodes = 5001, threads = threads }
      return evaluate(options).costs:column(1)
    end
    near(costs(1), costs(3), 0)
  end)

  it("follows a rule", function()
    local result = evaluate {
      env = kbp.envs.blackjack(),
      episodes = 20000,
      policy = function(state, cost, step)
        assert(cost == -state[1] and step >= 1)
        return state[1] < 17 and 2 or 1
      end,
    }
    assert.near(-17 - 4 / 3, result.mean, 0.03) -- a renewal's mean overshoot
  end)
end)
