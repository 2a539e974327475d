-- The price files of a command, and the flags that say how to read them.
local calendar = require "kbp.data.calendar"
local kbp = require "kbp"
local refusal = require "kbp.data.refusal"
local survey = require "kbp.data.survey"

local prices = {}

---@param value string
---@return string
local function to_delimiter(value)
  return (value == "tab" or value == "\\t") and "\t" or value
end

---@param value string
---@return number|string the text itself if it is no number, to be refused
local function to_number(value)
  return tonumber(value) or value
end

---@class kbp.ReadingFlag
---@field [1] string the option of kbp.read_prices or kbp.roll
---@field [2] string what the help calls its value
---@field [3] string the help
---@field flag? string if it is not the option's name
---@field is_list? boolean
---@field rolls? boolean whether it implies --roll
---@field convert? fun(value: string): any

---@type kbp.ReadingFlag[]
local FLAGS = {
  { "assets", "NAME", "Keep this asset; may be repeated.", is_list = true },
  {
    "column",
    "COLUMN",
    "Take prices from this label or number; may be repeated.",
    is_list = true,
  },
  { "date_column", "COLUMN", "The column of dates." },
  { "symbol_column", "COLUMN", "The column of each row's asset, or none." },
  { "date_order", "ORDER", "dmy, mdy, ymd or ym." },
  { "decimal", "MARK", "The decimal mark: . or ," },
  {
    "delimiter",
    "MARK",
    "What parts the cells, or tab.",
    convert = to_delimiter,
  },
  { "encoding", "NAME", "Such as UTF-16 or windows-1252." },
  {
    "utc_offset",
    "HOURS",
    "The zone of times that have none.",
    convert = to_number,
  },
  { "contract_column", "COLUMN", "The column of contracts.", rolls = true },
  {
    "lead",
    "DAYS",
    "Roll this long before the month of delivery.",
    flag = "roll_lead",
    convert = to_number,
    rolls = true,
  },
}

---Adds the FILE... argument and the reading flags.
---@param parser table
---@param optional? boolean whether the command can do without files
function prices.configure(parser, optional)
  local count = optional and "*" or "+"
  parser:argument("files", "Price files."):args(count):argname "FILE"
  local added = {}
  for i, flag in ipairs(FLAGS) do
    local name = "--" .. (flag.flag or flag[1]):gsub("_", "-")
    added[i] = parser:option(name, flag[3]):argname(flag[2])
    added[i]:count(flag.is_list and "*" or "0-1")
  end
  added[#added + 1] =
    parser:flag("--roll", "The files hold futures contracts: roll them.")
  parser:group("Reading the files", table.unpack(added))
end

---Reads the files, or raises.
---@param arguments table
---@return kbp.Series
function prices.read(arguments)
  local options, rolls = {}, arguments.roll
  for _, flag in ipairs(FLAGS) do
    local value = arguments[flag.flag or flag[1]]
    if value and (not flag.is_list or #value > 0) then
      options[flag[1]] = flag.convert and flag.convert(value) or value
      rolls = rolls or flag.rolls
    end
  end
  local read = rolls and kbp.roll or kbp.read_prices
  local series, message = read(arguments.files, options)
  return series or error(message, 0)
end

---Such as "1 date" and "2 dates".
---@param count integer
---@param noun string
---@return string
function prices.counted(count, noun)
  return ("%d %s%s"):format(count, noun, count == 1 and "" or "s")
end

---The labels or numbers of the columns that hold the prices, where the names
---of the assets do not tell them.
---@param series kbp.Series
---@return string?
local function source_columns(series)
  local is_told, labels = {}, {}
  for _, name in ipairs(series.names) do
    is_told[name] = true
  end
  for _, file in ipairs(series.reading and series.reading.files or {}) do
    for _, column in ipairs(file.columns) do
      local is_price = column.use == "price"
      if is_price and not (is_told[column.title] or column.is_asset) then
        labels[#labels + 1], is_told[column.title] = column.title, true
      end
    end
  end
  return labels[1] and refusal.list(labels)
end

---One line on what was read.
---@param series kbp.Series
---@return string
function prices.summary(series)
  local dates, source = series.dates, source_columns(series)
  local parts = {
    ("%s%s: %s, %s to %s"):format(
      refusal.list(series.names),
      source and " from " .. source or "",
      prices.counted(#dates, calendar.frequency(dates) .. " row"),
      dates[1],
      dates[#dates]
    ),
  }
  local dropped = series.reading and series.reading.dropped or 0
  if dropped > 0 then
    parts[#parts + 1] = prices.counted(dropped, "date") .. " dropped"
  end
  for _, file in ipairs(series.reading and series.reading.files or {}) do
    parts[#parts + 1] = not file.is_sorted
        and file.path .. " is out of order, and was sorted"
      or nil
  end
  local jumps = #survey.jumps(series)
  if jumps > 0 then
    parts[#parts + 1] = prices.counted(jumps, "jump") .. " (see kbp inspect)"
  end
  return table.concat(parts, "; ")
end

return prices
