-- kbp signal: a saved controller's next position.
local calendar = require "kbp.data.calendar"
local check = require "kbp.check"
local flags = require "kbp.cli.flags"
local format = require "kbp.report.format"
local is_controller = require("kbp.controller").rule.accept
local kbp = require "kbp"
local options = require "kbp.experiment.options"
local prices = require "kbp.cli.prices"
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
  local supplied = { features = flags.script(arguments).features }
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

---@param names string[]
---@param flag string
---@param word string
---@param rule kbp.Rule
---@return number[]
local function per_asset(names, flag, word, rule)
  return options.per_asset(WHERE, flag, flags.value(word), names, rule)
end

---@class kbp.Signal
---@field name string
---@field price number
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
  { "price", text.number },
  { "holding", FRACTION },
  { "position", FRACTION },
  { "aim", FRACTION },
  { "lots", format.count },
}

local PAGE = [[
Decided on %s, at lag %d, by a controller trained to %s

%s

The position moves %g%% of the way from the holding to the aim. Next time give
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
    for c, column in ipairs(COLUMNS) do
      local value = one[column[1]]
      rows[1][c + 1] = value and column[1]
      rows[i + 1][c + 1] = value and column[2](value)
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
      fields[#fields + 1] = value
        and quoted(column[1]) .. ": " .. text.number(value)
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
  local history = controller:own_assets(prices.read(arguments))
  series.check_prices(WHERE, history)
  local names = controller.names
  local holdings =
    per_asset(names, "--holdings", arguments.holdings or "0", check.number())
  local signals = signals_of(controller, history, holdings)
  check_frequency(controller, history)
  if arguments.capital then
    local capital = flags.value(arguments.capital)
    local units = per_asset(names, "--lot", arguments.lot or "1", SIZE)
    add_lots(signals, check.value(WHERE, "--capital", capital, SIZE), units)
  end
  local write = arguments.json and as_json or as_table
  local page = write(controller, history.dates[#history.dates], signals)
  assert(io.stdout:write(page, "\n"))
  assert(io.stdout:flush())
end

return signal
