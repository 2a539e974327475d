-- What a column of dates says about time: its frequency and periods a year.
local check = require "kbp.check"
local core = require "kbp.core"

local calendar = {}

local MINUTE, HOUR, DAY = 60, 3600, 86400
local YEAR = 365.25 * DAY

---A clock change or an early close can shorten the step between daily rows.
calendar.SHORTEST_DAY = 20 * HOUR

-- The usual frequencies above a day, and the steps in days that each allows.
local SLOW = {
  { name = "weekly", periods = 52, least = 6, most = 8 },
  { name = "monthly", periods = 12, least = 27, most = 33 },
  { name = "quarterly", periods = 4, least = 88, most = 94 },
  { name = "yearly", periods = 1, least = 360, most = 370 },
}

calendar.DAY = DAY

---Accepts "2003-01-02" and "2003-01-02 09:35:00".
calendar.date = check.rule(
  'a date as "2003-01-02" or "2003-01-02 09:35:00"',
  core.date_seconds
)

---Seconds from 1970-01-01 00:00:00.
---@param date string
---@return integer
function calendar.seconds(date)
  return core.date_seconds(date)
    or check.value("kbp", "a date", date, calendar.date)
end

---The lower median of values that are given with their counts.
---@param counts table<integer, integer>
---@return integer?
local function median(counts)
  local values, total = {}, 0
  for value, count in pairs(counts) do
    values[#values + 1], total = value, total + count
  end
  table.sort(values)
  local seen = 0
  for _, value in ipairs(values) do
    seen = seen + counts[value]
    if 2 * seen >= total then
      return value
    end
  end
end

---The seconds of each date, as a matrix of one column.
---@param dates string[]
---@param where? string
---@return kbp.Matrix
function calendar.column(dates, where)
  local column, row = core.date_column(dates)
  if row then
    local name = ("dates[%d]"):format(row)
    check.value(where or "kbp", name, rawget(dates, row), calendar.date)
  end
  return column --[[@as kbp.Matrix]]
end

---From 1 for Monday to 7 for Sunday.
---@param seconds number
---@return number
function calendar.weekday(seconds)
  return (seconds // DAY + 3) % 7 + 1
end

---The usual step from one row to the next. One row counts as daily.
---@param seconds kbp.Matrix ascending
---@return integer
function calendar.step(seconds)
  return median(core.count_steps(seconds)) or DAY
end

---@param step integer
---@return { name: string, periods: integer }?
local function slow_frequency(step)
  for _, slow in ipairs(SLOW) do
    if step >= slow.least * DAY and step <= slow.most * DAY then
      return slow
    end
  end
end

---"daily", "weekly", "monthly", "quarterly", "yearly", "hourly", or a count
---of units such as "5-minute".
---@param step integer
---@return string
function calendar.name(step)
  if step >= calendar.SHORTEST_DAY then
    local slow, days = slow_frequency(step), (step + DAY // 2) // DAY
    return slow and slow.name or days == 1 and "daily" or days .. "-day"
  elseif step % HOUR == 0 then
    return step == HOUR and "hourly" or step // HOUR .. "-hour"
  end
  return step % MINUTE == 0 and step // MINUTE .. "-minute" or step .. "-second"
end

---@param dates string[]
---@return string name as calendar.name gives it
---@return integer step the usual seconds between rows
function calendar.frequency(dates)
  local step = calendar.step(calendar.column(dates))
  return calendar.name(step), step
end

---@param seconds number[]
---@return table<integer, integer> rows by day, counted from 1970
local function rows_by_day(seconds)
  local rows = {}
  for row = 1, #seconds do
    local day = seconds[row] // DAY
    rows[day] = (rows[day] or 0) + 1
  end
  return rows
end

---The rows of a full day. The first and the last day may be cut short, so a
---file of one or two days gives its longest.
---@param rows table<integer, integer> by day
---@param first number
---@param last number
---@return integer
local function rows_a_day(rows, first, last)
  local counts = {}
  for day, count in pairs(rows) do
    if day ~= first and day ~= last then
      counts[count] = (counts[count] or 0) + 1
    end
  end
  return median(counts) or math.max(rows[first], rows[last])
end

---The days a year on which the market is open. A weekday counts if it has a
---third of the rows of the busiest, which leaves out Sunday evening's bars.
---@param rows table<integer, integer> by day
---@return integer
local function days_a_year(rows)
  local by_weekday = { 0, 0, 0, 0, 0, 0, 0 } -- from Monday
  for day, count in pairs(rows) do
    local weekday = calendar.weekday(day * DAY)
    by_weekday[weekday] = by_weekday[weekday] + count
  end
  local least, open = math.max(table.unpack(by_weekday)) / 3, 0
  for _, count in ipairs(by_weekday) do
    open = open + (count >= least and 1 or 0)
  end
  if by_weekday[6] >= least and by_weekday[7] >= least then
    return 365
  end
  return open == 6 and 312 or 252
end

---Periods a year: 252 for weekdays, 365 with weekends, 52, 12, 4 or 1, and
---within the day the rows of a full day times the days.
---@param dates string[]
---@return number
function calendar.periods(dates)
  if #dates < 2 then
    return 252
  end
  local seconds = calendar.column(dates)
  local step = calendar.step(seconds)
  local first, last = seconds:get(1, 1), seconds:get(#dates, 1)
  if step >= 1.5 * DAY then
    local slow = slow_frequency(step)
    return slow and slow.periods or YEAR * (#dates - 1) / (last - first)
  end
  local rows = rows_by_day(seconds:column(1))
  return days_a_year(rows) * rows_a_day(rows, first // DAY, last // DAY)
end

return calendar
