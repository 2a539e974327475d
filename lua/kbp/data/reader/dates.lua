-- Reads a sheet's dates and times. The whole column decides how.
local calendar = require "kbp.data.calendar"
local check = require "kbp.check"
local core = require "kbp.core"
local date_forms = require "kbp.data.reader.date_forms"
local date_order = require "kbp.data.reader.date_order"
local months = require "kbp.data.reader.months"
local refusal = require "kbp.data.refusal"

local dates = {}

---@class kbp.DateReading
---@field form_of fun(shape: string): string?
---@field order? string if any cell depends on it
---@field seconds kbp.Matrix in UTC where a cell has a zone
---@field failed_row? integer in place of the seconds
---@field zoned_row? integer the first with a zone
---@field bare_row? integer the first with none
---@field zone_names table<string, true> such as "EST", which give no offset
---@field is_mixed? boolean whether only some cells depend on the order
---@field day_row? integer the first that names a day
---@field month_row? integer the first that does not
---@field may_lack_year? boolean whether a cell is such as "Jan 24"

---Two digits mean the latest such year, up to the next one.
---@return integer
local function latest_year()
  return os.date("!*t").year + 1
end

---@param sheet kbp.Sheet
---@param column kbp.Column
---@param form_of fun(shape: string): string?
---@param rows? integer[]
---@return kbp.DateReading
local function scan(sheet, column, form_of, rows)
  local reading = { form_of = form_of, zone_names = {} }
  local function note(shape, row)
    local form = form_of(shape)
    if form then
      local field = form:find "[HZi]" and "zoned_row" or "bare_row"
      reading[field] = reading[field] or row
      field = form:find "[DiX]" and "day_row" or "month_row"
      reading[field] = reading[field] or row
      reading.may_lack_year = reading.may_lack_year
        or form:find "^[^D]*y[^D]*$" ~= nil
      local first, last = form:find "z+"
      if first then
        reading.zone_names[shape:sub(first, last)] = true
      end
    end
    return form
  end
  local seconds, failed_row =
    sheet.grid:dates({ column.number }, note, rows, latest_year())
  reading.seconds, reading.failed_row = seconds and seconds[1], failed_row
  return reading
end

---@param sheet kbp.Sheet
---@param column kbp.Column
---@param order string
---@param rows? integer[]
---@return kbp.DateReading
local function scan_in_order(sheet, column, order, rows)
  local is_ordered, is_evident = false, false
  local reading = scan(sheet, column, function(shape)
    local form = date_forms.evident(shape)
    is_ordered, is_evident = is_ordered or not form, is_evident or form ~= nil
    return form or date_forms.ordered(shape, order)
  end, rows)
  reading.order = is_ordered and order or nil
  reading.is_mixed = is_ordered and is_evident
  return reading
end

---@param sheet kbp.Sheet
---@param column kbp.Column
---@param rows integer[]
---@return integer
local function most_digits(sheet, column, rows)
  local most = 0
  for _, row in ipairs(rows) do
    local shape = sheet.grid:shape(row, column.number)
    most = math.max(most, date_forms.count_digits(shape))
  end
  return most
end

---Reads the column as years, spreadsheet days or seconds from 1970.
---@param sheet kbp.Sheet
---@param column kbp.Column
---@param rows? integer[]
---@return kbp.DateReading
local function scan_counts(sheet, column, rows)
  local longest = most_digits(sheet, column, rows or sheet.sample)
  return scan(sheet, column, function(shape)
    return date_forms.count(shape, longest)
  end, rows)
end

---Ten digits or more are a count, unless they start as a year of our time.
---@param sheet kbp.Sheet
---@param column kbp.Column
---@param row integer
---@return boolean
local function is_count(sheet, column, row)
  local cell = sheet.grid:cell(row, column.number)
  local digits = date_forms.count_digits(sheet.grid:shape(row, column.number))
  if digits == 10 or digits == 12 or digits == 14 then
    return not (cell:find "^19%d%d[01]" or cell:find "^20%d%d[01]")
  end
  return digits >= 9 or digits == 4 or digits == 5
end

---Every possible reading, or else the row at which the best one fails.
---@param sheet kbp.Sheet
---@param column kbp.Column
---@param rows? integer[]
---@return kbp.DateReading[]
---@return integer failed_row
local function find_readings(sheet, column, rows)
  if is_count(sheet, column, rows and rows[1] or 1) then
    local reading = scan_counts(sheet, column, rows)
    return { reading.seconds and reading }, reading.failed_row
  end
  local given, readings, furthest = sheet.options.date_order, {}, 0
  for _, order in ipairs(given and { given } or date_forms.ORDERS) do
    local reading = scan_in_order(sheet, column, order, rows)
    readings[#readings + 1] = reading.seconds and reading
    furthest = math.max(furthest, reading.failed_row or 0)
    if not reading.order then
      break
    end
  end
  return readings, furthest
end

---Whether a column holds months, days or quarters that part one year's rows.
---@param sheet kbp.Sheet
---@param year integer
---@param number integer
---@param rows integer[]
---@return boolean
local function parts_years(sheet, year, number, rows)
  local grid, repeats = sheet.grid, false
  for _, row in ipairs(rows) do
    local cell = grid:cell(row, number)
    if not (cell:find "^[MQ]?[0-3]?%d$" or months.number(cell)) then
      return false
    end
    repeats = repeats or grid:cell(row, year) == grid:cell(row + 1, year)
  end
  return repeats
end

---Refuses a column of years whose months are in another, or in the header.
---@param sheet kbp.Sheet
---@param column kbp.Column
---@param rows integer[] the first few of the table
function dates.check_whole(sheet, column, rows)
  local year, run = column.number, 0
  if not sheet.grid:cell(rows[1], year):find "^[12]%d%d%d$" then
    return
  end
  for _, other in ipairs(sheet.columns) do
    run = run + (months.number(other.label) == run + 1 and 1 or 0)
  end
  if
    run >= 3
    or parts_years(sheet, year, year + 1, rows)
    or parts_years(sheet, year, year - 1, rows)
  then
    local fault = "is the year of dates that are spread over columns; give "
      .. "each price a row with a whole date, such as 2024-03-25"
    sheet:refuse_cell(rows[1], column, fault)
  end
end

---Whether digits under no telling label are dates, by a few rows in a run.
---@param sheet kbp.Sheet
---@param column kbp.Column
---@param rows integer[]
---@return boolean
function dates.are_likely(sheet, column, rows)
  local reading = find_readings(sheet, column, rows)[1]
  if not reading or not is_count(sheet, column, rows[1]) then
    return reading ~= nil
  end
  return date_order.is_sorted(reading.seconds)
    and core.distinct_dates({ reading.seconds }).rows >= math.min(2, #rows)
end

---@param sheet kbp.Sheet
---@param column kbp.Column
---@return kbp.DateReading
local function read_times(sheet, column)
  local longest = most_digits(sheet, column, sheet.sample)
  local reading = scan(sheet, column, function(shape)
    return date_forms.time(shape) or date_forms.packed_time(shape, longest)
  end)
  if reading.failed_row then
    sheet:refuse_cell(reading.failed_row, column, "is not a time of day")
  end
  return reading
end

---Whether bare digits with no telling label are times: they are all zeros, or
---they tell apart the rows of one day.
---@param sheet kbp.Sheet
---@param number integer
---@return boolean
local function are_packed_times(sheet, number)
  local grid, date = sheet.grid, sheet.date_column.number
  local repeats = false
  for _, row in ipairs(sheet.sample) do
    if not grid:cell(row, number):find "^[0-2]?%d[0-5]%d[0-5]?%d?$" then
      return false
    end
    repeats = repeats
      or grid:cell(row, number):find "^0+$" ~= nil
      or grid:cell(row, date) == grid:cell(row + 1, date)
        and grid:cell(row, number) ~= grid:cell(row + 1, number)
  end
  return repeats
end

---@param sheet kbp.Sheet
---@return kbp.Column?
local function find_time_column(sheet)
  local date = sheet.date_column
  local cell = sheet.grid:cell(sheet.sample[1], date.number)
  local digits = date_forms.count_digits(sheet.grid:shape(1, date.number))
  if digits >= 9 or cell:find ":" and not cell:find "[ T]0?0:00" then
    return nil
  end
  for _, column in ipairs(sheet.columns) do
    local is_beside = math.abs(column.number - date.number) == 1
    local is_named = column.role == "time" and column ~= date
    if column.kind == "time" and (is_named or is_beside) then
      return column
    elseif column.kind == "number" and is_named then
      return sheet.grid:shape(1, column.number):find "^00?0?0?0?0?$" and column
        or nil
    elseif column.number == date.number + 1 and not column.role then
      return are_packed_times(sheet, column.number) and column or nil
    end
  end
end

---@param sheet kbp.Sheet
---@param readings kbp.DateReading[]
local function refuse_as_ambiguous(sheet, readings)
  local row = 1
  while
    row < #sheet.grid
    and readings[1].seconds:get(row, 1) == readings[2].seconds:get(row, 1)
  do
    row = row + 1
  end
  local choices = {}
  for i, reading in ipairs(readings) do
    local date = core.date_texts(reading.seconds:slice(row, row))[1]
    choices[i] = ("%s (%s)"):format(date:sub(1, 10), check.show(reading.order))
  end
  local fault = ("may be %s; settle it with %s"):format(
    table.concat(choices, " or "),
    refusal.option "date_order"
  )
  sheet:refuse_cell(row, sheet.date_column, fault)
end

---Whether times in order turn back by up to an hour, as when summer time ends.
---@param seconds kbp.Matrix
---@return boolean
local function goes_back(seconds)
  local rises, falls = false, false
  for step in pairs(core.count_steps(seconds)) do
    if math.abs(step) < 3600 then
      rises, falls = rises or step > 0, falls or step < 0
    end
  end
  return rises and falls
end

---Refuses dates that read well one by one but not together.
---@param sheet kbp.Sheet
---@param reading kbp.DateReading
local function check_reading(sheet, reading)
  local column = sheet.date_column
  if reading.is_mixed and not date_order.is_sorted(reading.seconds) then
    local cause = "the dates are written in several ways and are out of order, "
      .. "as when a spreadsheet has swapped some days and months"
    sheet:refuse(nil, cause)
  elseif
    next(reading.zone_names, (next(reading.zone_names)))
    and goes_back(reading.seconds)
  then
    local cause = "the times go back where their zone's name changes; write "
      .. "the zones as offsets, such as -05:00"
    sheet:refuse(nil, cause)
  elseif reading.day_row and reading.month_row then
    sheet:refuse_cell(
      reading.month_row,
      column,
      "has no day, while other dates have one"
    )
  elseif reading.may_lack_year then
    local step = calendar.step(core.distinct_dates { reading.seconds })
    if step > 100 * calendar.DAY or #sheet.grid == 1 then
      sheet:refuse_cell(1, column, "is a date with no year")
    end
  end
end

---@class kbp.Dates
---@field seconds kbp.Matrix one for each row, in UTC if `is_zoned`
---@field is_zoned boolean
---@field bare_row? integer a row that lacks the zone of the others
---@field zone_names table<string, true>
---@field local_seconds fun(): kbp.Matrix the same by the clock in the file

---@param sheet kbp.Sheet
---@param column kbp.Column
---@param reading kbp.DateReading
---@return kbp.Matrix
local function without_zone(sheet, column, reading)
  return scan(sheet, column, function(shape)
    return (reading.form_of(shape):gsub("[HN]", " "))
  end).seconds
end

---Sets the sheet's time column and date order.
---@param sheet kbp.Sheet
---@return kbp.Dates
function dates.read(sheet)
  local column, time_column = sheet.date_column, find_time_column(sheet)
  local readings, failed_row = find_readings(sheet, column)
  if #readings == 0 then
    local order = sheet.options.date_order
    local how = order and " in the order " .. check.show(order)
      or failed_row > 1 and " like those above it"
    sheet:refuse_cell(failed_row, column, "is not a date" .. (how or ""))
  end
  local times = time_column and read_times(sheet, time_column)
  if times then
    for _, reading in ipairs(readings) do
      reading.seconds = core.add_seconds(reading.seconds, times.seconds)
    end
  end
  readings = date_order.survivors(readings)
  if #readings > 1 then
    refuse_as_ambiguous(sheet, readings)
  end
  local reading = readings[1]
  check_reading(sheet, reading)
  sheet.time_column, sheet.date_order = time_column, reading.order
  sheet.uses[column] = "date"
  if time_column then
    sheet.uses[time_column] = "time"
  end
  local zoned = times and times.zoned_row and times or reading
  return {
    seconds = reading.seconds,
    is_zoned = zoned.zoned_row ~= nil,
    bare_row = zoned.zoned_row and zoned.bare_row,
    zone_names = (times or reading).zone_names,
    local_seconds = function()
      local days = without_zone(sheet, column, reading)
      return time_column
          and times
          and core.add_seconds(days, without_zone(sheet, time_column, times))
        or days
    end,
  }
end

return dates
