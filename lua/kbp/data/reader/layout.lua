-- Finds the table in a file: its delimiter, its rows, its header and its dates.
local check = require "kbp.check"
local date_forms = require "kbp.data.reader.date_forms"
local dates = require "kbp.data.reader.dates"
local header = require "kbp.data.reader.header"

local layout = {}

local HEAD_ROWS = 200 -- within which the table must start
local CONVINCING_ROWS = 10
local SAMPLE_ROWS = 48

---Whether a cell is a date, or digits that may be one.
---@param sheet kbp.Sheet
---@param row integer
---@param column integer
---@return boolean
local function may_be_date(sheet, row, column)
  local kind = sheet:kind(row, column)
  if kind ~= "number" then
    return kind == "date"
  end
  local shape = sheet.grid:shape(row, column)
  return shape == "0000" or shape:find "^%-?00000+[.,]?0*$" ~= nil
end

---Whether a row has a date, and a place for a price.
---@param sheet kbp.Sheet
---@param row integer
---@param gaps_count boolean whether a missing price will do
---@return boolean
local function is_data(sheet, row, gaps_count)
  local has_date, has_price = false, false
  for column = 1, sheet.grid:width(row) do
    local kind = sheet:kind(row, column)
    if not has_date and may_be_date(sheet, row, column) then
      has_date = true
    elseif kind == "number" or kind == "ratio" then
      has_price = true
    else
      has_price = has_price or gaps_count and kind == "missing"
    end
    if has_date and has_price then
      return true
    end
  end
  return false
end

---The first few rows of data under a delimiter.
---@param sheet kbp.Sheet
---@param delimiter string
---@return integer[]
local function find_data(sheet, delimiter)
  sheet.grid:split(delimiter, HEAD_ROWS)
  local rows = {}
  for row = 1, #sheet.grid do
    if sheet.grid:width(row) > 1 and is_data(sheet, row, true) then
      rows[#rows + 1] = row
      if #rows == CONVINCING_ROWS then
        break
      end
    end
  end
  return rows
end

local WRAPPED = ", all in one cell"
local SPACED = "; part its cells by commas or tabs, as spaces are not read"

---@param sheet kbp.Sheet
local function refuse_as_no_table(sheet)
  local grid = sheet.grid
  if #grid == 0 then
    sheet:refuse(nil, "the file is empty")
  end
  local row = #grid // 2 + 1
  local cells = {}
  for column = 1, math.min(grid:width(row), SAMPLE_ROWS) do
    cells[column] = sheet:check_text(row, grid:cell(row, column))
  end
  local shown = check.show(table.concat(cells, sheet.delimiter))
  local template = "no rows of a date and prices were found; this line is %s%s"
  local is_spaced = (cells[1] or ""):find '%d"? +%-?[%d.]+$' and SPACED
  local is_wrapped = #cells == 1 and cells[1]:find "%d[,;]" and WRAPPED
  sheet:refuse(row, template, shown, is_spaced or is_wrapped or "")
end

---@param sheet kbp.Sheet
---@param row integer the first with a date
local function check_upright(sheet, row)
  local last = sheet.grid:width(row)
  local has_dates = sheet:kind(row, last) == "date"
    and sheet:kind(row, last - 1) == "date"
  if has_dates and sheet:kind(row + 1, last) == "number" then
    sheet:refuse(row, "the dates run along a row, and must run down a column")
  end
end

---Splits the file by the delimiter that gives most rows of data.
---@param sheet kbp.Sheet
---@return integer[] rows the first few of them
local function split(sheet)
  local best = {}
  sheet.delimiter = sheet.options.delimiter or ","
  for _, delimiter in ipairs(sheet:delimiters()) do
    local rows = #best < CONVINCING_ROWS and find_data(sheet, delimiter) or {}
    if #rows > #best then
      sheet.delimiter, best = delimiter, rows
    end
  end
  sheet:check_outcome(sheet.grid:split(sheet.delimiter))
  check_upright(sheet, best[1] or 1)
  if #best == 0 then
    refuse_as_no_table(sheet)
  end
  return best
end

---The column that marks the rows of the table: dates, or else long numbers.
---@param sheet kbp.Sheet
---@param row integer
---@return integer
local function find_spine(sheet, row)
  local digits
  for column = 1, sheet.grid:width(row) do
    if sheet:kind(row, column) == "date" then
      return column
    end
    digits = digits or may_be_date(sheet, row, column) and column
  end
  return digits --[[@as integer]]
end

---Whether two cells of a column are of one kind. A note such as "Updated
---2024-05-03" would pass for a date with its weekday.
---@param sheet kbp.Sheet
---@param column integer
---@param row integer
---@param other integer
---@return boolean
local function are_alike(sheet, column, row, other)
  local grid = sheet.grid
  return sheet:kind(row, column) == sheet:kind(other, column)
    and grid:shape(row, column):find "^[-0]"
      == grid:shape(other, column):find "^[-0]"
end

---Whether a row numbers the columns, as the header of an unnamed table does.
---@param sheet kbp.Sheet
---@param row integer
---@return boolean
local function counts_columns(sheet, row)
  local grid = sheet.grid
  local start = grid:cell(row, 1) == "" and 2 or 1
  for column = start, grid:width(row) do
    if grid:cell(row, column) ~= tostring(column - start) then
      return false
    end
  end
  return true
end

---A title may hold a date too, but the row below it does not.
---@param sheet kbp.Sheet
---@param spine integer
---@param inside integer a row of the table
---@return integer
local function find_first(sheet, spine, inside)
  local kind = sheet:kind(inside, spine)
  local first = inside
  for row = inside - 1, 1, -1 do
    local is_heading = sheet.grid:width(row) == 1 or counts_columns(sheet, row)
    if are_alike(sheet, spine, row, inside) and not is_heading then
      local is_alone = row < first - 1
      if is_alone and (kind ~= "date" or not is_data(sheet, row, false)) then
        break
      end
      first = row
    end
  end
  return first
end

---@param first integer
---@param last integer
---@return integer[]
local function spread_rows(first, last)
  local rows, count = {}, math.min(SAMPLE_ROWS, last - first + 1)
  for i = 1, count do
    rows[i] = first + (i - 1) * (last - first) // math.max(1, count - 1)
  end
  return rows
end

local KINDS = { "number", "date", "time", "ratio", "text" }

---@param sheet kbp.Sheet
---@param number integer
---@param rows integer[]
---@return kbp.Column
local function describe_column(sheet, number, rows)
  local counts, usual, most = {}, "missing", 0
  for _, row in ipairs(rows) do
    local kind = sheet:kind(row, number)
    counts[kind] = (counts[kind] or 0) + 1
  end
  for _, kind in ipairs(KINDS) do
    if (counts[kind] or 0) > most then
      usual, most = kind, counts[kind]
    end
  end
  return { number = number, label = "", kind = usual }
end

---How surely a column holds the dates: lower is surer, and nil is not at all.
---@param sheet kbp.Sheet
---@param column kbp.Column
---@param rows integer[] the first few of the table
---@return number?
local function rank_as_dates(sheet, column, rows)
  local role, inside = column.role, rows[(#rows + 1) // 2]
  if column.kind == "date" then
    local grid, number = sheet.grid, column.number
    local is_fixed = grid:cell(rows[1], number) == grid:cell(#grid, number)
      and grid:cell(rows[1], number) == grid:cell(inside, number)
    return role == "date" and 1
      or role == "contract" and 7
      or is_fixed and 3.5
      or 3
  elseif not may_be_date(sheet, inside, column.number) then
    return nil
  elseif role == "date" or role == "time" then
    return role == "date" and 2 or 4
  end
  local digits =
    date_forms.count_digits(sheet.grid:shape(inside, column.number))
  if
    (not role or role == "index" or role == "other")
    and dates.are_likely(sheet, column, rows)
  then
    return digits > 5 and 5 or 6
  end
end

---@param sheet kbp.Sheet
---@param rows integer[]
---@return kbp.Column?
local function find_date_column(sheet, rows)
  if sheet.options.date_column then
    return sheet:find_columns(sheet.options.date_column)[1]
  end
  local best, least = nil, math.huge
  for _, column in ipairs(sheet.columns) do
    local may_win = least > 4 or column.kind == "date" or column.role
    local rank = may_win and rank_as_dates(sheet, column, rows)
    if rank and rank < least then
      best, least = column, rank
    end
  end
  return best
end

---Whether a row looks as if it were meant to be data, though its date is not
---one. Such a row is refused, and never passed over as a title or a note.
---@param sheet kbp.Sheet
---@param row integer
---@return boolean
local function is_broken_data(sheet, row)
  local date = sheet.date_column.number
  if not sheet.grid:shape(row, date):find "00" then
    return false
  end
  for column = 1, sheet.grid:width(row) do
    if column ~= date and sheet:kind(row, column) == "number" then
      return not sheet.grid:cell(row, 1):find "^#"
    end
  end
  return false
end

---@param sheet kbp.Sheet
---@param first integer
---@return integer
local function find_last(sheet, first)
  local grid, date = sheet.grid, sheet.date_column.number
  local last = #grid
  while not are_alike(sheet, date, last, first) do
    last = last - 1
  end
  return is_broken_data(sheet, last + 1) and last + 1 or last
end

---Whether a row inside the table is a comment, a header again, or a date with
---a word such as "Holiday".
---@param sheet kbp.Sheet
---@param row integer
---@param first integer
---@return boolean
local function is_aside(sheet, row, first)
  local grid = sheet.grid
  if grid:cell(row, 1):find "^#" then
    return sheet:kind(row, sheet.date_column.number) ~= "date"
  elseif grid:width(row) <= 2 and sheet:kind(row, 1) == "date" then
    return sheet:kind(row, 2) == "text" or grid:width(row) == 1
  end
  for above = first - 1, 1, -1 do
    local column = math.max(grid:width(row), grid:width(above))
    while
      column > 0 and sheet:label(row, column) == sheet:label(above, column)
    do
      column = column - 1
    end
    if column == 0 then
      return true
    end
  end
  return false
end

---@param sheet kbp.Sheet
---@param row integer
---@param model integer the row that gives the width
local function refuse_odd(sheet, row, model)
  local grid = sheet.grid
  local width, expected = grid:width(row), grid:width(model)
  if not grid:shape(row, sheet.date_column.number):find "0" then
    sheet:refuse_cell(row, sheet.date_column, "is not a date")
  end
  local hint = width > expected
      and sheet.delimiter == ","
      and "; a comma within a number needs quotes"
    or ""
  local template = "the row has %d cells, but line %d has %d%s"
  sheet:refuse(row, template, width, grid:line(model), expected, hint)
end

---Leaves the grid with the rows of the table alone, each of the right width.
---@param sheet kbp.Sheet
---@param first integer
---@param model integer the row that gives the width
local function keep_table(sheet, first, model)
  local grid, date = sheet.grid, sheet.date_column.number
  local last, asides = find_last(sheet, first), {}
  local least, most = grid:width(model), grid:width(model)
  while least > 1 and grid:cell(model, least) == "" do
    least = least - 1
  end
  local row = grid:find_odd(first, date, least, most)
  while row and row <= last do
    if not is_aside(sheet, row, first) then
      refuse_odd(sheet, row, model)
    end
    asides[#asides + 1] = row
    row = grid:find_odd(row + 1, date, least, most)
  end
  if #asides > last - first then
    refuse_as_no_table(sheet)
  end
  sheet.other_rows = #grid - (last - first + 1 - #asides)
  grid:keep(first, last, asides)
  sheet.sample = spread_rows(1, #grid)
end

---Sets the sheet's columns and date column, for the table that a column marks.
---@param sheet kbp.Sheet
---@param rows integer[] the first few of data
---@param spine integer
---@return integer first
---@return integer? header_row
local function describe_table(sheet, rows, spine)
  local grid, inside = sheet.grid, rows[(#rows + 1) // 2]
  local first, last = find_first(sheet, spine, inside), #grid
  while not are_alike(sheet, spine, last, inside) do
    last = last - 1
  end
  local sample, below = spread_rows(first, last), {}
  sheet.columns = {}
  for number = 1, math.max(grid:width(inside), grid:width(first - 1)) do
    sheet.columns[number] = describe_column(sheet, number, sample)
  end
  local header_row = header.read(sheet, first)
  for _, row in ipairs(rows) do
    below[#below + 1] = row >= first and row or nil
  end
  local date_column = find_date_column(sheet, below)
  if not sheet.options.date_column then
    dates.check_whole(sheet, date_column or sheet.columns[spine], below)
  end
  if not date_column then
    refuse_as_no_table(sheet)
  end
  sheet.date_column = date_column --[[@as kbp.Column]]
  return first, header_row
end

---Sets the sheet's delimiter, columns, date column and sample, and leaves in
---its grid only the rows of the table.
---@param sheet kbp.Sheet
function layout.find(sheet)
  local rows = split(sheet)
  local inside = rows[(#rows + 1) // 2]
  local spine = find_spine(sheet, inside)
  local first, header_row = describe_table(sheet, rows, spine)
  local date = sheet.date_column.number
  if date ~= spine and may_be_date(sheet, inside, date) then
    first, header_row = describe_table(sheet, rows, date)
  end
  sheet.has_header = header_row ~= nil
  if first > 1 and is_broken_data(sheet, first - 1) then
    sheet:refuse_cell(first - 1, sheet.date_column, "is not a date")
  end
  keep_table(sheet, first, not sheet.has_row_names and header_row or first)
end

return layout
