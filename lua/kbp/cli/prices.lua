-- The price files of a command, and the flags that say how to read them.
local calendar = require "kbp.data.calendar"
local kbp = require "kbp"

local prices = {}

---Adds the FILE... argument and the reading flags.
---@param parser table
function prices.configure(parser)
  parser:argument("files", "Price files."):args("+"):argname "FILE"
end

---@param arguments table
---@return kbp.Series
function prices.read(arguments)
  local series, message = kbp.read_prices(arguments.files)
  return series or error(message, 0)
end

---One line on what was read.
---@param series kbp.Series
---@return string
function prices.summary(series)
  local dates = series.dates
  return ("%s: %d %s rows, %s to %s"):format(
    table.concat(series.names, ", "),
    #dates,
    calendar.frequency(dates),
    dates[1],
    dates[#dates]
  )
end

return prices
