-- Markets with a known answer. A rule gives the log prices of one or more
-- assets, which move by normal noise of 1% a day besides what it plants.
local kbp = require "kbp"
local support = require "spec.support"

local markets = {}

local NOISE = 0.01

-- The walk whose expected move from row t is drift(x, t).
local function walk(rows, drift)
  local x = { 0 }
  for t = 1, rows - 1 do
    x[t + 1] = x[t] + drift(x, t) + NOISE * support.normal()
  end
  return x
end

local function last_month(x, t)
  return x[t] - x[math.max(1, t - 22)]
end

function markets.noise()
  return function(rows)
    return walk(rows, function()
      return 0
    end)
  end
end

-- A hidden drift that is AR(1) with this coefficient and standard deviation.
function markets.trend(memory, size)
  memory, size = memory or 0.99, size or 0.0015
  return function(rows)
    local drift = size * support.normal()
    return walk(rows, function()
      drift = memory * drift
        + size * math.sqrt(1 - memory ^ 2) * support.normal()
      return drift
    end)
  end
end

-- A log price that is AR(1) with this coefficient.
function markets.revert(memory)
  return function(rows)
    return walk(rows, function(x, t)
      return ((memory or 0.95) - 1) * x[t]
    end)
  end
end

-- Small moves of the last month go on and large ones turn back.
function markets.bend()
  return function(rows)
    return walk(rows, function(x, t)
      return 0.002 * math.sin(40 * last_month(x, t))
    end)
  end
end

-- Two assets: noise, and one that follows the first's last month.
function markets.lead()
  return function(rows)
    local leader = markets.noise()(rows)
    return leader,
      walk(rows, function(_, t)
        return 0.04 * last_month(leader, t)
      end)
  end
end

-- `count` copies of each rule, as a list of rules.
function markets.times(count, ...)
  local rules = {}
  for _, rule in ipairs { ... } do
    for _ = 1, count do
      rules[#rules + 1] = rule
    end
  end
  return rules
end

local MONDAY, DAY = 946857600, 86400 -- 2000-01-03

-- Dates on weekdays, with `bars` five-minute bars in each if given.
function markets.dates(rows, bars)
  local dates = {}
  for i = 0, rows - 1 do
    local day = i // (bars or 1)
    local time = MONDAY + (day // 5 * 7 + day % 5) * DAY
    dates[i + 1] = bars and os.date("!%F %T", time + 34200 + i % bars * 300)
      or os.date("!%F", time)
  end
  return dates
end

-- A series of daily prices whose assets are named A, B and so on.
function markets.generate(rules, rows, seed)
  math.randomseed(seed)
  local names, values = {}, {}
  for _, rule in ipairs(rules) do
    for _, x in ipairs { rule(rows) } do
      local count = #names
      names[count + 1] = string.char(65 + count % 26):rep(count // 26 + 1)
      for row = 1, rows do
        values[row] = values[row] or {}
        values[row][#names] = 100 * math.exp(x[row])
      end
    end
  end
  return kbp.series {
    dates = markets.dates(rows),
    names = names,
    values = values,
  }
end

-- A series as the text of a price file.
function markets.csv(prices)
  local lines = { "date," .. table.concat(prices.names, ",") }
  for row, date in ipairs(prices.dates) do
    local cells = prices.values:row(row)
    for i, price in ipairs(cells) do
      cells[i] = ("%.17g"):format(price)
    end
    lines[row + 1] = date .. "," .. table.concat(cells, ",")
  end
  return table.concat(lines, "\n") .. "\n"
end

return markets
