-- kbp.portfolio: whole lots of several assets, traded over known prices.
local check = require "kbp.check"
local core = require "kbp.core"
local problem = require "kbp.paths.problem"
local space = require "kbp.paths.space"

local portfolio = {}

---@alias kbp.PerAsset number|number[]

---@class kbp.PortfolioOptions
---@field prices table|kbp.Matrix a series, a matrix or an array of rows
---@field max_position? kbp.PerAsset in lots; 1 by default
---@field min_position? kbp.PerAsset -max_position by default
---@field max_trade? kbp.PerAsset in lots a step; 1 by default
---@field start? kbp.PerAsset the lots held before the first step
---@field lot? kbp.PerAsset units in a lot; 1 by default
---@field cost? kbp.PerAsset on the value traded
---@field fee? kbp.PerAsset per lot traded
---@field borrow? kbp.PerAsset per step, on short value
---@field close? boolean whether the book ends flat; true by default
---@field capital? number
---@field compound? boolean
---@field max_gross? number on the sum of absolute lots
---@field allow? fun(position: integer[]): boolean
---@field source? function|{ variance: number }

local WHERE = "kbp.portfolio"
local MAX_LOTS, MAX_ASSETS = 1000000, 4096

---@param rule kbp.Rule
---@return kbp.Rule
local function per_asset(rule)
  local either = check.either(rule, check.array(rule))
  return { wants = rule.wants .. ", or one per asset", accept = either.accept }
end

local LOTS = per_asset(check.integer { min = -MAX_LOTS, max = MAX_LOTS })
local CHARGE = per_asset(check.number { min = 0 })
local TRADE =
  check.either(check.integer { min = 0 }, check.one_of { math.huge })
local CAPITAL = check.number { min = 1e-100, max = 1e100 }

local OPTIONS = {
  prices = { check.any, required = true },
  max_position = { LOTS, default = 1 },
  min_position = { LOTS },
  max_trade = { per_asset(TRADE), default = 1 },
  start = { LOTS, default = 0 },
  lot = { per_asset(check.number { above = 0 }), default = 1 },
  cost = { CHARGE, default = 0 },
  fee = { CHARGE, default = 0 },
  borrow = { CHARGE, default = 0 },
  close = { check.boolean, default = true },
  capital = { CAPITAL },
  compound = { check.boolean, default = false },
  max_gross = { check.number { min = 0 } },
  allow = { check.func },
  source = { space.source },
}

local FAULTS = {
  ["no path"] = "the limits leave no path: from start, trades of max_trade "
    .. "cannot stay within the allowed positions and end with a closed book",
  ["too large"] = "the trellis is too large: use fewer rows, assets or lots; "
    .. "max_gross, allow and source multiply the assets' positions together",
}

---@param given any
---@return kbp.Matrix
local function check_prices(given)
  local prices = core.matrix(given, WHERE .. ": prices")
  if prices.rows < 2 then
    check.fail(WHERE, "prices needs at least 2 rows, got %d", prices.rows)
  elseif prices.cols < 1 or prices.cols > MAX_ASSETS then
    local limit = "prices needs 1 to %d columns, got %d"
    check.fail(WHERE, limit, MAX_ASSETS, prices.cols)
  end
  return prices
end

---Each asset's limits and charges, as the trellis takes them.
---@param options table
---@param assets integer
---@return number[][] limits
---@return number[][] charges
local function tabulate(options, assets)
  local function get(name, asset)
    local value = options[name]
    if type(value) ~= "table" then
      return value
    elseif #value ~= assets then
      check.fail(WHERE, "%s has %d values for %d assets", name, #value, assets)
    end
    return value[asset]
  end
  local limits, charges = {}, {}
  for i = 1, assets do
    local most = get("max_position", i)
    local least = get("min_position", i) or -most
    if least > most then
      local crossed = "min_position %d is above max_position %d for asset %d, "
        .. "which leaves no path"
      check.fail(WHERE, crossed, least, most, i)
    end
    local trade = math.min(get("max_trade", i), 2 * MAX_LOTS)
    limits[i] = { least, most, trade, get("start", i) }
    charges[i] =
      { get("lot", i), get("cost", i), get("fee", i), get("borrow", i) }
  end
  return limits, charges
end

---The value of the largest allowed position in every asset, at row 1.
---@param prices kbp.Matrix
---@param limits number[][]
---@param charges number[][]
---@return number
local function default_capital(prices, limits, charges)
  local capital = 0.0
  for i, price in ipairs(prices:row(1)) do
    local lots = math.max(math.abs(limits[i][1]), math.abs(limits[i][2]))
    capital = capital + lots * charges[i][1] * math.abs(price)
  end
  if capital < 1e-100 then
    local zero = "the largest position is worth zero at row 1, so give capital"
    check.fail(WHERE, zero)
  end
  return capital
end

---@param given kbp.PortfolioOptions
---@return kbp.Problem
function portfolio.new(given)
  local options = check.options(WHERE, given, OPTIONS)
  local prices = check_prices(options.prices)
  local limits, charges = tabulate(options, prices.cols)
  local capital = options.capital or default_capital(prices, limits, charges)

  local function build(joint, most_arcs)
    return core.portfolio_trellis(
      prices,
      limits,
      charges,
      capital,
      options.compound,
      options.close,
      options.max_gross,
      options.allow,
      joint,
      most_arcs
    )
  end
  local tied = options.max_gross or options.allow or options.source
  local trellis = space.finish(WHERE, FAULTS, options.source, build(tied))
  local paths = space.new {
    trellis = trellis,
    steps = prices.rows - 1,
    compound = options.compound,
    joint = function(most_arcs)
      return (tied or prices.cols == 1) and trellis or (build(true, most_arcs))
    end,
  }
  return problem.new(paths, capital)
end

return portfolio
