-- Finds the column that says which asset, or which contract, a row is for.
local core = require "kbp.core"
local refusal = require "kbp.data.refusal"

local groups = {}

---@class kbp.Groups
---@field column kbp.Column
---@field names string[] in order of appearance
---@field rows table<string, integer[]> by name
---@field largest integer[] the rows of the name that has most

local REPEATED = 1.2 -- rows a date, above which rows are of several assets

---@param sheet kbp.Sheet
---@param column kbp.Column
---@return kbp.Groups
local function group_by(sheet, column)
  local names, rows = sheet.grid:groups(column.number)
  local largest = {}
  for _, name in ipairs(names) do
    largest = #rows[name] > #largest and rows[name] or largest
  end
  return { column = column, names = names, rows = rows, largest = largest }
end

---The column that an option names, or else the first with that role.
---@param sheet kbp.Sheet
---@param role "symbol"|"contract"
---@return kbp.Column?
function groups.named_column(sheet, role)
  local given = sheet.options[role .. "_column"]
  if given then
    return sheet:find_columns(given)[1]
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
  local found = column and group_by(sheet, column)
  if found and found.rows[""] then
    sheet:refuse_cell(found.rows[""][1], found.column, "is empty")
  end
  return found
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
    local is_id = column.role == "name" or column.role == "index"
    if column.kind == "text" or is_id and column ~= sheet.date_column then
      local found = group_by(sheet, column)
      local own =
        core.distinct_dates { core.take(whole.seconds, found.largest) }
      local is_history = #sheet.grid >= 2 * #found.names and not found.rows[""]
      if is_history and #found.largest <= REPEATED * own.rows then
        return found
      end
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
  local finest = contracts or symbols or explain_repeats(sheet, whole)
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
  return sheet.is_long and finest and finest.largest or nil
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
