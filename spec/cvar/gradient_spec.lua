local games = require "spec.cvar.games"
local kbp = require "kbp"
local two_step = require "spec.cvar.two_step"

local POINTS = games.POINTS

local function study(point, estimator)
  return games.study(point, estimator, point[1] == "spread" and 3e4 or 2e5)
end

-- The largest distance from the truth, in standard errors.
local function distance(found, slope)
  local most = 0
  for i, exact in ipairs(slope) do
    most = math.max(most, math.abs(found.mean[i] - exact) / found.error[i])
  end
  return most
end

describe("kbp.cvar.gradient", function()
  for _, point in ipairs(POINTS) do
    local place = point[1] .. " at " .. table.concat(point.theta, ", ")
    it("finds the exact gradient of " .. place, function()
      local dr, pcvar = study(point, "dr"), study(point, "pcvar")
      assert.is_true(distance(dr, point.slope) < 3.5)
      assert.is_true(distance(study(point, "ncvar"), point.slope) < 3.5)
      if point[1] == "blackjack" then -- where the predictor is all but exact
        assert.is_true(distance(pcvar, point.slope) < 3.5)
      end
      local share = point[1] == "blackjack" and 1 / 10 or 1 / 3
      assert.is_true(dr.variance < share * pcvar.variance)
    end)
  end

  it("shows the bias of pcvar_plain and of gcvar", function()
    assert.near(0.5648 + 0.253, study(POINTS[1], "pcvar_plain").mean[1], 0.04)
    assert.near(0.5648 - 0.272, study(POINTS[1], "gcvar").mean[1], 0.02)
  end)

  it("is unbiased under a wrong critic, in a built-in game", function()
    local function nonsense(state, excess, step, action)
      return math.sin(state[1] + excess + step + (action or 0))
    end
    local found = kbp.cvar.gradient {
      env = kbp.envs.blackjack(),
      eta = POINTS[1].var,
      eta_rate = 0,
      critic = { value = nonsense, effect = nonsense, hedge = nonsense },
      warmup = 16,
      episodes = 20000,
    }
    assert.is_true(distance(found, POINTS[1].slope) < 3.5)
  end)

  -- The cost is the square of the control, whose mean is m * x + c.
  it("finds the exact gradient of a Gaussian policy", function()
    local c, m, x, deviation = 0.5, 0.25, 2, 0.7
    local found = kbp.cvar.gradient {
      env = {
        actions = { low = -50, high = 50 },
        reset = function()
          return { x }
        end,
        step = function(state, control)
          return state, control ^ 2, true
        end,
      },
      policy = { theta = { c, m, math.log(deviation) } },
      estimator = "mean",
      warmup = 2000,
      episodes = 40000,
    }
    local mean = m * x + c
    local slope = { 2 * mean, 2 * mean * x, 2 * deviation ^ 2 }
    assert.is_true(distance(found, slope) < 3.5)
    assert.is_true(found.error[1] < 0.02)
  end)

  -- The seventh number of the first state tells most of an episode's cost.
  for _, inputs in ipairs { 7, 30 } do
    it(("needs no set-up for a critic of %d inputs"):format(inputs), function()
      local function observe(rng)
        local state = {}
        for i = 1, inputs do
          state[i] = rng:normal()
        end
        return state
      end
      local function study_of(estimator)
        return kbp.cvar.gradient {
          env = {
            actions = 2,
            reset = observe,
            step = function(state, action, rng)
              return state,
                5 * math.abs(state[7]) + rng:normal(action, 0.1),
                true
            end,
          },
          estimator = estimator,
          q = 0.5,
          warmup = 8000,
          episodes = 4000,
        }
      end
      local dr, ncvar = study_of "dr", study_of "ncvar"
      assert.is_true(dr.variance < ncvar.variance / 10)
      assert.near(ncvar.mean[1], dr.mean[1], 3.5 * ncvar.error[1])
    end)
  end

  it("finds the exact gradient in a Lua environment", function()
    local found = kbp.cvar.gradient {
      env = two_step.env,
      q = two_step.q,
      eta = two_step.var,
      eta_rate = 0,
      warmup = 4000,
      episodes = 20000,
    }
    local slope = { -0.22, -0.11, -0.11, 0.22, 0.11, 0.11 }
    assert.is_true(distance(found, slope) < 3.5)
  end)
end)
