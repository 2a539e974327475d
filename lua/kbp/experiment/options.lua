-- An experiment's options: their rules, the preset, and the defaults that
-- depend on the prices.
local calendar = require "kbp.data.calendar"
local check = require "kbp.check"
local features = require "kbp.controller.features"
local member = require "kbp.controller.member"
local series = require "kbp.data.series"
local utility = require "kbp.measure.utility"

local options = {}

local WHERE = "kbp.experiment"

local MAX_ASSETS, MAX_PRICES, MAX_WINDOW = 500, 10000000, 10000

-- The defaults of a daily file of FULL_ROWS or more.
local HORIZONS, TRAIN, FULL_ROWS, DAILY = { 1, 22, 252, 378 }, 1008, 2000, 252

-- The paper's windows, whose proportions other lengths keep.
local WINDOW, STRIDE, TRIM = 30, 8, 7

-- The paper's cost in the search, and the most periods of a daily file.
local LABEL_COST, MOST_DAYS = 0.005, 366

-- The test's two periods and the row that they start from.
local LEAST_TEST = 3

---The benchmarks learn the sign of the return over `rows` that ends `ahead`.
options.SIGN = { rows = 22, ahead = 10 }

local KERNELS = { "linear", "gaussian" }
local STRATEGIES = { "kbp", "krr_sign", "linear_sign", "buy_and_hold" }

---Every option of an experiment, with the defaults filled in.
---@class kbp.Settings
---@field prices kbp.Series
---@field preset? "paper"
---@field utility any
---@field k integer
---@field window integer
---@field stride integer
---@field trim integer
---@field label_cost number|table
---@field max_position integer
---@field max_trade integer
---@field compound boolean
---@field features kbp.Feature[]
---@field warmup integer
---@field model any
---@field kernel string[]
---@field structure string[]
---@field sigma number
---@field lambda number
---@field rank integer|false
---@field weighted boolean
---@field target "position"|"trade"
---@field holdings boolean
---@field train integer
---@field cost number|table
---@field lag integer
---@field speed number|"auto"
---@field volatility number|false
---@field max_leverage number
---@field risk_free number|number[]|kbp.Series
---@field futures boolean
---@field periods number
---@field strategies string[]
---@field threads? integer
---@field seed integer

---Accepts one of the choices or an array of them, and gives an array with no
---repeats.
---@param choices string[]
---@return kbp.Rule
local function some_of(choices)
  local one = check.one_of(choices)
  local list = check.array(one)
  return {
    wants = one.wants .. ", or an array of those",
    accept = function(value)
      local seen, distinct = {}, {}
      for _, choice in ipairs(list.accept(value) or { one.accept(value) }) do
        distinct[#distinct + 1] = not seen[choice] and choice or nil
        seen[choice] = true
      end
      return distinct[1] and distinct or nil
    end,
  }
end

local function count(least, most)
  return check.integer { min = least, max = most or MAX_PRICES }
end

local function or_false(rule)
  return check.either(rule, check.one_of { false })
end

local POSITIVE = check.number { min = 1e-6, max = 1e12 }
local FRACTION = check.number { min = 0, max = 1 }
local COST =
  check.either(FRACTION, check.rule("one per asset", check.table.accept))

options.model = check.rule("a model with fit and predict", function(model)
  return type(model) == "table"
    and check.func.accept(model.fit)
    and check.func.accept(model.predict)
end)

local MODEL = check.either(
  check.one_of { "krr" },
  options.model,
  check.rule("a function that makes one", check.func.accept)
)

---The rule of each option, and its default unless that depends on others.
---@type table<string, kbp.Option>
options.schema = {
  prices = { series.rule, required = true },
  preset = { check.one_of { "paper" } },
  utility = { utility.rule, default = "sharpe" },
  k = { count(1, 1e15), default = 1000000 },
  window = { count(2, MAX_WINDOW), default = WINDOW },
  stride = { count(1, MAX_WINDOW) },
  trim = { count(0, MAX_WINDOW) },
  label_cost = { COST },
  max_position = { count(1), default = 1 },
  max_trade = { count(1), default = 1 },
  compound = { check.boolean, default = false },
  features = { features.rule },
  warmup = { count(0) },
  model = { MODEL, default = "krr" },
  kernel = { some_of(KERNELS), default = KERNELS },
  structure = { some_of(member.structures) },
  sigma = { POSITIVE, default = 3 },
  lambda = { POSITIVE, default = 10 },
  rank = { or_false(count(1, 4096)), default = 64 },
  weighted = { check.boolean, default = true },
  target = { check.one_of { "position", "trade" }, default = "position" },
  holdings = { check.boolean, default = false },
  train = { count(1) },
  cost = { COST, default = 0.0005 },
  lag = { count(0), default = 1 },
  speed = {
    check.either(check.number { above = 0, max = 1 }, check.one_of { "auto" }),
    default = "auto",
  },
  volatility = { or_false(check.number { above = 0, max = 2 }), default = 0.1 },
  max_leverage = { POSITIVE, default = 4 },
  risk_free = {
    check.either(check.number(), series.rule, check.array(check.number())),
    default = 0,
  },
  futures = { check.boolean, default = false },
  periods = { POSITIVE },
  strategies = { some_of(STRATEGIES), default = STRATEGIES },
  threads = { check.threads },
  seed = { check.integer { min = 0 }, default = 1 },
}

local PRESETS = {
  paper = {
    kernel = "gaussian",
    structure = "joint",
    rank = false,
    weighted = false,
    holdings = true,
    target = "trade",
    compound = true,
    lag = 0,
    speed = 1,
    cost = 0,
  },
}

---@param given table
---@return kbp.Settings
local function check_given(given)
  local settings = check.options(WHERE, given, options.schema)
  for name, value in pairs(PRESETS[settings.preset] or {}) do
    if given[name] == nil then
      settings[name] = check.value(WHERE, name, value, options.schema[name][1])
    end
  end
  return settings
end

---@param prices kbp.Series
local function check_size(prices)
  local rows, assets = prices.values.rows, prices.values.cols
  if assets > MAX_ASSETS or rows * assets > MAX_PRICES then
    local template = "%d rows of %d assets are past the limit of %d assets "
      .. "and %d prices"
    check.fail(WHERE, template, rows, assets, MAX_ASSETS, MAX_PRICES)
  end
end

---@param given kbp.UtilityLike
local function check_utility(given)
  if utility.new(given).name == "information" then
    local advice = 'give "sharpe" the prices relative to the benchmark'
    check.fail(WHERE, "one benchmark cannot fit every window: %s", advice)
  end
end

---@param x number
---@return integer
local function round(x)
  return math.floor(x + 0.5)
end

---@param settings kbp.Settings
local function settle_windows(settings)
  local window = settings.window
  settings.stride = settings.stride or round(window * STRIDE / WINDOW)
  settings.trim = settings.trim or window * TRIM // WINDOW
  if 2 * settings.trim >= window then
    local template = "trim %d leaves nothing of a window of %d"
    check.fail(WHERE, template, settings.trim, window)
  end
end

---Within the day prices move less from row to row, and at the paper's cost the
---best path would seldom trade. So the cost shrinks as the moves do.
---@param periods number a year
---@return number
function options.label_cost(periods)
  return LABEL_COST * (periods > MOST_DAYS and math.sqrt(DAILY / periods) or 1)
end

---Training needs room for a window to close, and then for the models to be
---tried on rows that they have not seen.
---@param settings kbp.Settings
---@return integer rows
local function least_training(settings)
  local longest = math.max(settings.window, options.SIGN.rows)
  return 2 * (longest + settings.stride) + 3 * settings.lag
end

---The usual horizons, shortened for a file that is short or slower than daily.
---@param settings kbp.Settings
---@return integer[]
local function default_horizons(settings)
  local rows = settings.prices.values.rows
  local spare = rows - least_training(settings) - settings.lag - LEAST_TEST
  local share = math.min(
    rows / FULL_ROWS,
    settings.periods / DAILY,
    spare / HORIZONS[#HORIZONS],
    1
  )
  local horizons = { HORIZONS[1] }
  for i = 2, #HORIZONS do
    horizons[i] = math.max(horizons[i - 1] + 1, round(HORIZONS[i] * share))
  end
  return horizons
end

---A function that states no lookback gets the warm-up of the usual horizons.
---@param settings kbp.Settings
local function settle_features(settings)
  local usual = default_horizons(settings)
  settings.features = settings.features or usual
  local horizons, functions = features.split(settings.features)
  local least, unstated = 0, 0
  for _, horizon in ipairs(horizons) do
    least = math.max(least, horizon)
  end
  for _, feature in ipairs(functions) do
    least = math.max(least, feature.lookback or 0)
    unstated = feature.lookback and unstated or usual[#usual]
  end
  settings.warmup = settings.warmup or math.max(least, unstated)
  if settings.warmup < least then
    local template = "warmup is %d, but the features look back %d rows"
    check.fail(WHERE, template, settings.warmup, least)
  end
end

---A given model takes all the assets at once, unless told otherwise. One that
---cannot be cloned can be only one model.
---@param settings kbp.Settings
local function settle_models(settings)
  local model = settings.model
  local given = model ~= "krr" and type(model) ~= "function"
  settings.structure = settings.structure
    or given and { "joint" }
    or member.structures
  local several = settings.structure[2] or settings.structure[1] == "separate"
  if given and several and not model.clone then
    local advice = "let model be a function that makes one"
    check.fail(WHERE, "this structure needs several models: %s", advice)
  end
end

---@param settings kbp.Settings
local function settle_training(settings)
  local rows, least = settings.prices.values.rows, least_training(settings)
  local usual = round(TRAIN * math.min(1, rows / FULL_ROWS))
  usual = math.min(usual, (rows - settings.warmup) * 2 // 3) -- of what is left
  settings.train = settings.train or math.max(least, usual)
  if settings.train < least then
    local template = "train must be at least %d with this window, stride and "
      .. "lag, got %d"
    check.fail(WHERE, template, least, settings.train)
  end
  local test = settings.lag + LEAST_TEST
  local needed = settings.warmup + settings.train + test
  if rows < needed then
    local template = "too few rows: %d are needed (%d to warm up, %d to train "
      .. "and %d to test), got %d"
    local warmup, train = settings.warmup, settings.train
    check.fail(WHERE, template, needed, warmup, train, test, rows)
  end
end

---Checks the options and makes every choice that they leave open.
---@param given table
---@return kbp.Settings
function options.settle(given)
  local settings = check_given(given)
  check_size(settings.prices)
  series.check_prices(WHERE, settings.prices)
  settings.periods = settings.periods or calendar.periods(settings.prices.dates)
  check_utility(settings.utility)
  settings.label_cost = settings.label_cost
    or options.label_cost(settings.periods)
  options.costs(settings, "label_cost")
  settle_windows(settings)
  settle_features(settings)
  settle_models(settings)
  settle_training(settings)
  return options.copy(settings)
end

---A copy whose options can be changed for another run.
---@param settings kbp.Settings
---@return kbp.Settings
function options.copy(settings)
  return check.options(WHERE, settings, options.schema) --[[@as kbp.Settings]]
end

---The volatility target for one period, if there is one.
---@param settings kbp.Settings
---@return number?
function options.risk(settings)
  local annual = settings.volatility
  return annual and annual / math.sqrt(settings.periods) or nil
end

---A number for each asset, from one number, an array, or a table by name.
---@param where string
---@param option string
---@param given any
---@param names string[]
---@param rule kbp.Rule
---@return number[]
function options.per_asset(where, option, given, names, rule)
  if type(given) == "table" and #given > 0 and #given ~= #names then
    local template = "%s has %d numbers, for %d assets"
    check.fail(where, template, option, #given, #names)
  end
  local numbers = {}
  for i, name in ipairs(names) do
    local number = given
    if type(given) == "table" then
      number = given[i]
        or given[name]
        or check.fail(where, "%s has no number for %s", option, name)
    end
    numbers[i] = check.value(where, option .. " of " .. name, number, rule)
  end
  return numbers
end

---@param settings kbp.Settings
---@param option "cost"|"label_cost"
---@return number[]
function options.costs(settings, option)
  local names = settings.prices.names
  return options.per_asset(WHERE, option, settings[option], names, FRACTION)
end

return options
