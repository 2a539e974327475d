-- An environment of one's own: selling a block of shares over five periods.
-- Selling fast moves the price; selling slowly leaves more exposed to it. The
-- best mean sells evenly, and the best CVaR sells sooner.
local kbp = require "kbp"

local PERIODS, IMPACT, VOLATILITY = 5, 2, 0.5

local env = {
  actions = { low = 0, high = 1 }, -- the share of what is left to sell now
  reset = function()
    return { 1, 1 } -- what is left, and the period
  end,
  step = function(state, share, rng)
    local left, period = state[1], state[2]
    local sold = period == PERIODS and left or share * left
    local expected = IMPACT * sold ^ 2
    local cost = expected + (left - sold) * rng:normal(0, VOLATILITY)
    return { left - sold, period + 1 }, cost, period == PERIODS, expected
  end,
}

for _, estimator in ipairs { "mean", "dr" } do
  local policy = kbp.cvar.train({ env = env, estimator = estimator }).policy
  local result =
    kbp.cvar.evaluate { env = env, policy = policy, episodes = 2e4 }
  local first_sale = policy:distribution { 1, 1 }
  local line = "%-4s sells %.0f%% at once: mean cost %.3f, CVaR %.3f"
  print(line:format(estimator, 100 * first_sale, result.mean, result.cvar))
end
