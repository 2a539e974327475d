-- The four steps of Chapados and Bengio's method, outside finance. A battery
-- buys and sells electricity by the hour, and its owner dislikes being far out
-- of pocket. The prices are simulated.
local kbp = require "kbp"

local HOURS, CAPACITY, EFFICIENCY = 24, 4, 0.9
local CAPITAL = 1000 -- in the money of the prices, which are per unit of charge

-- A day's prices: a morning and an evening peak, and noise that lingers.
local function draw_day()
  local prices, shock = {}, 0
  for hour = 1, HOURS do
    local morning = 25 * math.exp(-(hour - 8) ^ 2 / 6)
    local evening = 45 * math.exp(-(hour - 19) ^ 2 / 8)
    shock = 0.7 * shock + 24 * (math.random() - 0.5)
    prices[hour] = 40 + morning + evening + shock
  end
  return prices
end

-- Buy a unit (1), wait (0) or sell one (-1), and end the day empty.
local function actions(hour, charge)
  local allowed = {}
  for action = -1, 1 do
    local after = charge + action
    if after >= 0 and after <= math.min(CAPACITY, HOURS - hour) then
      table.insert(allowed, action)
    end
  end
  return allowed
end

local function reward(price, action)
  return -action * price * (action < 0 and EFFICIENCY or 1) / CAPITAL
end

local utility = kbp.utility(function(r)
  return r:sum() - r:max_drawdown() / 4
end, { batch = true })

-- Steps 1 and 2: enumerate a day's richest paths, and rescore them.
local function with_hindsight(prices)
  local day = kbp.process {
    horizon = HOURS,
    start = 0,
    actions = actions,
    step = function(hour, charge, action)
      return charge + action, reward(prices[hour], action)
    end,
  }
  return (day:search { k = 1e4, utility = utility })
end

-- What the controller may know in that hour.
local function observe(hour, price)
  return { hour / 2, price / 20 }
end

-- Step 3: learn the charge that the winners hold after each hour.
math.randomseed(1)
local X, Y = {}, {}
for _ = 1, 30 do
  local prices = draw_day()
  local best = with_hindsight(prices)
  for hour = 1, HOURS do
    table.insert(X, observe(hour, prices[hour]))
    table.insert(Y, best.states[hour + 1])
  end
end
local model = assert(kbp.krr { sigma = 1, lambda = 0.1 }:fit(X, Y))

-- Step 4: follow it on fresh days, by the action that comes nearest its aim.
local function with_controller(prices)
  local returns, charge = {}, 0
  for hour, price in ipairs(prices) do
    local wanted, chosen = model:predict(observe(hour, price))[1] - charge, 9
    for _, action in ipairs(actions(hour, charge)) do
      if math.abs(action - wanted) < math.abs(chosen - wanted) then
        chosen = action
      end
    end
    returns[hour], charge = reward(price, chosen), charge + chosen
  end
  return { returns = returns }
end

print "Means of 50 fresh days    profit  drawdown"
for _, player in ipairs {
  { "controller", with_controller },
  { "hindsight", with_hindsight },
} do
  local profit, drawdown = 0, 0
  math.randomseed(2)
  for _ = 1, 50 do
    local returns = player[2](draw_day()).returns
    profit = profit + kbp.metrics.mean(returns) * HOURS * CAPITAL / 50
    local fall = kbp.metrics.max_drawdown(returns, { compound = false })
    drawdown = drawdown + 100 * fall / 50
  end
  print(("%-24s %7.1f %8.1f%%"):format(player[1], profit, drawdown))
end
