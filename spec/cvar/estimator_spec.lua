local kbp = require "kbp"
local support = require "spec.support"
local two_step = require "spec.cvar.two_step"

local near, raises = support.near, support.raises

local TRUE_GRADIENT = { 0.11, 0.11 }

local function estimator_with(name, critic, shift)
  local eta = two_step.var + 2 * (shift or 0)
  return kbp.cvar.estimator(
    name,
    { q = two_step.q, eta = eta, critic = critic }
  )
end

local function moments(estimator, episodes)
  return two_step.moments(episodes or two_step.episodes(), function(episode)
    return estimator:gradient { episode }
  end)
end

local function without(field, episodes)
  for _, episode in ipairs(episodes) do
    episode[1][field], episode[2][field] = nil, nil
  end
  return episodes
end

-- The episodes, each as often as its chance says.
local function population()
  local batch = {}
  for _, episode in ipairs(two_step.episodes()) do
    for _ = 1, math.floor(100 * episode.chance + 0.5) do
      batch[#batch + 1] = episode
    end
  end
  return batch
end

describe("on the two-step problem", function()
  -- The mean and variance with exact critics, and the mean with wrong ones.
  for _, row in ipairs {
    { "ncvar", TRUE_GRADIENT, 0.7658, TRUE_GRADIENT },
    { "pcvar_plain", { -0.05, 0.05 }, 1.7050, { -0.125, 0.05 } },
    { "pcvar", TRUE_GRADIENT, 1.2682, { -0.125, 0.11 } },
    { "dr", TRUE_GRADIENT, 0.4572, TRUE_GRADIENT, lacks = "expected_cost" },
    { "dr", TRUE_GRADIENT, 0.069232, TRUE_GRADIENT },
  } do
    local name, lacks = row[1], row.lacks or "nothing"
    it(("%s, lacking %s, has its exact moments"):format(name, lacks), function()
      local episodes = without(lacks, two_step.episodes())
      local exact = estimator_with(name, two_step.exact_critic())
      local mean, variance = moments(exact, episodes)
      near(row[2], mean, 1e-12)
      near(row[3], variance, 5e-5)
      local wrong = estimator_with(name, two_step.wrong_critic())
      near(row[4], (moments(wrong, episodes)), 1e-12)
    end)
  end

  it("dr with a value alone is a baseline", function()
    local episodes = two_step.episodes()
    for _, episode in ipairs(episodes) do
      for _, step in ipairs(episode) do
        step.score, step.scores = step.scores[step.action], nil
      end
    end
    local estimator = estimator_with("dr", two_step.exact_critic().value)
    local mean, variance = moments(estimator, episodes)
    near(TRUE_GRADIENT, mean, 1e-12)
    near(0.4727, variance, 5e-5)
  end)

  it("a shift of the costs moves the mean of pcvar_plain alone", function()
    for _, name in ipairs { "ncvar", "pcvar_plain", "pcvar", "dr" } do
      local estimator = estimator_with(name, two_step.exact_critic(-3), -3)
      local expected = name == "pcvar_plain" and { 0.43, 0.29 } or TRUE_GRADIENT
      near(expected, (moments(estimator, two_step.episodes(-3))), 1e-12)
    end
  end)

  it("gcvar takes the value at risk of its batch", function()
    local estimator = kbp.cvar.estimator("gcvar", { q = two_step.q, eta = 99 })
    near(TRUE_GRADIENT, estimator:gradient(population()), 1e-12)
  end)

  it("mean, and any estimator at q = 1, gives the mean's gradient", function()
    local slope = (0.8 - 1) / 4
    for name, q in pairs { mean = 0.1, ncvar = 1, pcvar = 1, dr = 1 } do
      local estimator = kbp.cvar.estimator(name, { q = q })
      estimator:update(population())
      near({ slope, slope }, estimator:gradient(population()), 1e-12)
    end
  end)

  it("learned critics come near the exact ones", function()
    for name, variance in pairs { pcvar = 1.2682, dr = 0.069232 } do
      local estimator =
        kbp.cvar.estimator(name, { q = two_step.q, eta = 2, eta_rate = 0 })
      for _ = 1, 200 do
        estimator:update(population())
      end
      local mean, learned = moments(estimator)
      near(TRUE_GRADIENT, mean, name == "dr" and 1e-12 or 0.01)
      assert.is_true(learned < 1.05 * variance)
    end
  end)
end)

describe("estimator:reweight", function()
  local function reinforce(estimator, options)
    return two_step.moments(two_step.episodes(), function(episode)
      local costs = estimator:reweight(episode, options)
      return {
        episode[1].scores[episode[1].action][1] * (costs[1] + costs[2]),
        episode[2].scores[episode[2].action][2] * costs[2],
      }
    end)
  end

  it("is unbiased under any predictor", function()
    for _, name in ipairs { "pcvar", "pcvar_plain", "dr", "ncvar" } do
      local learner = estimator_with(name)
      near(TRUE_GRADIENT, (reinforce(learner)), 1e-12)
      local wrong = estimator_with(name, two_step.wrong_critic())
      near(TRUE_GRADIENT, (reinforce(wrong)), 1e-12)
    end
  end)

  it("gives pcvar_plain's biased gradient if pathwise", function()
    local estimator = estimator_with("pcvar", two_step.exact_critic().tail)
    near({ -0.05, 0.05 }, (reinforce(estimator, { pathwise = true })), 1e-12)
  end)

  it("needs only the costs", function()
    local estimator = kbp.cvar.estimator("pcvar", { q = 0.25, eta = 2 })
    local costs = estimator:reweight { { cost = 1 }, { cost = 4 } }
    near({ 0.25 * (-1 + 2), 3 + 0.25 }, costs, 1e-12)
  end)

  it("refuses other options", function()
    local estimator, episode = estimator_with "pcvar", { { cost = 1 } }
    raises("pathwise", estimator.reweight, estimator, episode, { path = true })
  end)
end)

describe("estimator:update", function()
  it("starts eta at the first batch's value at risk, and tracks it", function()
    local estimator, rng = kbp.cvar.estimator "ncvar", kbp.cvar.rng(1)
    assert.same({ "ncvar" }, { estimator.name, estimator.eta })
    for round = 1, 600 do
      local batch, centre = {}, round > 100 and 1000 or 0
      for i = 1, 16 do
        batch[i] = { { cost = rng:normal(centre, 10) } }
      end
      estimator:update(batch)
    end
    assert.near(1012.8, estimator.eta, 3)
    assert.is_false(estimator.flat)
  end)

  it("finds a tail that gives no gradient", function()
    local estimator = kbp.cvar.estimator("dr", { q = 0.005 })
    estimator:update(population())
    estimator:update(population())
    assert.is_true(estimator.flat)
  end)
end)
