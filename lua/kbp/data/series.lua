-- Prices with their dates and names.
local calendar = require "kbp.data.calendar"
local check = require "kbp.check"
local clock = require "kbp.data.clock"
local core = require "kbp.core"
local join = require "kbp.data.join"
local refusal = require "kbp.data.refusal"

local series = {}

---@class kbp.Series
---@field dates string[] ascending, "2003-01-02" or "2003-01-02 09:35:00"
---@field names string[]
---@field values kbp.Matrix one row per date and one column per name
---@field rolls? kbp.Matrix 1 where a position is rolled at the row's close
---@field reading? kbp.Reading if the series was read or joined
local Series = { __name = "kbp.series" }

-- The seconds of each series whose dates have not been asked for yet. A million
-- strings take longer to make than their file takes to read.
---@type table<kbp.Series, kbp.Matrix>
local UNWRITTEN = setmetatable({}, { __mode = "k" })

function Series:__index(key)
  if key == "dates" and UNWRITTEN[self] then
    self.dates, UNWRITTEN[self] = core.date_texts(UNWRITTEN[self]), nil
    return self.dates
  end
  return Series[key]
end

function Series:__pairs()
  local _ = self.dates
  return next, self
end

local WHERE = "kbp.series"

local OPTIONS = {
  dates = { check.table, required = true },
  names = { check.array(check.string) },
  values = { check.any, required = true },
  rolls = { check.any },
}

---Makes a series of parts that are known to be sound, and keeps them.
---@param parts table
---@param seconds? kbp.Matrix in place of the dates
---@return kbp.Series
function series.adopt(parts, seconds)
  UNWRITTEN[parts] = seconds
  return setmetatable(parts, Series)
end

---The dates as a column of seconds.
---@param prices kbp.Series
---@return kbp.Matrix
function series.seconds(prices)
  local dates = rawget(prices, "dates")
  return dates and calendar.column(dates) or UNWRITTEN[prices]
end

---The assets of tracks, on the dates that all have.
---@param tracks kbp.Track[]
---@return kbp.Series
function series.of_tracks(tracks)
  return series.adopt(join.tracks(tracks))
end

---@param value any
---@return boolean
function series.is(value)
  return getmetatable(value) == Series
end

series.rule = check.rule("a series", series.is)

---@param dates any[]
---@return string[] copy
local function check_dates(dates)
  local seconds = calendar.column(dates, WHERE):column(1)
  for row = 2, #seconds do
    if seconds[row] <= seconds[row - 1] then
      local template = "dates must ascend, but %s in row %d follows %s"
      check.fail(WHERE, template, dates[row], row, dates[row - 1])
    end
  end
  return table.move(dates, 1, #seconds, 1, {})
end

---@param where string
---@param names string[]
---@return table<string, integer> columns by name
local function index_names(where, names)
  local columns = {}
  for column, name in ipairs(names) do
    if columns[name] then
      check.fail(where, "the name %s is given twice", check.show(name))
    end
    columns[name] = column
  end
  return columns
end

---@param self kbp.Series
---@param field "values"|"rolls"
local function check_shape(self, field)
  local matrix = self[field]
  if matrix.rows ~= #self.dates or matrix.cols ~= #self.names then
    local template = "%s is %d by %d, but there are %d dates and %d names"
    local rows, cols = matrix.rows, matrix.cols
    check.fail(WHERE, template, field, rows, cols, #self.dates, #self.names)
  end
end

---Raises at the first cell of a field that fails a test.
---@param self kbp.Series
---@param field "values"|"rolls"
---@param wants string
---@param test fun(value: number): boolean
local function check_cells(self, field, wants, test)
  check_shape(self, field)
  for column, name in ipairs(self.names) do
    for row, value in ipairs(self[field]:column(column)) do
      if not test(value) then
        local template = "%s must be %s, but %s on %s is %s"
        local date = self.dates[row]
        check.fail(WHERE, template, field, wants, name, date, check.show(value))
      end
    end
  end
end

local function is_finite(value)
  return value - value == 0
end

local function is_flag(value)
  return value == 0 or value == 1
end

---@param count integer
---@return string[]
local function default_names(count)
  local names = {}
  for column = 1, count do
    names[column] = "asset" .. column
  end
  return names
end

---@param given { dates: string[], names?: string[], values: any, rolls?: any }
---@return kbp.Series
function series.new(given)
  local self = series.adopt(check.options(WHERE, given, OPTIONS))
  self.dates = check_dates(self.dates)
  self.values = core.matrix(self.values, WHERE .. ": values")
  if self.values.rows == 0 or self.values.cols == 0 then
    check.fail(WHERE, "values is empty")
  end
  self.names = self.names or default_names(self.values.cols)
  index_names(WHERE, self.names)
  check_cells(self, "values", "finite", is_finite)
  if self.rolls then
    self.rolls = core.matrix(self.rolls, WHERE .. ": rolls")
    check_cells(self, "rolls", "0 or 1", is_flag)
  end
  return self
end

---Rows `first` to `last`, which is the final row by default.
---@param first integer
---@param last? integer
---@return kbp.Series
function Series:slice(first, last)
  local where = "series:slice"
  check.value(where, "self", self, series.rule)
  local rows = #self.dates
  first =
    check.value(where, "first", first, check.integer { min = 1, max = rows })
  last = last == nil and rows or last
  last =
    check.value(where, "last", last, check.integer { min = first, max = rows })
  return series.adopt {
    dates = table.move(self.dates, first, last, 1, {}),
    names = table.move(self.names, 1, #self.names, 1, {}),
    values = self.values:slice(first, last),
    rolls = self.rolls and self.rolls:slice(first, last),
  }
end

---The named assets, in that order.
---@param names string[]
---@return kbp.Series
function Series:select(names)
  local where = "series:select"
  check.value(where, "self", self, series.rule)
  names = check.value(where, "names", names, check.array(check.string))
  index_names(where, names)
  local known, columns = index_names(where, self.names), {}
  for i, name in ipairs(names) do
    if not known[name] then
      local hint = check.suggest(name, self.names)
      check.fail(where, "no asset is named %s%s", check.show(name), hint)
    end
    columns[i] = known[name]
  end
  return series.adopt {
    dates = table.move(self.dates, 1, #self.dates, 1, {}),
    names = names,
    values = self.values:select(columns),
    rolls = self.rolls and self.rolls:select(columns),
  }
end

---The assets of this series and of others, on the dates that all have.
---@param ... kbp.Series
---@return kbp.Series?
---@return string? message
function Series:join(...)
  local tracks, all = {}, table.pack(self, ...)
  for i = 1, all.n do
    local one = check.value("series:join", "each argument", all[i], series.rule)
    local dates = clock.new(series.seconds(one))
    dates.path = "series " .. i
    for column, name in ipairs(one.names) do
      tracks[#tracks + 1] = {
        name = name,
        clock = dates,
        values = one.values:select { column },
        rolls = one.rolls and one.rolls:column(column),
      }
    end
  end
  return refusal.catch(series.of_tracks, tracks)
end

---@return string
function Series:__tostring()
  local dates = self.dates
  local template = "kbp.series (%d by %d, %s to %s)"
  return template:format(#dates, #self.names, dates[1], dates[#dates])
end

---Whether a column behaves as returns do, in fractions or in percent: it is
---often negative, and its sign keeps changing.
---@param values number[]
---@return boolean
local function resembles_returns(values)
  local changes = 0
  for row = 2, #values do
    changes = changes + ((values[row] < 0) ~= (values[row - 1] < 0) and 1 or 0)
  end
  return changes >= math.max(2, #values / 8)
end

---Raises unless every price is above zero, as returns in percent need.
---@param where string the public function that needs them
---@param prices kbp.Series
function series.check_prices(where, prices)
  for column, name in ipairs(prices.names) do
    local values = prices.values:column(column)
    for row, value in ipairs(values) do
      if value <= 0 then
        local cause = resembles_returns(values)
            and "these numbers look like returns, and prices are needed"
          or "percent returns need prices above zero"
        local date, shown = prices.dates[row], check.show(value)
        check.fail(where, "%s is %s on %s: %s", name, shown, date, cause)
      end
    end
  end
end

return series
