-- Trades the euro's dollar price against its price in pounds, trained on the
-- earlier rows and judged on the later ones. With no edge to find, the best
-- policy for the tail is to stay out. Name a file of two prices to try that.
local kbp = require "kbp"

local prices = assert(kbp.read_prices(arg[1] or "examples/data/ecb_rates.csv"))
local pair = prices:select { prices.names[1], prices.names[2] }
local earlier, later = kbp.envs.pairs({ prices = pair }):split(0.7)

print(kbp.cvar.compare {
  env = earlier,
  test_env = later,
  estimators = { "dr", "mean" },
  test_episodes = 20000,
})
