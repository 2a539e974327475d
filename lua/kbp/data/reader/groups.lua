-- Finds the column that says which asset, or which contract, a row is for.
local core = require "kbp.core"
local refusal = require "kbp.data.refusal"

local groups = {}

---@class kbp.Groups
---@field column kbp.Column
---@field names string[] in order of appearance
---@field rows table<string, kbp.Matrix> by name
---@field largest kbp.Matrix the rows of the name that has most

local REPEATED = 1.2 -- rows a date, above which rows are of several assets
local LEAP = math.log(1.1) -- the least, from one asset's price to another's

---@param sheet kbp.Sheet
---@param column kbp.Column
---@return kbp.Groups
local function group_by(sheet, column)
  local names, rows = sheet.grid:groups(column.number)
  local largest = rows[names[1]]
  for _, name in ipairs(names) do
    largest = rows[name].rows > largest.rows and rows[name] or largest
  end
  return { column = column, names = names, rows = rows, largest = largest }
end

---@param sheet kbp.Sheet
---@param found kbp.Groups
---@return kbp.Groups
local function check_filled(sheet, found)
  if found.rows[""] then
    sheet:refuse_cell(found.rows[""]:get(1, 1), found.column, "is empty")
  end
  return found
end

---The column that an option names, or else the first with that role.
---@param sheet kbp.Sheet
---@param role "symbol"|"contract"
---@return kbp.Column?
function groups.named_column(sheet, role)
  local given = sheet.options[role .. "_column"]
  if given then
    return given ~= "none" and sheet:find_columns(given)[1] or nil
  end
  for _, column in ipairs(sheet.columns) do
    local is_price = sheet.grid:shape(1, column.number):find "^0+[.,]0+$"
    local is_usable = column.kind ~= "missing" and column ~= sheet.date_column
    if column.role == role and is_usable and not is_price then
      return column
    end
  end
end

---@param sheet kbp.Sheet
---@param role "symbol"|"contract"
---@return kbp.Groups?
local function group_by_role(sheet, role)
  local column = groups.named_column(sheet, role)
  return column and check_filled(sheet, group_by(sheet, column))
end

---@param sheet kbp.Sheet
---@param column kbp.Column
---@return boolean
local function may_name_assets(sheet, column)
  local is_id = column.role == "name" or column.role == "index"
  return (column.kind == "text" or is_id) and not sheet.uses[column]
end

---A column of text whose groups each have a date but once.
---@param sheet kbp.Sheet
---@param whole kbp.Clock
---@return kbp.Groups?
local function explain_repeats(sheet, whole)
  if #sheet.grid <= REPEATED * whole.axis.rows then
    return nil
  end
  for _, column in ipairs(sheet.columns) do
    if may_name_assets(sheet, column) then
      local found = group_by(sheet, column)
      local own =
        core.distinct_dates { core.take(whole.seconds, found.largest) }
      local is_history = #sheet.grid >= 2 * #found.names and not found.rows[""]
      if is_history and found.largest.rows <= REPEATED * own.rows then
        return found
      end
    end
  end
end

---A column of names that holds several, whether or not they share a date.
---@param sheet kbp.Sheet
---@return kbp.Groups?
local function group_by_name(sheet)
  for _, column in ipairs(sheet.columns) do
    local is_name = column.role == "name" and column.kind == "text"
    local found = is_name and group_by(sheet, column)
    if found and #found.names > (found.rows[""] and 2 or 1) then
      return check_filled(sheet, found)
    end
  end
end

---Sets the sheet's symbols and contracts, and whether it is long.
---@param sheet kbp.Sheet
---@param whole kbp.Clock of all its rows
---@param has_contracts boolean
---@return integer[]? rows of one asset or contract, if there are several
function groups.find(sheet, whole, has_contracts)
  local symbols = group_by_role(sheet, "symbol")
  local contracts = has_contracts and group_by_role(sheet, "contract") or nil
  local finest = contracts or symbols
  if not finest and (has_contracts or not sheet.options.symbol_column) then
    finest = explain_repeats(sheet, whole) or group_by_name(sheet)
  end
  if has_contracts and not finest then
    local option = refusal.option "contract_column"
    sheet:refuse(nil, "no column names the contracts; set %s", option)
  elseif has_contracts then
    sheet.symbols, sheet.contracts = contracts and symbols, finest
  else
    sheet.symbols = finest
  end
  local keys = { symbol = sheet.symbols, contract = sheet.contracts }
  for use, found in pairs(keys) do
    sheet.uses[found.column] = use
  end
  sheet.is_long = finest and #finest.names > 1
  return sheet.is_long and finest and finest.largest:column(1) or nil
end

---The first row at which a column's text changes, if the price leaps at every
---such row by more than it moves anywhere else.
---@param sheet kbp.Sheet
---@param number integer
---@param prices kbp.Matrix
---@return integer?
local function find_splice(sheet, number, prices)
  local least_leap, largest_move, first = math.huge, LEAP, nil
  local last_name, last_price
  for row = 1, prices.rows do
    local name, price = sheet.grid:cell(row, number), prices:get(row, 1)
    if price > 0 then
      local move = math.abs(math.log(price / (last_price or price)))
      if name == (last_name or name) then
        largest_move = math.max(largest_move, move)
      else
        least_leap, first = math.min(least_leap, move), first or row
      end
      if least_leap <= largest_move then
        return nil
      end
      last_name, last_price = name, price
    end
  end
  return first
end

local SPLICED = "may name another asset, as the price leaps wherever that "
  .. 'column changes; set %s to the column, or to "none"'

---Refuses the prices of one asset if they seem to be those of several, under a
---label that does not say so.
---@param sheet kbp.Sheet
---@param prices kbp.Matrix
function groups.check_one_asset(sheet, prices)
  if sheet.symbols or sheet.options.symbol_column then
    return
  end
  for _, column in ipairs(sheet.columns) do
    local seen, count = {}, 0
    local rows = may_name_assets(sheet, column) and sheet.sample or {}
    for _, row in ipairs(rows) do
      local name = sheet.grid:cell(row, column.number)
      count, seen[name] = count + (seen[name] and 0 or 1), true
    end
    local row = count > 1
      and count <= #sheet.sample / 2
      and find_splice(sheet, column.number, prices)
    if row then
      local fault = SPLICED:format(refusal.option "symbol_column")
      sheet:refuse_cell(row, column, fault)
    end
  end
end

---The name of the one asset of a file, if a column repeats it on every row.
---@param sheet kbp.Sheet
---@return string?
function groups.only_name(sheet)
  for _, column in ipairs(sheet.columns) do
    local is_first = column.number == 1 and not sheet.has_header
    local is_name = column.role == "name" or is_first and column.kind == "text"
    local name = is_name and sheet:label(1, column.number)
    for _, row in ipairs(name and sheet.sample or {}) do
      name = sheet:label(row, column.number) == name and name
    end
    if name and name ~= "" then
      return name
    end
  end
end

return groups
