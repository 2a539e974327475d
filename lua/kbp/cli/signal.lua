-- kbp signal: a saved controller's next position.
local calendar = require "kbp.data.calendar"
local check = require "kbp.check"
local flags = require "kbp.cli.flags"
local format = require "kbp.report.format"
local is_controller = require("kbp.controller").rule.accept
local kbp = require "kbp"
local learn = require "kbp.learn"
local options = require "kbp.experiment.options"
local prices = require "kbp.cli.prices"
local say = require "kbp.cli.say"
local series = require "kbp.data.series"
local summary = require "kbp.report.summary"
local text = require "kbp.text"

local signal = { summary = "Print a saved controller's next position." }

local WHERE = "signal"

---@param parser table
function signal.configure(parser)
  parser
    :argument("controller", "A file from kbp run --save.")
    :argname "CONTROLLER"
  prices.configure(parser)
  parser
    :option("--holdings", "The last decision (flat). Write --holdings=-0.1,0.2")
    :argname "X,..."
  parser:option("--capital", "Give the position in lots too."):argname "AMOUNT"
  parser:option("--lot", "Units in a lot (1), or per asset."):argname "N[,...]"
  parser:flag("--json", "Print JSON.")
  flags.configure_script(parser)
end

---@param arguments table
---@return kbp.Controller
local function load_controller(arguments)
  local script = flags.script(arguments)
  local kernel = learn.is(script.model) and script.model.options.kernel or nil
  local supplied =
    { features = script.features, kernel = check.func.accept(kernel) }
  local loaded = assert(kbp.load(arguments.controller, supplied))
  if not is_controller(loaded) then
    check.fail(WHERE, "%s is not a controller", arguments.controller)
  end
  return loaded
end

---@param controller kbp.Controller
---@param history kbp.Series
local function check_frequency(controller, history)
  local frequency = calendar.frequency(history.dates)
  if frequency ~= controller.frequency then
    local template = "the controller was trained on %s prices, but these are %s"
    check.fail(WHERE, template, controller.frequency, frequency)
  end
end

---One number is one asset's holding, and never stands for them all.
---@param controller kbp.Controller
---@param word? string
---@return number[]
local function holdings_of(controller, word)
  local given = word and flags.value(word) or controller:flat()
  given = type(given) == "table" and given or { given }
  local names = controller.names
  return options.per_asset(WHERE, "--holdings", given, names, check.number())
end

---@class kbp.Signal
---@field name string
---@field contract? string of a rolled future: the one to hold
---@field price number the last; of the contract, if there is one
---@field holding number
---@field position number
---@field aim number
---@field lots? number with --capital: the position, in whole lots

---@param controller kbp.Controller
---@param history kbp.Series
---@param holdings number[]
---@return kbp.Signal[]
local function signals_of(controller, history, holdings)
  local position, aim = controller:decide(history, holdings)
  local last = history.values:row(history.values.rows)
  local signals = {}
  for i, name in ipairs(controller.names) do
    signals[i] = {
      name = name,
      price = last[i],
      holding = holdings[i],
      position = position[i],
      aim = aim[i],
    }
  end
  return signals
end

---A rolled series is adjusted, so lots go by the price of the contract held.
---@param signals kbp.Signal[]
---@param held table<string, kbp.Holding> by asset
local function add_contracts(signals, held)
  for _, one in ipairs(signals) do
    if held[one.name] then
      one.contract, one.price = held[one.name].contract, held[one.name].price
    end
  end
end

---@param signals kbp.Signal[]
---@param capital number
---@param units number[] in a lot of each asset
local function add_lots(signals, capital, units)
  for i, one in ipairs(signals) do
    one.lots = math.floor(one.position * capital / (one.price * units[i]) + 0.5)
  end
end

local FRACTION = format.fixed(4)

local COLUMNS = {
  { "contract", tostring },
  { "price", text.number },
  { "holding", FRACTION },
  { "position", FRACTION },
  { "aim", FRACTION },
  { "lots", format.count },
}

local PAGE = [[
Decided on %s, at lag %d, by a controller trained to %s

%s

The position moves %.3g%% of the way from the holding to the aim. Next time give
%s]]

---@param controller kbp.Controller
---@param date string
---@param signals kbp.Signal[]
---@return string
local function as_table(controller, date, signals)
  local rows, position = { { "" } }, {}
  for i, one in ipairs(signals) do
    position[i] = one.position
    rows[i + 1] = { (one.name:gsub("%c", "?")) }
  end
  for _, column in ipairs(COLUMNS) do
    local field, write = column[1], column[2]
    if signals[1][field] then
      table.insert(rows[1], field)
      for i, one in ipairs(signals) do
        table.insert(rows[i + 1], write(one[field]))
      end
    end
  end
  local lag, speed = controller.lag, controller.tuning.speed
  local body = summary.align(rows)
  return text.format(
    PAGE,
    date,
    lag,
    controller.date,
    body,
    100 * speed,
    flags.holdings(position)
  )
end

---@param word string
---@return string
local function quoted(word)
  local escaped = word:gsub('[\0-\31"\\]', function(character)
    return ("\\u%04x"):format(character:byte())
  end)
  return '"' .. escaped .. '"'
end

---@param controller kbp.Controller
---@param date string
---@param signals kbp.Signal[]
---@return string
local function as_json(controller, date, signals)
  local objects = {}
  for i, one in ipairs(signals) do
    local fields = { '"name": ' .. quoted(one.name) }
    for _, column in ipairs(COLUMNS) do
      local value = one[column[1]]
      local write = type(value) == "string" and quoted or text.number
      fields[#fields + 1] = value and quoted(column[1]) .. ": " .. write(value)
    end
    objects[i] = "  {" .. table.concat(fields, ", ") .. "}"
  end
  local template = '{"date": "%s", "lag": %d, "assets": [\n%s\n]}'
  return template:format(date, controller.lag, table.concat(objects, ",\n"))
end

local SIZE = check.number { min = 1e-9, max = 1e18 }

---@param arguments table
function signal.run(arguments)
  local controller = load_controller(arguments)
  local read = prices.read(arguments)
  controller:locate(read)
  local history = read:select(controller.names)
  local first = math.max(1, #history.dates - controller.history + 1)
  series.check_prices(WHERE, history:slice(first))
  local holdings = holdings_of(controller, arguments.holdings)
  local signals = signals_of(controller, history, holdings)
  check_frequency(controller, history)
  add_contracts(signals, read.reading.held)
  if arguments.capital then
    local capital = flags.value(arguments.capital)
    local lot = flags.value(arguments.lot or "1")
    local units = options.per_asset(WHERE, "--lot", lot, controller.names, SIZE)
    add_lots(signals, check.value(WHERE, "--capital", capital, SIZE), units)
  elseif arguments.lot then
    check.fail(WHERE, "--lot needs --capital")
  end
  local write = arguments.json and as_json or as_table
  say(write(controller, history.dates[#history.dates], signals))
end

return signal
