-- A trained controller, and the one step from prices to a position that the
-- walk-forward, `decide` and the command all take.
local check = require "kbp.check"
local core = require "kbp.core"
local features = require "kbp.controller.features"
local member = require "kbp.controller.member"
local saved = require "kbp.saved"
local series = require "kbp.data.series"

local controller = {}

---How forecasts, which are in lots, become fractions of capital.
---@class kbp.Trading
---@field target "position"|"trade"
---@field holdings boolean whether the position is an input
---@field max_position integer
---@field max_trade integer
---@field max_leverage number under a volatility target
---@field max_risk number likewise: the most volatility a period

---What the past has chosen.
---@class kbp.Tuning
---@field weights number[] of the members, summing to 1
---@field speed number
---@field scale number over the market's volatility, multiplies the positions

---@class kbp.Controller
---@field names string[] the assets, in the order of a position
---@field history integer the rows of prices that `decide` needs
---@field frequency string of the rows that it was trained on, as "daily"
---@field date string of the last of those rows
---@field lag integer
---@field features kbp.Features
---@field members kbp.Member[]
---@field trading kbp.Trading
---@field tuning kbp.Tuning
local Controller = { __name = "kbp.controller" }
Controller.__index = Controller

controller.rule = check.rule("a controller", function(value)
  return getmetatable(value) == Controller
end)

---@param parts table the fields of kbp.Controller
---@return kbp.Controller
function controller.new(parts)
  return setmetatable(parts, Controller)
end

---@param value number
---@param limit number
---@return number
local function clamp(value, limit)
  return value > limit and limit or value < -limit and -limit or value
end

---The fraction of capital in a lot. Prices that stand still give no measure of
---risk, so under a volatility target they get no position.
---@param recent? kbp.Recent without it, there is no volatility target
---@param scale number
---@return number
function Controller:lot(recent, scale)
  local lot = 1 / (self.trading.max_position * #self.names)
  if recent then
    return recent.volatility > 0 and lot * scale / recent.volatility or 0
  end
  return lot
end

---@param self kbp.Controller
---@param holdings number[]
---@param lot number
---@return number[]
local function in_lots(self, holdings, lot)
  local lots = {}
  for i, fraction in ipairs(holdings) do
    lots[i] = lot > 0 and clamp(fraction / lot, self.trading.max_position) or 0
  end
  return lots
end

---What the models are given: the features, and the holdings if they count.
---@param inputs number[]
---@param lots number[]
---@return number[]
function Controller:model_inputs(inputs, lots)
  if not self.trading.holdings then
    return inputs
  end
  local state = table.move(inputs, 1, #inputs, 1, {})
  return table.move(lots, 1, #lots, #inputs + 1, state)
end

---Each member's position, in lots and within the limits of the labels.
---@param self kbp.Controller
---@param where string
---@param inputs number[]
---@param lots number[]
---@return number[][]
local function opinions_of(self, where, inputs, lots)
  local trading, opinions = self.trading, {}
  local state = core.matrix { self:model_inputs(inputs, lots) }
  for m, one in ipairs(self.members) do
    opinions[m] = one:forecast(where, state, #lots)
    for i, wanted in ipairs(opinions[m]) do
      if trading.target == "trade" then
        wanted = lots[i] + clamp(wanted, trading.max_trade)
      end
      opinions[m][i] = clamp(wanted, trading.max_position)
    end
  end
  return opinions
end

---Shrinks a position at once to the limits on its leverage and its risk.
---@param position number[]
---@param trading kbp.Trading
---@param recent kbp.Recent
local function cap(position, trading, recent)
  local leverage = 0
  for _, fraction in ipairs(position) do
    leverage = leverage + math.abs(fraction)
  end
  local risk = core.risk(recent.returns, position)
  local share =
    math.min(1, trading.max_leverage / leverage, trading.max_risk / risk)
  for i, fraction in ipairs(position) do
    position[i] = share * fraction
  end
end

---The decision step.
---@param where string
---@param inputs number[] from Features:observe
---@param recent? kbp.Recent from Features:recent
---@param holdings number[] the last decision
---@return number[] position
---@return number[] aim the position at full speed, before the caps
---@return number[][] opinions each member's aim, in lots
function Controller:step(where, inputs, recent, holdings)
  local lot, tuning = self:lot(recent, self.tuning.scale), self.tuning
  local lots = in_lots(self, holdings, lot)
  local opinions = opinions_of(self, where, inputs, lots)
  local position, aim = {}, {}
  for i, held in ipairs(holdings) do
    local blend = 0
    for m, weight in ipairs(tuning.weights) do
      blend = blend + weight * opinions[m][i]
    end
    aim[i] = lot * blend
    position[i] = (1 - tuning.speed) * held + tuning.speed * aim[i]
  end
  if recent then
    cap(position, self.trading, recent)
  end
  return position, aim, opinions
end

---Lets go of the members that have no weight, once there is no more tuning.
function Controller:prune()
  local members, weights = self.members, self.tuning.weights
  for m = #members, 1, -1 do
    if weights[m] == 0 then
      table.remove(members, m)
      table.remove(weights, m)
    end
  end
end

---@return number[]
function Controller:flat()
  local position = {}
  for i = 1, #self.names do
    position[i] = 0.0
  end
  return position
end

local DECIDE = "controller:decide"

local PRICES = check.rule("a series, a matrix or an array of rows", function(p)
  return type(p) == "table" or type(p) == "userdata" and p.rows
end)

local HOLDINGS = check.array(check.number { min = -1e6, max = 1e6 })

---Where the controller's assets are in a series, which may hold others too.
---@param prices kbp.Series
---@return integer[] columns
---@return boolean same whether they are all of its assets, in order
function Controller:locate(prices)
  local by_name, columns, same = {}, {}, #prices.names == #self.names
  for column, name in ipairs(prices.names) do
    by_name[name] = column
  end
  for i, name in ipairs(self.names) do
    if not by_name[name] then
      local template = "the controller trades %s, but the prices lack %s"
      check.fail(DECIDE, template, table.concat(self.names, ", "), name)
    end
    columns[i], same = by_name[name], same and by_name[name] == i
  end
  return columns, same
end

---Those assets alone, copying no more than the features will read.
---@param self kbp.Controller
---@param prices kbp.Series
---@return kbp.Series|kbp.Matrix
local function own_prices(self, prices)
  local columns, same = self:locate(prices)
  if same then
    return prices
  end
  local first, rows =
    math.max(1, #prices.dates - self.history + 1), #prices.dates
  for _, feature in ipairs(self.features.functions) do
    first = feature.lookback and first or 1
  end
  return self.features.functions[1] and prices:slice(first):select(self.names)
    or prices.values:slice(first, rows):select(columns)
end

---The next position, decided at the last row of `prices`.
---@param prices kbp.Series|kbp.Matrix|number[][]
---@param holdings? number[] the last decision, traded yet or not; default flat
---@return number[] position one fraction of capital per asset
---@return number[] aim where the position is heading
function Controller:decide(prices, holdings)
  check.value(DECIDE, "self", self, controller.rule)
  check.value(DECIDE, "prices", prices, PRICES)
  holdings = holdings == nil and self:flat()
    or check.value(DECIDE, "holdings", holdings, HOLDINGS)
  if #holdings ~= #self.names then
    local template = "holdings has %d numbers, for %d assets"
    check.fail(DECIDE, template, #holdings, #self.names)
  end
  if series.is(prices) then
    prices = own_prices(self, prices --[[@as kbp.Series]])
  end
  local values = features.values(prices)
  local rows = type(values) == "table" and rawlen(values) or values.rows
  if rows < self.history then
    local template = "the controller needs %d rows of prices, got %d"
    check.fail(DECIDE, template, self.history, rows)
  end
  local inputs = self.features:observe(DECIDE, prices, rows)
  local recent = self.features:recent(DECIDE, prices, rows)
  local position, aim = self:step(DECIDE, inputs, recent, holdings)
  return position, aim
end

---@param where string
---@param self kbp.Controller
---@return table
local function state_of(where, self)
  check.value(where, "self", self, controller.rule)
  local state = {}
  for name, value in pairs(self) do
    state[name] = value
  end
  state.features, state.members = self.features:state(), {}
  for i, one in ipairs(self.members) do
    state.members[i] = one:state()
  end
  return state
end

---@return string bytes for kbp.loads
function Controller:dump()
  return saved.dump("controller", state_of("controller:dump", self))
end

---@param path string
---@return true? saved
---@return string? message
function Controller:save(path)
  return saved.write(path, "controller", state_of("controller:save", self))
end

local COUNT, SIZE = check.integer { min = 1 }, check.number { min = 0 }

local STATE = saved.record("the controller", {
  names = check.array(check.string),
  history = COUNT,
  frequency = check.string,
  date = check.string,
  lag = check.integer { min = 0 },
  features = features.saved,
  members = check.array(member.saved),
  trading = saved.record("its trading", {
    target = check.one_of { "position", "trade" },
    holdings = check.boolean,
    max_position = COUNT,
    max_trade = COUNT,
    max_leverage = SIZE,
    max_risk = check.either(SIZE, check.one_of { math.huge }),
  }),
  tuning = saved.record("its tuning", {
    weights = check.array(SIZE),
    speed = SIZE,
    scale = SIZE,
  }),
})

local LOAD_OPTIONS = { features = { check.any }, kernel = { check.any } }

---@param state table
---@param given? { features?: any, kernel?: function }
---@return kbp.Controller
function controller.restore(state, given)
  local options = check.options("kbp.load", given, LOAD_OPTIONS)
  state = STATE.accept(state)
  if #state.tuning.weights ~= #state.members then
    check.fail("the controller", "its weights do not match its members")
  end
  state.features = features.restore(state.features, options.features)
  for i, one in ipairs(state.members) do
    state.members[i] = member.restore(one, { kernel = options.kernel })
  end
  return controller.new(state)
end

return controller
