-- Finds the labels of the columns among the rows above a table.
local words = require "kbp.data.reader.words"

local header = {}

local MOST_ROWS = 16

---@class kbp.HeaderRow
---@field row integer
---@field is_short boolean whether it lacks the first column's cell
---@field labels string[] by column
---@field filled number the share of the columns of numbers that it labels
---@field prices integer its distinct labels such as "Close" or "Open"
---@field heading? kbp.Role of its first cell
---@field names_dates boolean whether a label is such as "Date"

---Whether the first of some labels is a price's, and not that of the dates in
---an unknown language. Row names in quotes, or tickers, tell for other words.
---@param sheet kbp.Sheet
---@param row integer
---@return boolean
local function starts_with_price(sheet, row)
  local role, are_tickers = words.role(sheet:label(row, 1)), true
  if role then
    return words.RANK[role] ~= nil or role == "bar"
  end
  for column = 1, sheet.grid:width(row) do
    local label = sheet:label(row, column)
    are_tickers = are_tickers
      and words.is_ticker(label)
      and not words.role(label)
  end
  return are_tickers or sheet.grid:is_quoted(row + 1, 1)
end

---Whether a row lacks the label of the first column, as R writes a table whose
---row names are dates or numbers. Its first label must suit the second column.
---@param sheet kbp.Sheet
---@param row integer
---@return boolean
local function lacks_first_label(sheet, row)
  local columns, width = sheet.columns, sheet.grid:width(row)
  if
    width < 2
    or width ~= #columns - 1
    or columns[#columns].kind == "missing"
  then
    return false
  end
  local role, shape =
    words.role(sheet:label(row, 1)), sheet.grid:shape(row + 1, 1)
  if columns[1].kind ~= "date" and shape ~= "00000000" then
    return shape:find "^0+$" ~= nil
      and (columns[2].kind ~= "number" or role == "date" and #shape < 4)
  elseif role == "symbol" or role == "name" then
    return columns[2].kind == "text"
  end
  return starts_with_price(sheet, row)
end

---@param sheet kbp.Sheet
---@param row integer
---@param numeric integer[]
---@return kbp.HeaderRow
local function describe(sheet, row, numeric)
  local labels, prices, names_dates, filled = {}, 0, false, 0
  local seen, shift = {}, lacks_first_label(sheet, row) and 1 or 0
  for column = 1, math.max(#sheet.columns, sheet.grid:width(row)) do
    labels[column] = sheet:label(row, column - shift)
    local role, asset = words.role(labels[column])
    local is_price = not asset and (words.RANK[role] or role == "bar")
    if is_price and column > 1 and not seen[labels[column]] then
      prices, seen[labels[column]] = prices + 1, true
    end
    names_dates = names_dates or role == "date" or role == "time"
  end
  for _, column in ipairs(numeric) do
    local kind = sheet:kind(row, column - shift)
    local is_name = kind ~= "date" and words.key(labels[column]) ~= ""
    filled = filled + (is_name and 1 or 0)
  end
  return {
    row = row,
    is_short = shift > 0,
    labels = labels,
    filled = filled / math.max(1, #numeric),
    prices = prices,
    heading = words.role(labels[1]),
    names_dates = names_dates,
  }
end

---How much a row looks like the header, and not a title or a row of units.
---@param row kbp.HeaderRow
---@return number
local function score(row)
  return 8 * row.filled
    + 2 * math.min(row.prices, 2)
    + ((row.names_dates or row.heading == "symbol") and 3 or 0)
    + (row.labels[1] ~= "" and 0.5 or 0)
end

---Gives each empty label the one to its left, as merged cells mean.
---@param row kbp.HeaderRow
---@return string[]
local function spread(row)
  local labels, last = {}, ""
  for column, label in ipairs(row.labels) do
    local is_heading = column == 1 and row.heading
    last = label ~= "" and not is_heading and label or last
    labels[column] = last
  end
  return labels
end

---@param numeric integer[]
---@param labels string[]
---@param more? string[] a second label for each column
---@return boolean
local function has_repeats(numeric, labels, more)
  local seen = {}
  for _, column in ipairs(numeric) do
    local key = labels[column] .. "\n" .. (more and more[column] or "")
    if seen[key] and labels[column] ~= "" then
      return true
    end
    seen[key] = true
  end
  return false
end

---The other row of a header that names both fields and assets.
---@param rows kbp.HeaderRow[] the nearest first
---@param main kbp.HeaderRow
---@param numeric integer[]
---@return kbp.HeaderRow?
local function find_partner(rows, main, numeric)
  local is_incomplete = has_repeats(numeric, main.labels)
  for _, row in ipairs(rows) do
    local has_symbols = row.heading == "symbol" and row.filled > 0
    if
      row ~= main
      and (is_incomplete or has_symbols and main.prices > 0)
      and not has_repeats(numeric, main.labels, spread(row))
    then
      return row
    end
  end
end

---@param sheet kbp.Sheet
---@param labels string[]
---@param assets? string[]
local function assign(sheet, labels, assets)
  for number, column in ipairs(sheet.columns) do
    local is_blank = column.kind == "missing"
      and assets
      and assets[number] == ""
    column.label = is_blank and "" or labels[number]
    column.role, column.asset = words.role(column.label)
    if assets and assets[number] ~= "" then
      column.asset = assets[number]
    end
  end
end

---@param sheet kbp.Sheet
---@return integer[]
local function numeric_columns(sheet)
  local numeric = {}
  for number, column in ipairs(sheet.columns) do
    if column.kind == "number" or column.kind == "ratio" then
      numeric[#numeric + 1] = number
    end
  end
  return numeric
end

---Labels the sheet's columns from the rows above `first`.
---@param sheet kbp.Sheet
---@param first integer
---@return integer? row the main row of the header, if there is one
function header.read(sheet, first)
  local numeric, rows, main = numeric_columns(sheet), {}, nil
  for above = first - 1, math.max(1, first - MOST_ROWS), -1 do
    local row = describe(sheet, above, numeric)
    rows[#rows + 1] = row
    local is_title = table.concat(row.labels, "", 2) == ""
    local is_header = row.filled >= 0.5 and not is_title
      or row.names_dates and sheet.grid:width(above) > 1
    if is_header and (not main or score(row) > score(main)) then
      main = row
    end
  end
  if not main then
    return nil
  end
  local partner = find_partner(rows, main, numeric)
  local names_fields = partner
    and partner.heading ~= "symbol"
    and (partner.prices > main.prices or main.heading == "symbol")
  if partner and names_fields then
    assign(sheet, spread(partner), main.labels)
  else
    assign(sheet, main.labels, partner and spread(partner))
  end
  if rows[1].row > main.row and rows[1].heading == "date" then
    sheet.columns[1].label, sheet.columns[1].role = rows[1].labels[1], "date"
  end
  sheet.has_row_names = main.is_short
  return main.row
end

return header
