-- Seeded problems, and plain ways to solve them.
local support = require "spec.support"

local problems = {}

local function pick(choices)
  return choices[math.random(#choices)]
end

-- Random walks from 100, rounded to `tick` if that is given.
function problems.window(seed, rows, assets, tick)
  math.randomseed(seed)
  local prices, levels = {}, {}
  for t = 1, rows do
    prices[t] = {}
    for i = 1, assets do
      levels[i] = t == 1 and 100 or levels[i] * math.exp(support.normal() / 90)
      prices[t][i] = tick and (levels[i] / tick + 0.5) // 1 * tick or levels[i]
    end
  end
  return prices
end

-- Prices that are smooth, or full of ties, or that cross zero.
local function small_prices(rows, assets)
  local kind, prices = pick { "smooth", "ties", "twins", "zero" }, {}
  for t = 1, rows do
    prices[t] = {}
    for i = 1, assets do
      prices[t][i] = kind == "ties" and math.random(10, 11)
        or kind == "zero" and math.random(-1, 2)
        or kind == "twins" and prices[t][1]
        or 10 + support.normal()
    end
  end
  return prices
end

local function per_asset(assets, choices)
  local values = {}
  for i = 1, assets do
    values[i] = pick(choices)
  end
  return values
end

local function not_both_short(position)
  return position[1] >= 0 or position[#position] >= 0
end

-- The options of a portfolio with at most a few thousand paths.
function problems.small_portfolio(seed)
  math.randomseed(seed)
  local assets = math.random(3)
  local steps = ({ math.random(2, 6), math.random(2, 3), 2 })[assets]
  local wide = assets * steps <= 4
  return {
    prices = small_prices(steps + 1, assets),
    max_position = per_asset(assets, { 1, wide and 2 or 1 }),
    min_position = per_asset(assets, { -1, -1, 0 }),
    max_trade = per_asset(assets, { 1, 1, 2 }),
    start = per_asset(assets, { 0, 0, 1 }),
    lot = per_asset(assets, { 1, 1, 2.5 }),
    cost = per_asset(assets, pick { { 0 }, { 0.005, 0.03 } }),
    fee = per_asset(assets, pick { { 0 }, { 0, 0.125 } }),
    borrow = per_asset(assets, pick { { 0 }, { 0.01 } }),
    close = math.random(4) > 1,
    capital = pick { 40, 100 },
    compound = math.random(3) == 1,
    max_gross = math.random(4) == 1 and 2 or nil,
    allow = math.random(5) == 1 and not_both_short or nil,
  }
end

local function holdings(o, asset)
  if asset == 0 then
    return { {} }
  end
  local all = {}
  for _, head in ipairs(holdings(o, asset - 1)) do
    for lots = o.min_position[asset], o.max_position[asset] do
      all[#all + 1] = table.move(head, 1, asset - 1, 1, { [asset] = lots })
    end
  end
  return all
end

local function is_allowed(o, position)
  local gross = 0
  for _, lots in ipairs(position) do
    gross = gross + math.abs(lots)
  end
  return gross <= (o.max_gross or gross) and (not o.allow or o.allow(position))
end

-- What a trade at row t costs; nil if it is too large.
local function charge(o, t, from, to)
  local paid = 0
  for i, lots in ipairs(from) do
    local traded = math.abs((to[i] or 0) - lots)
    if traded > o.max_trade[i] then
      return nil
    end
    local value = o.lot[i] * math.abs(o.prices[t][i])
    paid = paid + traded * (o.cost[i] * value + o.fee[i])
  end
  return paid
end

local function step_profit(o, t, from, to)
  local paid, closing = charge(o, t, from, to), 0
  if o.close and t == #o.prices - 1 then
    closing = charge(o, t + 1, to, {})
  end
  if not (paid and closing and is_allowed(o, to)) then
    return nil
  end
  local profit = -paid - closing
  for i, lots in ipairs(to) do
    local price = o.prices[t][i]
    local borrowed = math.max(-lots, 0) * o.borrow[i] * math.abs(price)
    profit = profit
      + o.lot[i] * (lots * (o.prices[t + 1][i] - price) - borrowed)
  end
  return profit
end

local function path_of(o, positions, profits)
  local path = { positions = { table.unpack(positions) }, returns = {} }
  local total, account = 0, o.capital
  for t, profit in ipairs(profits) do
    path.returns[t] = profit / (o.compound and account or o.capital)
    account = account + profit
    total = total + (o.source and o.source(profit) or profit)
  end
  path.total = total
  return path
end

-- Every path of a small portfolio, by falling total.
function problems.brute_force(o)
  local states, paths = holdings(o, #o.start), {}
  local positions, profits = {}, {}
  local function extend(t, from)
    if t == #o.prices then
      paths[#paths + 1] = path_of(o, positions, profits)
      return
    end
    for _, to in ipairs(states) do
      positions[t], profits[t] = to, step_profit(o, t, from, to)
      if profits[t] then
        extend(t + 1, to)
      end
    end
  end
  extend(1, o.start)
  table.sort(paths, function(a, b)
    return a.total > b.total
  end)
  return paths
end

-- A string that tells one array of rows from another.
function problems.key(rows)
  local parts = {}
  for t, row in ipairs(rows) do
    parts[t] = table.concat(row, ",")
  end
  return table.concat(parts, ";")
end

-- The rows of data/windows/expected.csv, with their prices.
function problems.reference_windows()
  local cases = {}
  for line in io.lines(support.reference "windows/expected.csv") do
    local file, fields = line:match "^(.-%.txt),(.*)"
    if file then
      local case = { prices = {} }
      for field in fields:gmatch "[^,]+" do
        case[#case + 1] = tonumber(field)
      end
      for row in io.lines(support.reference("windows/" .. file)) do
        local prices = {}
        for price in row:gmatch "%S+" do
          prices[#prices + 1] = tonumber(price)
        end
        case.prices[#case.prices + 1] = prices
      end
      cases[#cases + 1] = case
    end
  end
  return cases
end

return problems
