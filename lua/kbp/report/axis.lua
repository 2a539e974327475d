-- Axes: where a value falls, and which values get a label.
local format = require "kbp.report.format"
local text = require "kbp.text"

local axis = {}

---@class kbp.AxisOptions
---@field label? string
---@field percent? boolean show fractions as percentages
---@field log? boolean a logarithmic scale, for positive values

---@class kbp.Axis
---@field label? string
---@field place fun(value: number): number 0 at one end and 1 at the other
---@field show fun(value: number): string
---@field ticks { [1]: number, [2]: string }[] values and their labels

local MOST_TICKS = 8
local MONTHS = "JanFebMarAprMayJunJulAugSepOctNovDec"

---@param month integer
---@return string
function axis.month_name(month)
  return MONTHS:sub(3 * month - 2, 3 * month)
end

---The least and the greatest finite value in some arrays; 0 and 0 for none.
---@param arrays number[][]
---@return number low
---@return number high
function axis.range(arrays)
  local low, high = math.huge, -math.huge
  for _, values in ipairs(arrays) do
    for _, value in ipairs(values) do
      if value - value == 0 then
        low, high = value < low and value or low, value > high and value or high
      end
    end
  end
  if low > high then
    return 0, 0
  end
  return low, high
end

---The least of 1, 2 and 5 times a power of ten that needs few enough ticks.
---@param span number
---@return number
local function round_step(span)
  local least = span / (MOST_TICKS - 1)
  local power = 10 ^ math.floor(math.log(least, 10))
  for _, factor in ipairs { 1, 2, 5 } do
    if factor * power >= least then
      return factor * power
    end
  end
  return 10 * power
end

---A round number in few characters, such as 500, 20k or 1.5M.
---@param x number
---@return string
local function compact(x)
  for _, unit in ipairs { { 1e9, "G" }, { 1e6, "M" }, { 1e3, "k" } } do
    if math.abs(x) >= unit[1] and math.abs(x) < 1e12 then
      return text.format("%.10g%s", x / unit[1], unit[2])
    end
  end
  return text.format("%.10g", x)
end

---Just the digits that tell apart ticks `step` apart.
---@param step number
---@param percent? boolean
---@return kbp.Format
local function tick_format(step, percent)
  local decimals = -math.floor(math.log(step, 10) + 1e-9)
  if decimals > 9 or decimals < (percent and -9 or -2) then
    return compact
  elseif percent then
    return format.percent(math.max(0, decimals - 2))
  end
  return decimals > 0 and format.fixed(decimals) or format.count
end

---@param low number
---@param high number
---@param options kbp.AxisOptions
---@return kbp.Axis
local function linear(low, high, options)
  if high - low <= 1e-7 * math.abs(high) + 1e-300 then
    local margin = math.abs(high) > 1e-290 and 0.1 * math.abs(high) or 0.01
    low, high = low - margin, high + margin
  end
  local step, ticks = round_step(high - low), {}
  local label = tick_format(step, options.percent)
  for i = math.ceil(low / step - 1e-9), math.floor(high / step + 1e-9) do
    ticks[#ticks + 1] = { i * step, label(i * step) }
  end
  return {
    ticks = ticks,
    show = options.percent and format.percent(2) or format.general,
    place = function(value)
      return (value - low) / (high - low)
    end,
  }
end

---@param low number
---@param high number
---@return kbp.Axis
local function logarithmic(low, high)
  local first = math.log(low, 10)
  local span, ticks = math.max(math.log(high, 10) - first, 1), {}
  local stride = math.ceil(span / MOST_TICKS)
  for power = math.floor(first), math.floor(first + span + 1e-9), stride do
    for _, factor in ipairs(span < 3 and { 1, 2, 5 } or { 1 }) do
      local value = factor * 10 ^ power
      local past = math.log(value, 10) - first
      if past >= -1e-9 and past <= span + 1e-9 then
        ticks[#ticks + 1] = { value, compact(value) }
      end
    end
  end
  return {
    ticks = ticks,
    show = format.general,
    place = function(value)
      return (math.log(value, 10) - first) / span
    end,
  }
end

---An axis that holds every finite value in the arrays.
---@param arrays number[][]
---@param options? kbp.AxisOptions
---@param margin? number room at each end, as a fraction of a linear range
---@return kbp.Axis
function axis.numbers(arrays, options, margin)
  options = options or {}
  local low, high = axis.range(arrays)
  local room = (margin or 0) * (high - low)
  local made = options.log and low > 0 and logarithmic(low, high)
    or linear(low == 0 and 0 or low - room, high + room, options)
  made.label = options.label
  return made
end

---@param date string
---@return string
local function month_of(date)
  return axis.month_name(tonumber(date:sub(6, 7)) --[[@as integer]])
end

---Years, months, days and minutes: the length of the start of a date that
---they share, and their label.
---@type { [1]: integer, [2]: fun(date: string): string }[]
local UNITS = {
  {
    4,
    function(date)
      return date:sub(1, 4)
    end,
  },
  {
    7,
    function(date)
      return month_of(date) .. " " .. date:sub(1, 4)
    end,
  },
  {
    10,
    function(date)
      return tonumber(date:sub(9, 10)) .. " " .. month_of(date)
    end,
  },
  {
    16,
    function(date)
      return date:sub(12, 16)
    end,
  },
}

---The rows at which the first `length` characters of the date change.
---@param dates string[]
---@param length integer
---@return integer[]
local function boundaries(dates, length)
  local rows, last = {}, dates[1]:sub(1, length)
  for row, date in ipairs(dates) do
    local start = date:sub(1, length)
    if start ~= last then
      rows[#rows + 1], last = row, start
    end
  end
  return rows
end

---@param dates string[]
---@return { [1]: number, [2]: string }[]
local function date_ticks(dates)
  for _, unit in ipairs(UNITS) do
    local rows, ticks = boundaries(dates, unit[1]), {}
    if #rows >= 3 then
      for i = 1, #rows, math.ceil(#rows / MOST_TICKS) do
        ticks[#ticks + 1] = { rows[i], unit[2](dates[rows[i]]) }
      end
      return ticks
    end
  end
  return { { 1, dates[1] } }
end

---An axis of row numbers, labelled by date. Closed hours take no room.
---@param dates string[]
---@return kbp.Axis
function axis.dates(dates)
  return {
    ticks = date_ticks(dates),
    show = function(row)
      return dates[row]
    end,
    place = function(row)
      return (row - 1) / math.max(#dates - 1, 1)
    end,
  }
end

---An axis of equal bands, the first at the top, labelled by name.
---@param names string[]
---@return kbp.Axis
function axis.names(names)
  local ticks = {}
  for row, name in ipairs(names) do
    ticks[row] = { row, name }
  end
  return {
    ticks = ticks,
    show = function(row)
      return names[row]
    end,
    place = function(row)
      return 1 - (row - 0.5) / #names
    end,
  }
end

return axis
