-- Reads a column of numbers. Only a number such as 1,234 or 1.234 depends on
-- the decimal mark, which its column decides, or else the rest of the file.
local number_forms = require "kbp.data.reader.number_forms"
local refusal = require "kbp.data.refusal"

local numbers = {}

local OTHER = { ["."] = ",", [","] = "." }
local LEAP = 100

---@class kbp.NumberScan
---@field columns kbp.Matrix[] the values of each
---@field huge_row? integer in place of them
---@field needs table<string, integer> by mark, the first row that needs it
---@field open table<string, integer> by mark, the first row such as 1,234
---@field has_plain? boolean whether a number has no mark
---@field has_numbers? boolean
---@field bad_row? integer the first that holds no number

---@param sheet kbp.Sheet
---@param columns integer[]
---@param decimal string the mark for the numbers that could have either
---@param rows? integer[]
---@return kbp.NumberScan
local function scan_all(sheet, columns, decimal, rows)
  local found = { needs = {}, open = {} }
  local function form_of(shape, row)
    local forms = sheet.forms[shape] or number_forms.of(shape)
    local form, other = forms[decimal], forms[OTHER[decimal]]
    sheet.forms[shape] = forms
    if not (form or other) then
      local is_bad = not number_forms.is_missing(shape)
      found.bad_row = found.bad_row or is_bad and row or nil
      return ""
    elseif not (form and other) then
      local mark = form and decimal or OTHER[decimal]
      found.needs[mark] = found.needs[mark] or row
    elseif form ~= other then
      local mark = shape:match "0([.,])0"
      found.open[mark] = found.open[mark] or row
    else
      found.has_plain = true
    end
    form, found.has_numbers = form or other, true
    found.bad_row = found.bad_row or form and form:find "K" and row
    return form
  end
  found.columns, found.huge_row = sheet.grid:numbers(columns, form_of, rows)
  return found
end

---@param sheet kbp.Sheet
---@param column kbp.Column
---@param decimal string
---@param rows? integer[]
---@return kbp.Matrix values
---@return kbp.NumberScan
local function scan(sheet, column, decimal, rows)
  local found = scan_all(sheet, { column.number }, decimal, rows)
  if found.huge_row then
    sheet:refuse_cell(found.huge_row, column, "is too large a number")
  end
  return found.columns[1], found
end

---The one mark that some numbers of the file need, if there is one.
---@param sheet kbp.Sheet
---@return string?
local function mark_of_file(sheet)
  if sheet.decimal == nil then
    local numeric = {}
    for number, column in ipairs(sheet.columns) do
      local is_numeric = column.kind == "number" or column.kind == "ratio"
      numeric[#numeric + 1] = is_numeric and number or nil
    end
    local needs = scan_all(sheet, numeric, ".", sheet.sample).needs
    sheet.decimal = not (needs["."] and needs[","]) and next(needs) or false
  end
  return sheet.decimal or nil
end

---@param sheet kbp.Sheet
---@return string
local function likeliest_mark(sheet)
  return sheet.options.decimal or mark_of_file(sheet) or "."
end

---The mark that such a file nearly always has. A point among day-first dates
---may well mark thousands, and so may a comma that is not among semicolons.
---@param sheet kbp.Sheet
---@param open table<string, integer>
---@return string?
local function usual_mark(sheet, open)
  if not open[","] then
    return (sheet.delimiter == "," or sheet.date_order ~= "dmy") and "." or nil
  end
  local is_european = sheet.delimiter == ";" and sheet.date_order ~= "mdy"
  return is_european and not open["."] and "," or nil
end

---How often a value is a hundred times the one before it, or a hundredth.
---@param values kbp.Matrix
---@return integer
local function count_leaps(values)
  local leaps, before = 0, nil
  for _, value in ipairs(values:column(1)) do
    value = math.abs(value)
    if value > 0 then
      local ratio = value / (before or value)
      leaps = leaps + ((ratio > LEAP or ratio < 1 / LEAP) and 1 or 0)
      before = value
    end
  end
  return leaps
end

---The mark under which the column moves smoothly, if only one does.
---@param sheet kbp.Sheet
---@param column kbp.Column
---@return string?
local function smoother_mark(sheet, column)
  if sheet.is_long then
    return nil
  end
  local point = count_leaps((scan(sheet, column, ".")))
  local comma = count_leaps((scan(sheet, column, ",")))
  return 2 * point < comma and "." or 2 * comma < point and "," or nil
end

---Whether a number is such as 0,125, which has no thousands.
---@param sheet kbp.Sheet
---@param column kbp.Column
---@param mark string
---@return boolean
local function has_fractions(sheet, column, mark)
  for _, value in ipairs(scan(sheet, column, mark):column(1)) do
    if value ~= 0 and math.abs(value) < 1 then
      return true
    end
  end
  return false
end

---The mark of a column in which no number needs one.
---@param sheet kbp.Sheet
---@param column kbp.Column
---@param found kbp.NumberScan
---@return string
local function infer_mark(sheet, column, found)
  local written = found.open["."] and "." or ","
  local mark = found.has_plain and smoother_mark(sheet, column)
    or mark_of_file(sheet)
    or usual_mark(sheet, found.open)
  if mark ~= written and has_fractions(sheet, column, written) then
    return written
  elseif not mark then
    local fault = "may have a decimal mark or one of thousands; settle it with "
    fault = fault .. refusal.option "decimal"
    sheet:refuse_cell(found.open[written], column, fault)
  end
  return mark --[[@as string]]
end

---The decimal mark of a column, if any number depends on it.
---@param sheet kbp.Sheet
---@param column kbp.Column
---@param found kbp.NumberScan
---@return string?
local function decide_mark(sheet, column, found)
  local needs, given = found.needs, sheet.options.decimal
  local mark = given
    or needs[","] and needs[","] < (needs["."] or math.huge) and ","
    or needs["."] and "."
  if not mark then
    return next(found.open) and infer_mark(sheet, column, found)
  end
  local stray = needs[OTHER[mark]] ---@type integer?
  if not stray and not given and found.open[OTHER[mark]] then
    local is_typo = smoother_mark(sheet, column) == OTHER[mark]
    stray = is_typo and found.open[OTHER[mark]] or nil
  end
  if stray then
    local fault = 'does not have the decimal mark "%s" of its column'
    sheet:refuse_cell(stray, column, fault:format(mark))
  end
  return mark
end

---The numbers of a column, with NaN for those that are missing; or nil if the
---column is not required and has none.
---@param sheet kbp.Sheet
---@param column kbp.Column
---@param is_required? boolean
---@return kbp.Matrix?
---@return string? decimal
function numbers.read(sheet, column, is_required)
  local guess = likeliest_mark(sheet)
  local values, found = scan(sheet, column, guess)
  if found.bad_row and (found.has_numbers or is_required) then
    sheet:refuse_cell(found.bad_row, column, "is not a price")
  elseif not found.has_numbers then
    return nil
  end
  local mark = decide_mark(sheet, column, found)
  if mark ~= guess and next(found.open) then
    values = scan(sheet, column, mark --[[@as string]])
  end
  return values, mark
end

---The numbers of several columns, in one pass over the rows. There are none
---unless all keep to one decimal mark, as each column must then be judged.
---@param sheet kbp.Sheet
---@param columns integer[]
---@return kbp.Matrix[]?
---@return string? decimal
function numbers.read_alike(sheet, columns)
  local mark = likeliest_mark(sheet)
  local found = scan_all(sheet, columns, mark)
  local is_settled = found.needs[mark] or not next(found.open)
  local has_other = found.needs[OTHER[mark]] or found.open[OTHER[mark]]
  if is_settled and not (has_other or found.bad_row) then
    return found.columns, found.needs[mark] and mark or sheet.options.decimal
  end
end

---The numbers on some rows, under the likeliest mark, to judge a column by.
---@param sheet kbp.Sheet
---@param column kbp.Column
---@param rows integer[]
---@return number[]
function numbers.glance(sheet, column, rows)
  local mark = likeliest_mark(sheet)
  return scan(sheet, column, mark, rows):column(1)
end

return numbers
