-- Reads a clean file of a date column and price columns.
local series = require "kbp.data.series"

local read = {}

local function split(line)
  local cells = {}
  for cell in (line .. ","):gmatch "([^,]*)," do
    cells[#cells + 1] = cell
  end
  return cells
end

local function read_file(path)
  local names, dates, values = nil, {}, {}
  for line in io.lines(path) do
    local cells = split(line)
    local date = table.remove(cells, 1)
    if names then
      for i, cell in ipairs(cells) do
        cells[i] = tonumber(cell) or cell
      end
      dates[#dates + 1], values[#values + 1] = date, cells
    end
    names = names or cells
  end
  return series.new { dates = dates, names = names, values = values }
end

---@param paths string|string[]
---@return kbp.Series?
---@return string? message
function read.prices(paths)
  local path = type(paths) == "table" and paths[1] or paths
  local ok, result = pcall(read_file, path)
  if ok then
    return result
  end
  return nil, tostring(result)
end

return read
