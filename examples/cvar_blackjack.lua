-- Trains a blackjack policy with each estimator, from the policy with the best
-- mean. The best CVaR is -7.004, at theta = 14.30. Name a folder to get a
-- report there.
local kbp = require "kbp"

local comparison = kbp.cvar.compare { env = kbp.envs.blackjack(), q = 0.1 }
print(comparison)

print()
for _, run in ipairs(comparison.runs) do
  print(("%-12s theta = %.2f"):format(run.name, run.policy.theta[1]))
end

if arg[1] then
  print("Report written to " .. assert(comparison:report(arg[1])))
end
