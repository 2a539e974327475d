-- Trains a controller for the Sortino ratio, with a feature written in Lua,
-- and tests it beside the benchmarks.
-- Usage: lua5.4 examples/walk_forward.lua [PRICES.csv]
local kbp = require "kbp"

local prices = assert(kbp.read_prices(arg[1] or "examples/data/ecb_rates.csv"))

-- How far each asset stands below its highest price of the last quarter.
local below_peak = { name = "below_peak", lookback = 63 }

function below_peak.compute(history)
  local gaps = {}
  for asset = 1, history.values.cols do
    local column = history.values:column(asset)
    gaps[asset] = column[#column] / math.max(table.unpack(column)) - 1
  end
  return gaps
end

local result = kbp
  .experiment({
    prices = prices,
    utility = kbp.utility("sortino", { floor = 0.001 }),
    features = { 1, 22, 252, below_peak },
    k = 1000,
  })
  :run()

print(result)
