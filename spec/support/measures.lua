-- Each measure as its definition reads, in plain Lua.
local measures = {}

local function sum(values, term)
  local total = 0
  for i, value in ipairs(values) do
    total = total + (term and term(value, i) or value)
  end
  return total
end

local function ratio(gain, risk, o)
  risk = math.max(risk < 1e-13 and 0 or risk, o.floor or 0)
  return math.abs(gain) < 1e-13 and 0 or gain / risk
end

local function drawdowns(r, o)
  local wealth, peak, falls = 1, 1, {}
  for t, x in ipairs(r) do
    wealth = o.compound == false and wealth + x or wealth * (1 + x)
    peak = math.max(peak, wealth)
    falls[t] = 1 - wealth / peak
  end
  return falls, wealth
end

function measures.mean(r)
  return sum(r) / #r
end

function measures.sharpe(r, o)
  local mean = measures.mean(r)
  local squares = sum(r, function(x)
    return (x - mean) ^ 2
  end)
  local deviation = math.sqrt(squares / (#r - 1))
  return ratio(mean - (o.risk_free or 0), deviation, o) * (o.periods or 1) ^ 0.5
end

function measures.information(r, o)
  local active = {}
  for t, x in ipairs(r) do
    active[t] = x - o.benchmark[t]
  end
  return measures.sharpe(active, o)
end

function measures.downside_deviation(r, o)
  local squares = sum(r, function(x)
    return math.min(x - (o.mar or 0), 0) ^ 2
  end)
  return math.sqrt(squares / #r)
end

function measures.sortino(r, o)
  local gain = measures.mean(r) - (o.mar or 0)
  local risk = measures.downside_deviation(r, o)
  return ratio(gain, risk, o) * (o.periods or 1) ^ 0.5
end

function measures.max_drawdown(r, o)
  return math.max(table.unpack((drawdowns(r, o))))
end

function measures.ulcer(r, o)
  return math.sqrt(sum(drawdowns(r, o), function(fall)
    return fall ^ 2
  end) / #r)
end

function measures.annual_return(r, o)
  if o.compound == false then
    return measures.mean(r) * (o.periods or 1)
  end
  return select(2, drawdowns(r, o)) ^ ((o.periods or 1) / #r) - 1
end

function measures.calmar(r, o)
  return ratio(measures.annual_return(r, o), measures.max_drawdown(r, o), o)
end

function measures.omega(r, o)
  local function beyond(sign)
    return sum(r, function(x)
      return math.max(sign * (x - (o.mar or 0)), 0)
    end)
  end
  return ratio(beyond(1), beyond(-1), o)
end

function measures.cvar(r, o)
  local sorted, mass = { table.unpack(r) }, (o.q or 0.05) * #r
  table.sort(sorted)
  return -sum(sorted, function(x, i)
    return x * math.max(0, math.min(1, mass - (i - 1)))
  end) / mass
end

local RISKS = { downside_deviation = 1, max_drawdown = 1, cvar = 1, ulcer = 1 }

-- Every measure's name, seeded options for `steps` returns, and its utility.
local function cases(steps)
  local benchmark = {}
  for t = 1, steps do
    benchmark[t] = 0.01 * math.random()
  end
  local rate = math.random(0, 1) * 0.002
  local floor = math.random(0, 1) * 0.004
  local all = {
    { "mean", {} },
    { "sharpe", { risk_free = rate, floor = floor, periods = 12 } },
    { "information", { benchmark = benchmark, floor = floor } },
    { "downside_deviation", { mar = rate } },
    { "sortino", { mar = rate, floor = floor, periods = 4 } },
    { "max_drawdown", {} },
    { "annual_return", { periods = 12 } },
    { "calmar", { floor = floor, periods = 12 } },
    { "omega", { mar = rate, floor = floor } },
    { "cvar", { q = math.random() } },
    { "ulcer", {} },
  }
  for _, case in ipairs(all) do
    local name, options = case[1], case[2]
    function case.utility(returns, compound)
      local o = setmetatable({ compound = compound }, { __index = options })
      return (RISKS[name] and -1 or 1) * measures[name](returns, o)
    end
  end
  return all
end

return { of = measures, cases = cases }
