-- Finds the column that says which asset, or which contract, a row is for.
local core = require "kbp.core"
local layout = require "kbp.data.reader.layout"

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

---Groups rows by a column in which every cell must be filled.
---@param sheet kbp.Sheet
---@param column kbp.Column
---@return kbp.Groups
function groups.by(sheet, column)
  local found = group_by(sheet, column)
  if found.rows[""] then
    sheet:refuse_cell(found.rows[""][1], column, "is empty")
  end
  return found
end

---The first column with a role that is not all empty.
---@param sheet kbp.Sheet
---@param role kbp.Role
---@return kbp.Column?
local function find_role(sheet, role)
  for _, column in ipairs(sheet.columns) do
    local is_price = sheet.grid:shape(1, column.number):find "^0+[.,]0+$"
    local is_usable = column.kind ~= "missing" and column ~= sheet.date_column
    if column.role == role and is_usable and not is_price then
      return column
    end
  end
end

---@param sheet kbp.Sheet
---@param option string
---@param role kbp.Role
---@return kbp.Column?
function groups.named_column(sheet, option, role)
  local given = sheet.options[option]
  return given and layout.find_columns(sheet, given)[1]
    or find_role(sheet, role)
end

---A column of text whose groups each have a date but once.
---@param sheet kbp.Sheet
---@param seconds kbp.Matrix
---@param dates integer how many are distinct
---@return kbp.Groups?
function groups.explain_repeats(sheet, seconds, dates)
  for _, column in
    ipairs(#sheet.grid > REPEATED * dates and sheet.columns or {})
  do
    local is_id = column.role == "name" or column.role == "index"
    if column.kind == "text" or is_id and column ~= sheet.date_column then
      local found = group_by(sheet, column)
      local own = core.distinct_dates { core.take(seconds, found.largest) }
      local is_history = #sheet.grid >= math.min(dates, 2) * #found.names
      if
        is_history
        and #found.largest <= REPEATED * own.rows
        and not found.rows[""]
      then
        return found
      end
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
