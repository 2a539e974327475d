local kbp = require "kbp"
local two_step = require "spec.cvar.two_step"

-- Exact values, by quadrature.
local POINTS = {
  { "blackjack", theta = { 16.5 }, var = -10.99968, slope = { 0.5648 } },
  { "blackjack", theta = { 14.3 }, var = -9.78549, slope = { -0.0003 } },
  { "blackjack", theta = { 10 }, var = -5.66159, slope = { -0.0898 } },
  { "spread", theta = { 0, 0 }, var = -3.2091, slope = { 0.0148, -0.3453 } },
  { "spread", theta = { 0.524, 0.829 }, var = -4.19605, slope = { 0, 0 } },
}

local function study(point, estimator)
  return kbp.cvar.gradient {
    env = kbp.envs[point[1]](),
    policy = { theta = point.theta },
    estimator = estimator,
    eta = point.var,
    eta_rate = 0,
    episodes = point[1] == "spread" and 30000 or 200000,
  }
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
