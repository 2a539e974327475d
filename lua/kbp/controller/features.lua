-- What a controller sees at a row: trailing returns, the user's own features
-- and the recent periods that risk is measured over.
local check = require "kbp.check"
local core = require "kbp.core"
local saved = require "kbp.saved"
local series = require "kbp.data.series"

local features = {}

---@class kbp.LuaFeature
---@field compute fun(history: kbp.Series): number|number[]
---@field name? string
---@field lookback? integer rows before the last that it is given; default all
---@field width? integer the count of its numbers, once it has been called

---@alias kbp.Feature integer|kbp.LuaFeature|fun(history: kbp.Series): any

---@class kbp.Features
---@field names string[] of the assets
---@field horizons integer[]
---@field functions kbp.LuaFeature[]
---@field span? integer the periods that risk is measured over, if it is
local Features = {}
Features.__index = Features

local LUA_FEATURE = {
  compute = { check.func, required = true },
  name = { check.string },
  lookback = { check.integer { min = 0 } },
}

local ITEM = check.either(check.integer { min = 1 }, check.func, {
  wants = "a table with compute",
  accept = function(item)
    if type(item) == "table" and item.compute then
      return check.options("a Lua feature", item, LUA_FEATURE)
    end
  end,
})

local LIST = check.array(ITEM)

---Accepts one feature or a list of them, and gives a list.
---@type kbp.Rule
features.rule = {
  wants = "a count of rows, a function or a table with compute, or a list",
  accept = function(value)
    return LIST.accept(value) or LIST.accept { value }
  end,
}

---@param list kbp.Feature[]
---@return integer[] horizons
---@return kbp.LuaFeature[] functions
function features.split(list)
  local horizons, functions, named = {}, {}, {}
  for _, item in ipairs(list) do
    if type(item) == "number" then
      horizons[#horizons + 1] = item
    else
      local given = type(item) == "table" and item or { compute = item }
      local name = given.name or ("feature%d"):format(#functions + 1)
      if named[name] then
        check.fail("features", "two are named %s", check.show(name))
      end
      named[name] = true
      functions[#functions + 1] =
        { compute = given.compute, name = name, lookback = given.lookback }
    end
  end
  return horizons, functions
end

---@param parts table the fields of kbp.Features
---@return kbp.Features
function features.new(parts)
  return setmetatable(parts, Features)
end

---The rows up to `last`. Plain rows and matrices have no dates to give.
---@param self kbp.Features
---@param prices any
---@param first integer
---@param last integer
---@return kbp.Series
local function history_of(self, prices, first, last)
  if series.is(prices) then
    return prices:slice(first, last)
  end
  local values = type(prices) == "userdata" and prices:slice(first, last)
    or core.matrix(table.move(prices, first, last, 1, {}), "the history")
  return {
    names = table.move(self.names, 1, #self.names, 1, {}),
    values = values,
  }
end

local OUTPUT = check.either(check.number(), check.array(check.number()))

---@param where string
---@param feature kbp.LuaFeature
---@param history kbp.Series
---@return number[]
local function evaluate(where, feature, history)
  local rows, given = history.values.rows, feature.compute(history)
  local numbers = OUTPUT.accept(given)
  numbers = type(numbers) == "number" and { numbers } or numbers
  if not numbers then
    local template = "%s must return a finite number or an array of them, "
      .. "but gave %s for a history of %d rows"
    check.fail(where, template, feature.name, check.show(given), rows)
  end
  feature.width = feature.width or #numbers
  if #numbers ~= feature.width then
    local template = "%s returned %d numbers, but %d before"
    check.fail(where, template, feature.name, #numbers, feature.width)
  end
  return numbers
end

---@param prices any a series, a matrix or an array of rows
---@return kbp.Matrix|number[][]
function features.values(prices)
  return series.is(prices) and prices.values or prices
end

---Reads no row after `row`.
---@param where string
---@param prices any a series, a matrix or an array of rows
---@param row integer
---@return number[] inputs each feature's numbers in turn, the horizons first
function Features:observe(where, prices, row)
  local values, assets = features.values(prices), #self.names
  local inputs =
    core.trailing_returns(values, row, assets, self.horizons, where)
  for _, feature in ipairs(self.functions) do
    local first = math.max(1, row - (feature.lookback or row))
    local numbers =
      evaluate(where, feature, history_of(self, prices, first, row))
    table.move(numbers, 1, #numbers, #inputs + 1, inputs)
  end
  return inputs
end

---@class kbp.Recent
---@field returns kbp.Matrix a row per period
---@field volatility number their root mean square

---The periods up to `row`, if risk is measured.
---@param where string
---@param prices any as for `observe`
---@param row integer
---@return kbp.Recent?
function Features:recent(where, prices, row)
  local longest = self.span
  if longest then
    local values, span = features.values(prices), math.min(row - 1, longest)
    local returns, volatility =
      core.recent_returns(values, row, #self.names, span, where)
    return { returns = returns, volatility = volatility }
  end
end

---The asset that each input describes, or 0 where it describes them all. It
---is known once a row has been observed.
---@param holdings boolean whether a position follows the features
---@return integer[]
function Features:owners(holdings)
  local owners, assets = {}, #self.names
  local function add(width)
    for i = 1, width do
      owners[#owners + 1] = width == assets and i or 0
    end
  end
  for _ = 1, #self.horizons do
    add(assets)
  end
  for _, feature in ipairs(self.functions) do
    add(feature.width)
  end
  add(holdings and assets or 0)
  return owners
end

---Everything but the code of the Lua features.
---@return table
function Features:state()
  local functions = {}
  for i, feature in ipairs(self.functions) do
    functions[i] = {
      name = feature.name,
      lookback = feature.lookback,
      width = feature.width,
    }
  end
  return {
    names = self.names,
    horizons = self.horizons,
    functions = functions,
    span = self.span,
  }
end

local COUNT = check.integer { min = 1 }

local NONE = check.rule("empty", function(value)
  return type(value) == "table" and next(value) == nil
end)

local SAVED_FUNCTION = saved.record("a Lua feature", { name = check.string }, {
  lookback = LUA_FEATURE.lookback[1],
  width = COUNT,
})

---Accepts what Features:state gives.
features.saved = saved.record("the features", {
  names = check.array(check.string),
  horizons = check.either(check.array(COUNT), NONE),
  functions = check.either(check.array(SAVED_FUNCTION), NONE),
}, { span = COUNT })

---The functions that a caller supplies, by name.
---@param given any a table of functions by name, or features as for a run
---@return table<string, any>
local function supplied_functions(given)
  if type(given) == "table" and given[1] == nil and not given.compute then
    return given
  end
  local list = check.value("kbp.load", "features", given, features.rule)
  local by_name = {}
  for _, feature in ipairs(select(2, features.split(list))) do
    by_name[feature.name] = feature.compute
  end
  return by_name
end

---@param state table from Features:state
---@param given any the Lua features, which a file does not hold
---@return kbp.Features
function features.restore(state, given)
  local supplied, missing = supplied_functions(given or {}), {}
  for _, feature in ipairs(state.functions) do
    feature.compute = check.func.accept(supplied[feature.name])
    if not feature.compute then
      missing[#missing + 1] = check.show(feature.name)
    end
  end
  if #missing > 0 then
    local template = "this controller needs the Lua features %s: "
      .. "give their functions in the option features"
    check.fail("kbp.load", template, table.concat(missing, ", "))
  end
  return features.new(state)
end

return features
