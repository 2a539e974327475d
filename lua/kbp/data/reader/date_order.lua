-- Chooses between readings of a date column, each of which is possible.
local calendar = require "kbp.data.calendar"
local core = require "kbp.core"

local date_order = {}

local DAY = calendar.DAY
local YEAR = 360 * DAY -- at its shortest, between rows
local FAR_SMALLER = 4
local MONTHS = 12

---@class kbp.Spacing
---@field reading kbp.DateReading
---@field axis kbp.Matrix its distinct dates
---@field least number the smallest gap
---@field most number the largest
---@field is_regular boolean whether it has every month, quarter or year

---Whether a column only rises or only falls.
---@param seconds kbp.Matrix
---@return boolean
function date_order.is_sorted(seconds)
  local rises, falls = false, false
  for step in pairs(core.count_steps(seconds)) do
    rises, falls = rises or step > 0, falls or step < 0
  end
  return not (rises and falls)
end

---Years count only at their turn, as any run of days in one month can also be
---read as a run of years.
---@param axis kbp.Matrix
---@param least number
---@param most number
---@return boolean
local function is_regular(axis, least, most)
  local name = calendar.name(least)
  if least < 27 * DAY or name ~= calendar.name(most) then
    return false
  end
  local day = core.date_texts(axis:slice(1, 1))[1]:sub(6, 10)
  return name ~= "yearly" or day == "01-01" or day == "12-31"
end

---@param reading kbp.DateReading
---@return kbp.Spacing
local function measure(reading)
  local axis = core.distinct_dates { reading.seconds }
  local least, most = math.huge, 0
  for step in pairs(core.count_steps(axis)) do
    least, most = math.min(least, step), math.max(most, step)
  end
  return {
    reading = reading,
    axis = axis,
    least = least,
    most = most,
    is_regular = most > 0 and is_regular(axis, least, most),
  }
end

---Whether dates may as well be the months of one year: they are few, and do
---not keep to weekdays.
---@param spacing kbp.Spacing
---@return boolean
local function may_be_months(spacing)
  if spacing.axis.rows > MONTHS or spacing.least ~= DAY then
    return false
  end
  for _, seconds in ipairs(spacing.axis:column(1)) do
    if calendar.weekday(seconds) > 5 then
      return true
    end
  end
  return false
end

---@param a kbp.Spacing
---@param b kbp.Spacing
---@return boolean
local function beats(a, b)
  if b.is_regular or b.least < YEAR and may_be_months(a) then
    return false
  end
  return a.is_regular and a.axis.rows > MONTHS and a.most < YEAR
    or a.most > 0 and FAR_SMALLER * a.most <= b.most
end

---@param a kbp.DateReading
---@param b kbp.DateReading
---@return boolean
local function are_same(a, b)
  for row = 1, a.seconds.rows do
    if a.seconds:get(row, 1) ~= b.seconds:get(row, 1) then
      return false
    end
  end
  return true
end

---Those in date order, if there are any, and each only once.
---@param readings kbp.DateReading[]
---@return kbp.DateReading[]
local function likeliest(readings)
  local sorted, unsorted = {}, {}
  for _, reading in ipairs(readings) do
    local list = date_order.is_sorted(reading.seconds) and sorted or unsorted
    if not (list[1] and are_same(list[1], reading)) then
      list[#list + 1] = reading
    end
  end
  return sorted[1] and sorted or unsorted
end

---The readings that no other beats: one, unless the column is ambiguous.
---@param readings kbp.DateReading[]
---@return kbp.DateReading[]
function date_order.survivors(readings)
  readings = #readings > 1 and likeliest(readings) or readings
  if #readings == 1 then
    return readings
  end
  local spacings, survivors = {}, {}
  for i, reading in ipairs(readings) do
    spacings[i] = measure(reading)
  end
  for _, spacing in ipairs(spacings) do
    local is_beaten = false
    for _, rival in ipairs(spacings) do
      is_beaten = is_beaten or beats(rival, spacing)
    end
    survivors[#survivors + 1] = not is_beaten and spacing.reading or nil
  end
  return survivors
end

return date_order
