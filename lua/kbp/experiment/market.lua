-- The market that an experiment trades in: prices, costs and interest.
local calendar = require "kbp.data.calendar"
local check = require "kbp.check"
local core = require "kbp.core"
local options = require "kbp.experiment.options"
local series = require "kbp.data.series"

local market = {}

local WHERE = "kbp.experiment"

---@class kbp.Market
---@field prices kbp.Matrix
---@field rolls? kbp.Matrix
---@field costs number[] per asset
---@field rates kbp.Matrix per row: the risk-free return up to the next row
---@field futures boolean

---The columns of core.simulate's ledger.
market.LEDGER =
  { excess = 1, cost = 2, exposure = 3, leverage = 4, turnover = 5 }

---The latest rate published by each date of the prices. The rows of the
---warm-up hold no position, so they may come before the first rate.
---@param settings kbp.Settings
---@param published kbp.Series
---@return number[]
local function rates_as_of(settings, published)
  if #published.names > 1 then
    check.fail(
      WHERE,
      "risk_free must have one column, got %d",
      #published.names
    )
  end
  local dates, rates, at = published.dates, {}, 0
  for row, date in ipairs(settings.prices.dates) do
    local now = calendar.seconds(date)
    while at < #dates and calendar.seconds(dates[at + 1]) <= now do
      at = at + 1
    end
    if at == 0 and row > settings.warmup then
      local template = "risk_free starts on %s, but is needed from %s"
      check.fail(WHERE, template, dates[1], date)
    end
    rates[row] = at > 0 and published.values:get(at, 1) or 0
  end
  return rates
end

---@param settings kbp.Settings
---@return kbp.Matrix
local function rates_of(settings)
  local given, dates, rates = settings.risk_free, settings.prices.dates, {}
  if series.is(given) then
    given = rates_as_of(settings, given --[[@as kbp.Series]])
  elseif type(given) == "table" and #given ~= #dates then
    local template = "risk_free has %d rates, for %d rows of prices"
    check.fail(WHERE, template, #given, #dates)
  end
  for row = 1, #dates do
    local rate = type(given) == "number" and given or given[row]
    if math.abs(rate) > 1 then
      local template = "risk_free is a fraction a year, such as 0.04, "
        .. "but %s looks like a percentage"
      check.fail(WHERE, template, check.show(rate))
    end
    rates[row] = rate / settings.periods
  end
  return core.matrix { rates }
end

---@param settings kbp.Settings
---@return kbp.Market
function market.new(settings)
  return {
    prices = settings.prices.values,
    rolls = settings.prices.rolls,
    costs = options.costs(settings, "cost"),
    rates = rates_of(settings),
    futures = settings.futures,
  }
end

return market
