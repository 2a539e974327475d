-- CSV text in which a spreadsheet takes numbers as numbers and text as text.
local text = require "kbp.text"

local csv = {}

---@param value string|number|boolean
---@return string
local function field(value)
  if type(value) == "number" then
    return value == value and text.format("%.15g", value) or ""
  end
  -- The apostrophe stops a spreadsheet from running a formula.
  local words = tostring(value):gsub("^%s*[-+=@]", "'%0")
  if words:find '[%c,;"]' then
    return '"' .. words:gsub('"', '""') .. '"'
  end
  return words
end

---@param row (string|number|boolean)[]
---@return string
local function line(row)
  local fields = {}
  for i = 1, #row do
    fields[i] = field(row[i])
  end
  return table.concat(fields, ",") .. "\n"
end

---@param heading string[]
---@param rows (string|number|boolean)[][]
---@return string
function csv.rows(heading, rows)
  local lines = { line(heading) }
  for i, row in ipairs(rows) do
    lines[i + 1] = line(row)
  end
  return table.concat(lines)
end

---A date and a number for each name on every line.
---@param dates string[]
---@param names string[]
---@param columns number[][] one for each name
---@return string
function csv.dated(dates, names, columns)
  local lines, row = { line { "date", table.unpack(names) } }, {}
  local template = "%s" .. (",%.15g"):rep(#names) .. "\n"
  for i, date in ipairs(dates) do
    for column = 1, #columns do
      row[column] = columns[column][i]
    end
    lines[i + 1] = text.format(template, date, table.unpack(row))
  end
  return table.concat(lines)
end

return csv
