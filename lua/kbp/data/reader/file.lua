-- Reads one price file into tracks, one for each asset.
local calendar = require "kbp.data.calendar"
local clock = require "kbp.data.clock"
local columns = require "kbp.data.reader.columns"
local core = require "kbp.core"
local date_order = require "kbp.data.reader.date_order"
local dates = require "kbp.data.reader.dates"
local groups = require "kbp.data.reader.groups"
local layout = require "kbp.data.reader.layout"
local numbers = require "kbp.data.reader.numbers"
local refusal = require "kbp.data.refusal"
local sheets = require "kbp.data.reader.sheet"

local file = {}

---@class kbp.ColumnReading
---@field title string its label, or its number as "#5"
---@field use? "date"|"time"|"symbol"|"contract"|"price"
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
---@field symbols? kbp.Groups
---@field contracts? kbp.Groups
---@field prices { name?: string, column: kbp.Column, values: kbp.Matrix }[]
---@field reading kbp.FileReading

local PAIRS = 100

---Pairs of a row and the next in time, from all over one asset's rows.
---@param seconds kbp.Matrix
---@param rows? integer[] all of them by default
---@return integer[]
local function sample_pairs(seconds, rows)
  local count, sample = rows and #rows or seconds.rows, {}
  local taken = math.min(PAIRS, count - 1)
  if taken == 0 then
    return { rows and rows[1] or 1, rows and rows[1] or 1 }
  end
  for i = 0, taken - 1 do
    local place = 1 + i * (count - 1) // taken
    local a, b =
      rows and rows[place] or place, rows and rows[place + 1] or place + 1
    if seconds:get(a, 1) > seconds:get(b, 1) then
      a, b = b, a
    end
    sample[2 * i + 1], sample[2 * i + 2] = a, b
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
  return whole
end

---@param sheet kbp.Sheet
---@param whole kbp.Clock
---@param has_contracts boolean
---@return kbp.Groups? symbols
---@return kbp.Groups? contracts
local function find_groups(sheet, whole, has_contracts)
  local symbol = groups.named_column(sheet, "symbol_column", "symbol")
  local symbols = symbol and groups.by(sheet, symbol)
  local contract = has_contracts
    and groups.named_column(sheet, "contract_column", "contract")
  if contract then
    return symbols, groups.by(sheet, contract)
  end
  symbols = symbols
    or groups.explain_repeats(sheet, whole.seconds, whole.axis.rows)
  if not has_contracts then
    return symbols
  elseif not symbols then
    local option = refusal.option "contract_column"
    sheet:refuse(nil, "no column names the contracts; set %s", option)
  end
  return nil, symbols
end

---@param found kbp.Table
---@param decimal? string
---@return kbp.FileReading
local function describe(found, decimal)
  local sheet, uses, names, described = found.sheet, {}, {}, {}
  for use, column in pairs {
    date = sheet.date_column,
    time = sheet.time_column,
    symbol = found.symbols and found.symbols.column,
    contract = found.contracts and found.contracts.column,
  } do
    uses[column] = use
  end
  for _, price in ipairs(found.prices) do
    uses[price.column], names[price.column] = "price", price.name
  end
  for number, column in ipairs(sheet.columns) do
    local label = utf8.len(column.label) and column.label or ""
    described[number] = {
      title = label ~= "" and label or "#" .. number,
      use = uses[column],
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

---@param found kbp.Table
---@param rows? integer[] of one asset
---@return string? decimal
local function read_prices(found, rows)
  local sheet, keys, decimal = found.sheet, {}, nil
  for _, grouping in pairs { found.symbols, found.contracts } do
    keys[grouping.column] = true
  end
  local sample = sample_pairs(found.clock.seconds, rows)
  for _, pick in ipairs(columns.pick(sheet, keys, sample)) do
    local column = pick.column
    local values, mark =
      numbers.read(sheet, column, pick.is_required or column.kind ~= "missing")
    decimal = decimal or mark
    if values then
      table.insert(
        found.prices,
        { name = pick.name, column = column, values = values }
      )
    end
  end
  if #found.prices == 0 then
    sheet:refuse(nil, "every price is missing")
  end
  return decimal
end

---Works out a sheet's dates, its groups of rows and its prices.
---@param sheet kbp.Sheet
---@param has_contracts boolean
---@return kbp.Table
function file.understand(sheet, has_contracts)
  layout.find(sheet)
  local dated = dates.read(sheet)
  local whole = clock.new(dated.seconds)
  local found = { sheet = sheet, prices = {} }
  found.symbols, found.contracts = find_groups(sheet, whole, has_contracts)
  local finest = found.contracts or found.symbols
  sheet.is_long = finest and #finest.names > 1
  local rows = sheet.is_long and finest and finest.largest or nil
  found.clock = settle_zone(sheet, dated, whole, rows)
  found.clock.path, found.clock.lines = sheet.path, sheet.grid:lines()
  found.reading = describe(found, read_prices(found, rows))
  return found
end

---A name from the file's text, which must need no decoding.
---@param sheet kbp.Sheet
---@param name string
---@return string
local function checked(sheet, name)
  sheet:check_text(nil, name)
  return name
end

---The name of a symbol's rows.
---@param found kbp.Table
---@param row integer one of them
---@return string
function file.symbol(found, row)
  local name = found.sheet:label(row, found.symbols.column.number)
  found.sheet:check_text(row, name)
  return name
end

---The name of a file's only asset: its symbol, its label, or the file's name.
---@param found kbp.Table
---@return string
function file.only_name(found)
  local sheet = found.sheet
  local name = found.symbols and file.symbol(found, 1)
    or found.prices[1].name
    or groups.only_name(sheet)
  return name and checked(sheet, name) or file.stem(sheet.path)
end

---@param path string
---@return string
function file.stem(path)
  return (path:match("[^/\\]*$"):gsub("(.)%.%a%w*$", "%1"))
end

---@param found kbp.Table
---@return kbp.Track[]
local function tracks_by_symbol(found)
  local tracks, symbols = {}, found.symbols --[[@as kbp.Groups]]
  for i, name in ipairs(symbols.names) do
    local rows = core.column(symbols.rows[name])
    tracks[i] = {
      name = file.symbol(found, symbols.rows[name][1]),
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
      or price.name and checked(sheet, price.name)
    if not name or taken[name] then
      name = ("%s #%d"):format(
        name or file.stem(sheet.path),
        price.column.number
      )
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
  if groups.named_column(sheet, "contract_column", "contract") then
    found.clock.hint = "; a file of futures contracts needs kbp.roll (--roll)"
  end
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
