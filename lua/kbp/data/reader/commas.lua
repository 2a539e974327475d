-- Finds numbers that an unquoted comma has cut into two cells. Such a row is
-- too long, which shows only if the header is there and has no cell to spare.
local refusal = require "kbp.data.refusal"

local commas = {}

local MOST_ROWS = 200 -- that are looked at

---The column of a row's first cell that may be the start of a cut number. A
---point anywhere in the row rules out a decimal comma, but not thousands.
---@param sheet kbp.Sheet
---@param row integer
---@return integer?
local function find_cut(sheet, row)
  local grid, columns, has_point = sheet.grid, sheet.columns, false
  for number = 1, #columns do
    has_point = has_point or grid:shape(row, number):find "^[^0]*0+%.0+$" ~= nil
  end
  for number = 1, #columns - 1 do
    local whole = grid:shape(row, number):match "^[^0A-Za-z]*(0+)$"
    local rest = grid:cell(row, number + 1)
    local digits = rest:match "^(%d+)%.?%d*[^%d]*$"
    if
      whole
      and digits
      and not (sheet.uses[columns[number]] or sheet.uses[columns[number + 1]])
      and (not has_point or #whole <= 3 and #digits == 3)
      and (sheet.has_header or digits:find "^0%d")
    then
      return number
    end
  end
end

---The rows that have a cell just past the last label.
---@param sheet kbp.Sheet
---@return integer[]
local function find_spilt(sheet)
  local grid, labelled, rows = sheet.grid, 0, {}
  for number, column in ipairs(sheet.columns) do
    labelled = (column.label ~= "" or sheet.uses[column]) and number or labelled
  end
  local row = labelled < #sheet.columns and 0 or nil
  for _ = 1, MOST_ROWS do
    row = row and grid:find_odd(row + 1, sheet.date_column.number, 0, labelled)
    if row and grid:cell(row, labelled + 1):find "^%d" then
      rows[#rows + 1] = row
    end
  end
  return rows
end

---The sample, if a cut in each row would also explain a header that is short.
---@param sheet kbp.Sheet
---@return integer[]
local function all_cut(sheet)
  local is_sure = sheet.grid:is_quoted(1, 1) or sheet.columns[2].role
  for _, row in ipairs(sheet.sample) do
    if is_sure or not find_cut(sheet, row) then
      return {}
    end
  end
  return sheet.sample
end

---Refuses a sheet whose numbers may be cut. With no header, it takes a zero
---that leads a cell, as in 185,05, to tell them from whole numbers.
---@param sheet kbp.Sheet
function commas.check(sheet)
  if sheet.delimiter ~= "," or sheet.options.decimal == "." then
    return
  end
  local rows = sheet.has_header and find_spilt(sheet) or sheet.sample
  for _, row in ipairs(sheet.has_row_names and all_cut(sheet) or rows) do
    local cut = find_cut(sheet, row)
    if cut then
      local text = sheet:label(row, cut) .. "," .. sheet:label(row, cut + 1)
      sheet:refuse(
        row,
        "%s may be one number, and a comma within a number needs quotes; "
          .. 'if it is two, set %s to "."',
        sheet:check_text(row, text),
        refusal.option "decimal"
      )
    end
  end
end

return commas
