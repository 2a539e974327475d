-- What a column of dates says about time: its frequency and periods a year.
local check = require "kbp.check"
local core = require "kbp.core"

local calendar = {}

local MINUTE, HOUR, DAY = 60, 3600, 86400
local YEAR = 365.25 * DAY

-- A clock change or an early close can shorten the step between daily rows.
local SHORTEST_DAY = 20 * HOUR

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

---The usual seconds from one row to the next. One row counts as daily.
---@param dates string[]
---@return integer
function calendar.step(dates)
  local counts, before = {}, nil
  for _, date in ipairs(dates) do
    local now = calendar.seconds(date)
    if before then
      counts[now - before] = (counts[now - before] or 0) + 1
    end
    before = now
  end
  return median(counts) or DAY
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

---@param step integer
---@return string
local function name_of(step)
  if step >= SHORTEST_DAY then
    local slow, days = slow_frequency(step), (step + DAY // 2) // DAY
    return slow and slow.name or days == 1 and "daily" or days .. "-day"
  elseif step % HOUR == 0 then
    return step == HOUR and "hourly" or step // HOUR .. "-hour"
  end
  return step % MINUTE == 0 and step // MINUTE .. "-minute" or step .. "-second"
end

---"daily", "weekly", "monthly", "quarterly", "yearly", "hourly", or a count
---of units such as "5-minute".
---@param dates string[]
---@return string name
---@return integer step the usual seconds between rows
function calendar.frequency(dates)
  local step = calendar.step(dates)
  return name_of(step), step
end

---@param dates string[]
---@return table<integer, integer> rows by day, counted from 1970
local function rows_by_day(dates)
  local rows = {}
  for _, date in ipairs(dates) do
    local day = calendar.seconds(date) // DAY
    rows[day] = (rows[day] or 0) + 1
  end
  return rows
end

---The rows of a full day. The first and the last day may be cut short, so a
---file of one or two days gives its longest.
---@param rows table<integer, integer> by day
---@param first integer
---@param last integer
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
    local weekday = (day + 3) % 7 + 1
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
  local step = calendar.step(dates)
  local first, last =
    calendar.seconds(dates[1]), calendar.seconds(dates[#dates])
  if step >= 1.5 * DAY then
    local slow = slow_frequency(step)
    return slow and slow.periods or YEAR * (#dates - 1) / (last - first)
  end
  local rows = rows_by_day(dates)
  return days_a_year(rows) * rows_a_day(rows, first // DAY, last // DAY)
end

return calendar
