-- Tries eight settings on the ECB's exchange rates, and asks whether the best
-- is better than luck. Name a folder to keep the results there, with a report
-- on the winner; a second run then resumes from it.
local kbp = require "kbp"

local folder = arg[1]
local prices = assert(kbp.read_prices "examples/data/ecb_rates.csv")

local ranking = assert(kbp
  .sweep({
    prices = prices:slice(1, 800),
    k = 1000,
    grid = {
      label_cost = { 0.001, 0.005 },
      features = { { 1, 5, 22 }, { 22, 66 } },
      speed = { 0.05, 0.5 },
    },
    folder = folder,
  })
  :run())
print(ranking)

if folder then
  local winner = kbp.experiment(ranking.best.settings):run()
  print("Report written to " .. assert(winner:report(folder)))
end
