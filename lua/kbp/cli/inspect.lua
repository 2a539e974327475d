-- kbp inspect: shows what was understood of price files.
local calendar = require "kbp.data.calendar"
local prices = require "kbp.cli.prices"
local refusal = require "kbp.data.refusal"
local say = require "kbp.cli.say"
local survey = require "kbp.data.survey"
local text = require "kbp.text"

local inspect = {
  summary = "Show how price files are read, and their gaps and jumps.",
  configure = prices.configure,
}

local MOST_SHOWN = 10

local MARKS = {
  [","] = "comma",
  [";"] = "semicolon",
  ["\t"] = "tab",
  ["."] = "point",
}

local ORDERS = {
  dmy = "day, month, year",
  mdy = "month, day, year",
  ymd = "year, month, day",
  ym = "year, month",
}

---@param heading string
---@param template string
---@param ... any
local function show(heading, template, ...)
  say(("  %-11s%s"):format(heading, text.format(template, ...)))
end

---Shows the first few items, each on a line.
---@generic T
---@param heading string
---@param items T[]
---@param describe fun(item: T): string
local function show_list(heading, items, describe)
  for i = 1, math.min(#items, MOST_SHOWN) do
    show(i == 1 and heading or "", "%s", describe(items[i]))
  end
  if #items > MOST_SHOWN then
    show("", "and %d more", #items - MOST_SHOWN)
  elseif #items == 0 then
    show(heading, "none")
  end
end

---@param file kbp.FileReading
---@param use? string
---@return string?
local function columns_for(file, use)
  local titles, seen = {}, {}
  for _, column in ipairs(file.columns) do
    if column.use == use and not seen[column.title] then
      titles[#titles + 1], seen[column.title] = column.title, true
    end
  end
  return titles[1] and refusal.list(titles)
end

---@param file kbp.FileReading
local function show_file(file)
  say(file.path)
  local rows = prices.counted(file.rows, "row")
  local others = prices.counted(file.other_rows, "other line")
  show("table", "%s, %s", rows, others)
  show("delimiter", "%s", MARKS[file.delimiter] or file.delimiter)
  local notes = { columns_for(file, "date") }
  notes[#notes + 1] = ORDERS[file.date_order]
  notes[#notes + 1] = file.is_utc and "in UTC" or nil
  notes[#notes + 1] = not file.is_sorted and "not in order, so sorted" or nil
  show("dates", "%s", table.concat(notes, "; "))
  for _, use in ipairs { "time", "symbol", "contract", "price" } do
    local titles = columns_for(file, use)
    if titles then
      show(use .. "s", "%s", titles)
    end
  end
  show("decimal", "%s", MARKS[file.decimal] or "none")
  show("not used", "%s", columns_for(file, nil) or "none")
end

---@param series kbp.Series
---@param column integer
---@return string
local function describe_asset(series, column)
  local name, values, reading =
    series.names[column], series.values, series.reading
  local line = text.format(
    "%s: %.8g to %.8g",
    name,
    values:get(1, column),
    values:get(values.rows, column)
  )
  if reading and reading.missing[name] > 0 then
    line = ("%s; lacks %s"):format(
      line,
      prices.counted(reading.missing[name], "date")
    )
  end
  local held = reading and reading.held[name]
  if held and series.rolls then
    local rolls = 0
    for _, flag in ipairs(series.rolls:column(column)) do
      rolls = rolls + flag
    end
    local template = "%s; %s, now in %s at %.8g"
    line = text.format(
      template,
      line,
      prices.counted(rolls, "roll"),
      held.contract,
      held.price
    )
  end
  return line
end

---@param series kbp.Series
---@param jump kbp.Jump
---@return string
local function describe_jump(series, jump)
  local row, column = jump.row, jump.column
  return text.format(
    "%s on %s: %.8g to %.8g%s",
    series.names[column],
    series.dates[row],
    series.values:get(row - 1, column),
    series.values:get(row, column),
    jump.split and (", like a %s split"):format(jump.split) or ""
  )
end

---@param series kbp.Series
local function show_series(series)
  local dates, columns = series.dates, {}
  for column = 1, #series.names do
    columns[column] = column
  end
  say "series"
  show("rows", "%d, %s to %s", #dates, dates[1], dates[#dates])
  local frequency, periods = calendar.frequency(dates), calendar.periods(dates)
  show("frequency", "%s, %.0f a year", frequency, periods)
  show("dropped", "%s", prices.counted(series.reading.dropped, "date"))
  show_list("assets", columns, function(column)
    return describe_asset(series, column)
  end)
  show_list("gaps", survey.gaps(series), function(gap)
    return ("%s to %s"):format(dates[gap.row - 1], dates[gap.row])
  end)
  show_list("jumps", survey.jumps(series), function(jump)
    return describe_jump(series, jump)
  end)
end

---@param arguments table
function inspect.run(arguments)
  local series = prices.read(arguments)
  for _, file in ipairs(series.reading.files) do
    show_file(file)
  end
  show_series(series)
end

return inspect
