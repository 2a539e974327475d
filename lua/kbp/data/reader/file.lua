-- Reads one price file into tracks, one for each asset.
local calendar = require "kbp.data.calendar"
local clock = require "kbp.data.clock"
local columns = require "kbp.data.reader.columns"
local commas = require "kbp.data.reader.commas"
local core = require "kbp.core"
local date_order = require "kbp.data.reader.date_order"
local dates = require "kbp.data.reader.dates"
local groups = require "kbp.data.reader.groups"
local layout = require "kbp.data.reader.layout"
local numbers = require "kbp.data.reader.numbers"
local sheets = require "kbp.data.reader.sheet"

local file = {}

---@class kbp.ColumnReading
---@field title string its label, or its number as "#5"
---@field use? kbp.ColumnUse
---@field is_asset boolean whether the label is the name of an asset

---What was understood of a file.
---@class kbp.FileReading
---@field path string
---@field delimiter string
---@field rows integer of the table
---@field other_rows integer titles, headers and notes
---@field columns kbp.ColumnReading[]
---@field date_order? string if the dates could be written in several
---@field decimal? string
---@field is_sorted boolean
---@field is_utc boolean

---@alias kbp.FileTracks { tracks: kbp.Track[], reading: kbp.FileReading }

---@class kbp.Table
---@field sheet kbp.Sheet
---@field clock kbp.Clock of all its rows
---@field prices { name?: string, column: kbp.Column, values: kbp.Matrix }[]
---@field reading kbp.FileReading

local PAIRS = 100
local WIDE = 8 -- columns of prices

---Pairs of a row and the next in time, from all over one asset's rows.
---@param seconds kbp.Matrix
---@param rows? integer[] all of them by default
---@return integer[]
local function sample_pairs(seconds, rows)
  local count, sample = rows and #rows or seconds.rows, {}
  local function row_at(place)
    return rows and rows[place] or place
  end
  local is_rising = seconds:get(row_at(1), 1) <= seconds:get(row_at(count), 1)
  local taken = math.max(1, math.min(PAIRS, count - 1))
  for i = 0, 2 * taken - 1 do
    local place = math.min(i // 2 * (count - 1) // taken + i % 2, count - 1)
    sample[i + 1] = row_at(is_rising and place + 1 or count - place)
  end
  return sample
end

---Rows within the day are kept in UTC, and daily rows by their own clock.
---@param sheet kbp.Sheet
---@param found kbp.Dates
---@param whole kbp.Clock of the seconds as they were found
---@param rows? integer[] of one asset
---@return kbp.Clock
local function settle_zone(sheet, found, whole, rows)
  local one = rows and clock.new(core.take(found.seconds, rows)) or whole
  local offset = sheet.options.utc_offset
  if one.step >= calendar.SHORTEST_DAY then
    local seconds = found.is_zoned and found.local_seconds()
    whole = seconds and clock.new(seconds) or whole
    whole.is_utc = seconds and seconds:get(1, 1) == found.seconds:get(1, 1)
    return whole
  elseif found.bare_row then
    local fault = "has no time zone, while other rows have one"
    sheet:refuse_cell(
      found.bare_row,
      sheet.time_column or sheet.date_column,
      fault
    )
  elseif offset and not found.is_zoned then
    whole = clock.new(core.add_seconds(found.seconds, -3600 * offset))
  end
  whole.is_utc = found.is_zoned or offset ~= nil
  whole.zone_names = found.zone_names
  return whole
end

---@param found kbp.Table
---@param decimal? string
---@return kbp.FileReading
local function describe(found, decimal)
  local sheet, names, described = found.sheet, {}, {}
  for _, price in ipairs(found.prices) do
    sheet.uses[price.column], names[price.column] = "price", price.name
  end
  for number, column in ipairs(sheet.columns) do
    local label = utf8.len(column.label) and column.label or ""
    described[number] = {
      title = label ~= "" and label or "#" .. number,
      use = sheet.uses[column],
      is_asset = names[column] == label,
    }
  end
  return {
    path = sheet.path,
    delimiter = sheet.delimiter,
    rows = #sheet.grid,
    other_rows = sheet.other_rows,
    columns = described,
    date_order = sheet.date_order,
    decimal = decimal,
    is_sorted = sheet.is_long or date_order.is_sorted(found.clock.seconds),
    is_utc = found.clock.is_utc or false,
  }
end

---The values of a wide table by column, if they can be read all at once.
---@param sheet kbp.Sheet
---@param picks kbp.Pick[]
---@return table<integer, kbp.Matrix>
---@return string? decimal
local function read_wide(sheet, picks)
  local numeric, by_column = {}, {}
  for _, pick in ipairs(picks) do
    local column = pick.column
    numeric[#numeric + 1] = column.kind == "number" and column.number or nil
  end
  if #numeric < WIDE then
    return by_column
  end
  local all, decimal = numbers.read_alike(sheet, numeric)
  for i, values in ipairs(all or {}) do
    by_column[numeric[i]] = values
  end
  return by_column, decimal
end

---@param found kbp.Table
---@param rows? integer[] of one asset
---@return string? decimal
local function read_prices(found, rows)
  local sheet, prices = found.sheet, found.prices
  local picks = columns.pick(sheet, sample_pairs(found.clock.seconds, rows))
  local by_column, decimal = read_wide(sheet, picks)
  for _, pick in ipairs(picks) do
    local column = pick.column
    ---@type kbp.Matrix?, string?
    local values, mark = by_column[column.number], nil
    if not values then
      local is_required = pick.is_required or column.kind ~= "missing"
      values, mark = numbers.read(sheet, column, is_required)
    end
    decimal = decimal or mark
    prices[#prices + 1] = values
      and { name = pick.name, column = column, values = values }
  end
  if #prices == 0 then
    sheet:refuse(nil, "every price is missing")
  end
  return decimal
end

---Gives each row's line, even after the grid is closed.
---@param grid kbp.Grid
---@return fun(row: integer): number
local function line_finder(grid)
  local above = grid:line(1) - 1
  local lines = grid:line(#grid) ~= above + #grid and grid:lines()
  return function(row)
    return lines and lines:get(row, 1) or above + row
  end
end

---Works out a sheet's dates, its groups of rows and its prices.
---@param sheet kbp.Sheet
---@param has_contracts boolean
---@return kbp.Table
function file.understand(sheet, has_contracts)
  layout.find(sheet)
  local dated = dates.read(sheet)
  local whole = clock.new(dated.seconds)
  local rows = groups.find(sheet, whole, has_contracts)
  commas.check(sheet)
  local found = { sheet = sheet, prices = {} }
  found.clock = settle_zone(sheet, dated, whole, rows)
  found.clock.path, found.clock.line_of = sheet.path, line_finder(sheet.grid)
  found.reading = describe(found, read_prices(found, rows))
  return found
end

---The symbol of a row.
---@param sheet kbp.Sheet
---@param row integer
---@return string
function file.symbol(sheet, row)
  return sheet:check_text(row, sheet:label(row, sheet.symbols.column.number))
end

---@param path string
---@return string
local function stem(path)
  return (path:match("[^/\\]*$"):gsub("(.)%.%a%w*$", "%1"))
end

---The name of a file's only asset: its symbol, its label, or the file's name.
---@param found kbp.Table
---@return string
function file.only_name(found)
  local sheet = found.sheet
  local name = sheet.symbols and file.symbol(sheet, 1)
    or found.prices[1].name
    or groups.only_name(sheet)
  return name and sheet:check_text(nil, name) or stem(sheet.path)
end

---@param found kbp.Table
---@return kbp.Track[]
local function tracks_by_symbol(found)
  local tracks, symbols = {}, found.sheet.symbols --[[@as kbp.Groups]]
  for i, name in ipairs(symbols.names) do
    local rows = symbols.rows[name]
    tracks[i] = {
      name = file.symbol(found.sheet, rows:get(1, 1)),
      clock = clock.take(found.clock, rows),
      values = core.take(found.prices[1].values, rows),
    }
  end
  return tracks
end

---@param found kbp.Table
---@return kbp.Track[]
local function tracks_by_column(found)
  local tracks, sheet, taken = {}, found.sheet, {}
  for i, price in ipairs(found.prices) do
    local name = #found.prices == 1 and file.only_name(found)
      or price.name and sheet:check_text(nil, price.name)
    if not name or taken[name] then
      name = ("%s #%d"):format(name or stem(sheet.path), price.column.number)
    end
    taken[name] = true
    tracks[i] = { name = name, clock = found.clock, values = price.values }
  end
  return tracks
end

---@param sheet kbp.Sheet
---@return kbp.FileTracks
local function read_tracks(sheet)
  local found = file.understand(sheet, false)
  if groups.named_column(sheet, "contract") then
    found.clock.hint = "; a file of futures contracts needs kbp.roll (--roll)"
  end
  if sheet.is_long then
    found.clock.split_by = sheets.title(sheet.symbols.column)
  end
  groups.check_one_asset(sheet, found.prices[1].values)
  local tracks = sheet.is_long and tracks_by_symbol(found)
    or tracks_by_column(found)
  return { tracks = tracks, reading = found.reading }
end

---@param path string
---@param options table
---@return kbp.FileTracks
function file.read(path, options)
  return sheets.with(path, options, read_tracks)
end

return file
