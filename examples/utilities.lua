-- Sortino and Calmar written in Lua, plain and batch, beside the built-ins.
local kbp = require "kbp"

-- With hindsight many paths never lose. A hurdle and a floor tell them apart.
local MAR, FLOOR = 0.0002, 0.001

local function plain_sortino(returns)
  local sum, squares = 0, 0
  for _, r in ipairs(returns) do
    sum = sum + r - MAR
    squares = squares + math.min(r - MAR, 0) ^ 2
  end
  return sum / #returns / math.sqrt(squares / #returns)
end

local function batch_sortino(r)
  return (r:mean() - MAR) / r:downside(MAR)
end

-- On fixed capital, wealth is 1 plus the sum of the returns so far.
local function plain_calmar(returns)
  local wealth, peak, drawdown = 1, 1, FLOOR
  for _, r in ipairs(returns) do
    wealth = wealth + r
    peak = math.max(peak, wealth)
    drawdown = math.max(drawdown, 1 - wealth / peak)
  end
  return (wealth - 1) / #returns / drawdown
end

local function batch_calmar(r)
  return r:mean() / r:max_drawdown():max(FLOOR)
end

local prices = assert(kbp.read_prices "examples/data/ecb_rates.csv")
local problem = kbp.portfolio { prices = prices:slice(1, 31), cost = 0.002 }

for _, case in ipairs {
  { "Sortino, built in", kbp.utility("sortino", { mar = MAR }) },
  { "Sortino, batch", kbp.utility(batch_sortino, { batch = true }) },
  { "Sortino, plain", plain_sortino },
  { "Calmar, built in", kbp.utility("calmar", { floor = FLOOR }) },
  { "Calmar, batch", kbp.utility(batch_calmar, { batch = true }) },
  { "Calmar, plain", plain_calmar },
} do
  local best = problem:search { k = 1e4, utility = case[2] }
  print(("%-18s %.6f at rank %d"):format(case[1], best.utility, best.rank))
end
