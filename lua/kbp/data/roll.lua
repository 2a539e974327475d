-- kbp.roll: continuous series from futures contracts, in files or in arrays.
local calendar = require "kbp.data.calendar"
local check = require "kbp.check"
local clock = require "kbp.data.clock"
local core = require "kbp.core"
local delivery = require "kbp.data.delivery"
local file = require "kbp.data.reader.file"
local reader = require "kbp.data.reader"
local refusal = require "kbp.data.refusal"
local series = require "kbp.data.series"
local sheets = require "kbp.data.reader.sheet"
local splice = require "kbp.data.splice"

local WHERE = "kbp.roll"

local RULE = {
  lead = { check.number { min = 0, max = 3660 } },
  adjust = { check.one_of { "ratio", "difference" } },
}

local FILE_OPTIONS = check.merge(reader.FILE_OPTIONS, RULE, {
  contract_column = reader.FILE_OPTIONS.date_column,
})

local label = check.either(check.string, check.integer())

local ARRAYS = {
  name = { check.string, default = "futures" },
  dates = { check.array(calendar.date), required = true },
  contracts = { check.array(label), required = true },
  prices = { check.array(check.number()), required = true },
}

local NOT_A_CONTRACT = 'is not a contract such as 202412, "Dec 2024" or "CLZ24"'

---A function that gives one table for each contract, however it is labelled.
---@return fun(label: string, date: string): kbp.Delivery?
local function contract_finder()
  local by_label, by_identity = {}, {}
  return function(name, date)
    local key = date:sub(1, 4) .. name
    if not by_label[key] then
      local found =
        delivery.parse(name, tonumber(date:sub(1, 4)) --[[@as integer]])
      local identity = found and found.order .. (found.root or "")
      if identity then
        by_identity[identity] = by_identity[identity] or found
        by_label[key] = by_identity[identity]
      end
    end
    return by_label[key]
  end
end

---@param found kbp.Table
---@return kbp.Delivery[] by row
local function read_contracts(found)
  local sheet, groups = found.sheet, found.sheet.contracts --[[@as kbp.Groups]]
  local dates = core.date_texts(found.clock.seconds)
  local find, contracts = contract_finder(), {}
  for _, name in ipairs(groups.names) do
    local rows = groups.rows[name]:column(1)
    sheet:check_text(rows[1], name)
    for _, row in ipairs(rows) do
      contracts[row] = find(name, dates[row])
        or sheet:refuse_cell(row, groups.column, NOT_A_CONTRACT)
    end
  end
  return contracts
end

---Sorts rows by their symbol, or else by the root of their contract's code.
---@param found kbp.Table
---@param contracts kbp.Delivery[]
---@return { name: string, rows: integer[], contracts: kbp.Delivery[] }[]
local function split_by_asset(found, contracts)
  local sheet, assets, by_key = found.sheet, {}, {}
  for row, contract in ipairs(contracts) do
    local key = sheet.symbols
        and sheet.grid:cell(row, sheet.symbols.column.number)
      or contract.root
      or ""
    local asset = by_key[key]
    if not asset then
      local name = sheet.symbols and file.symbol(sheet, row)
        or contract.root
        or file.only_name(found)
      asset = { name = name, rows = {}, contracts = {} }
      assets[#assets + 1], by_key[key] = asset, asset
    end
    asset.rows[#asset.rows + 1], asset.contracts[#asset.rows + 1] =
      row, contract
  end
  return assets
end

---@param sheet kbp.Sheet
---@return kbp.FileTracks
local function roll_sheet(sheet)
  local found, tracks = file.understand(sheet, true), {}
  for i, asset in ipairs(split_by_asset(found, read_contracts(found))) do
    local rows = core.column(asset.rows)
    tracks[i] = splice.track({
      name = asset.name,
      clock = clock.take(found.clock, rows),
      values = core.take(found.prices[1].values, rows),
      contracts = asset.contracts,
    }, sheet.options)
  end
  return { tracks = tracks, reading = found.reading }
end

---@param path string
---@param options table
---@return kbp.FileTracks
local function roll_file(path, options)
  return sheets.with(path, options, roll_sheet)
end

---@param given table
---@return kbp.Quotes
local function check_arrays(given)
  local arrays = check.options(WHERE, given, ARRAYS)
  local dates, labels, prices = arrays.dates, arrays.contracts, arrays.prices
  if #labels ~= #dates or #prices ~= #dates then
    local template = "there are %d dates, %d contracts and %d prices"
    check.fail(WHERE, template, #dates, #labels, #prices)
  end
  local find, contracts = contract_finder(), {}
  for row, name in ipairs(labels) do
    contracts[row] = find(tostring(name), dates[row])
      or check.fail(WHERE, "%s %s", check.show(name), NOT_A_CONTRACT)
  end
  local quotes = { name = arrays.name, contracts = contracts }
  quotes.clock = clock.new(calendar.column(dates))
  quotes.clock.path = WHERE
  quotes.values = core.column(prices)
  return quotes
end

---@param quotes kbp.Quotes
---@param options table
---@return kbp.Series
local function roll_arrays(quotes, options)
  return series.of_tracks { splice.track(quotes, options) }
end

---Rolls the contracts in a file, in each of several, or in arrays.
---@param source string|table
---@param options? table
---@return kbp.Series?
---@return string? message
return function(source, options)
  if type(source) == "table" and source.dates then
    local rule = check.options(WHERE, options, RULE)
    return refusal.catch(roll_arrays, check_arrays(source), rule)
  end
  return reader.read(WHERE, source, options, FILE_OPTIONS, roll_file)
end
