-- Trains a controller on all but the last week, and then feeds it that week's
-- bars one by one, as a trading process would.
-- Usage: lua5.4 examples/live.lua [PRICES.csv]
local kbp = require "kbp"

local prices = assert(kbp.read_prices(arg[1] or "examples/data/ecb_rates.csv"))
local past = prices:slice(1, #prices.dates - 5)

local result =
  kbp.experiment({ prices = past, k = 1000, strategies = "kbp" }):run()
local bytes = result.controller:dump()
local decided = result.strategies.kbp.decisions.positions

-- The trading process needs only the bytes, the bars and its last decision.
local controller = assert(kbp.loads(bytes))
local bars, position = past.values:totable(), decided:row(decided.rows)

print("date      ", table.concat(controller.names, "\t"))
for row = #bars + 1, #prices.dates do
  bars[row] = prices.values:row(row)
  position = controller:decide(bars, position)
  print(
    prices.dates[row]
      .. ("\t%.3f"):rep(#position):format(table.unpack(position))
  )
end
