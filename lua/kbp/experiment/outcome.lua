-- What a strategy's decisions earned, with the paper's Table 1 statistics.
local bootstrap = require "kbp.measure.bootstrap"
local core = require "kbp.core"
local kbp = require "kbp"
local market = require "kbp.experiment.market"
local walk = require "kbp.experiment.walk"

local outcome = {}

local LEDGER = market.LEDGER

---Ratios are annual, and of returns over the risk-free rate.
---@class kbp.Stats
---@field monthly_mean number
---@field monthly_deviation number NaN with only one month
---@field worst_month number
---@field best_month number
---@field information_ratio number
---@field information_low number its 95% interval
---@field information_high number
---@field net_exposure number the mean sum of the fractions
---@field leverage number the mean sum of their sizes
---@field monthly_turnover number the capital traded in a month, as a fraction
---@field hit_ratio number gains among the periods that gained or lost
---@field annual_return number compounded
---@field volatility number annual
---@field max_drawdown number

---The arrays have an item for each test period.
---@class kbp.Strategy
---@field dates string[] on which the periods end
---@field returns number[] after costs, with interest
---@field gross_returns number[] before costs
---@field excess_returns number[] after costs, over the risk-free rate
---@field positions kbp.Matrix the fractions of capital held over each period
---@field monthly { months: string[], returns: number[] } months as "2003-01"
---@field decisions { dates: string[], positions: kbp.Matrix } as they were made
---@field choices kbp.Choice[] the blend, speed and scale after each refit
---@field stats kbp.Stats

---A month that loses everything stays lost.
---@param dates string[]
---@param returns number[]
---@return { months: string[], returns: number[] }
local function by_month(dates, returns)
  local months, totals = {}, {}
  for i, date in ipairs(dates) do
    local month = date:sub(1, #"2003-01")
    if month ~= months[#months] then
      months[#months + 1], totals[#months + 1] = month, 0
    end
    local total = totals[#months]
    totals[#months] = math.max(-1, total + returns[i] * (1 + total))
  end
  return { months = months, returns = totals }
end

---The sample standard deviation.
---@param values number[]
---@return number
local function deviation(values)
  local mean, squares = kbp.metrics.mean(values), 0
  for _, value in ipairs(values) do
    squares = squares + (value - mean) ^ 2
  end
  return math.sqrt(squares / (#values - 1))
end

---@param values number[]
---@return number least
---@return number most
local function range(values)
  local least, most = math.huge, -math.huge
  for _, value in ipairs(values) do
    least, most = math.min(least, value), math.max(most, value)
  end
  return least, most
end

---@param returns number[]
---@return number
local function hit_ratio(returns)
  local gains, losses = 0, 0
  for _, value in ipairs(returns) do
    gains = gains + (value > 0 and 1 or 0)
    losses = losses + (value < 0 and 1 or 0)
  end
  return gains / math.max(1, gains + losses)
end

---@param settings kbp.Settings
---@param strategy kbp.Strategy
---@param ledger kbp.Matrix
---@return kbp.Stats
local function stats_of(settings, strategy, ledger)
  local metrics, annual = kbp.metrics, { periods = settings.periods }
  local monthly, excess = strategy.monthly.returns, strategy.excess_returns
  local worst, best = range(monthly)
  local low, high = bootstrap.interval(
    excess,
    "sharpe",
    { periods = settings.periods, seed = settings.seed }
  )
  local turnover = metrics.mean(ledger:column(LEDGER.turnover))
  return {
    monthly_mean = metrics.mean(monthly),
    monthly_deviation = deviation(monthly),
    worst_month = worst,
    best_month = best,
    information_ratio = metrics.sharpe(excess, annual),
    information_low = low,
    information_high = high,
    net_exposure = metrics.mean(ledger:column(LEDGER.exposure)),
    leverage = metrics.mean(ledger:column(LEDGER.leverage)),
    monthly_turnover = turnover * settings.periods / 12,
    hit_ratio = hit_ratio(excess),
    annual_return = metrics.annual_return(strategy.returns, annual),
    volatility = deviation(excess) * math.sqrt(settings.periods),
    max_drawdown = metrics.max_drawdown(strategy.returns),
  }
end

---@param dates string[]
---@param first integer
---@return string[]
local function dates_from(dates, first)
  return table.move(dates, first, #dates, 1, {})
end

---@param walked kbp.Walk
---@return kbp.Strategy
function outcome.of(walked)
  local settings, rates = walked.course.settings, walked.course.market.rates
  local dates, decided = settings.prices.dates, walk.first_decision(settings)
  local traded = decided + settings.lag
  local decisions = core.matrix(walked.decisions)
  local positions = decisions:slice(1, #dates - traded)
  local ledger = core.simulate(walked.course.market, traded, positions)
  local excess, net, gross = ledger:column(LEDGER.excess), {}, {}
  for i, cost in ipairs(ledger:column(LEDGER.cost)) do
    net[i] = excess[i] + rates:get(1, traded + i - 1)
    gross[i] = net[i] + cost
  end
  local strategy = {
    dates = dates_from(dates, traded + 1),
    returns = net,
    gross_returns = gross,
    excess_returns = excess,
    positions = positions,
    decisions = { dates = dates_from(dates, decided), positions = decisions },
    choices = walked.choices,
  }
  strategy.monthly = by_month(strategy.dates, net)
  strategy.stats = stats_of(settings, strategy, ledger)
  return strategy
end

return outcome
