-- Reads prices from a string, and writes a series as one.
local assert = require "luassert"
local kbp = require "kbp"
local support = require "spec.support"
local text = require "kbp.text"

local data = {}

-- Calls read(paths, options) on files that exist for the call alone. `files` is
-- the text of prices.csv, or a list of { name, text, option = ... }.
function data.with_files(read, files, options)
  files = type(files) == "string" and { { "prices.csv", files } } or files
  local root, sources = os.tmpname(), {}
  os.remove(root)
  assert(require("lfs").mkdir(root))
  for i, file in ipairs(files) do
    sources[i] = { support.write(root .. "/" .. file[1], file[2]) }
    for key, value in pairs(file) do
      sources[i][key] = type(key) == "string" and value or sources[i][key]
    end
  end
  local ok, series, message = pcall(read, sources, options)
  for _, source in ipairs(sources) do
    os.remove(source[1])
  end
  os.remove(root)
  assert(ok, series)
  return series, message and message:gsub(root .. "/", "")
end

function data.read(files, options)
  return data.with_files(kbp.read_prices, files, options)
end

-- Such as "A B | 2024-01-02 1.5 20 | 2024-01-03 1.6 21".
function data.render(series)
  local rows = { table.concat(series.names, " ") }
  for row, date in ipairs(series.dates) do
    local cells = { date }
    for column, value in ipairs(series.values:row(row)) do
      cells[column + 1] = text.number(value)
    end
    rows[row + 1] = table.concat(cells, " ")
  end
  return table.concat(rows, " | ")
end

-- Asserts what files read as. Returns the series.
function data.reads(expected, files, options)
  local series = assert(data.read(files, options))
  assert.equal((expected:gsub("%s+", " ")), data.render(series))
  return series
end

-- Asserts that files are refused with a message that contains `words`.
function data.refuses(words, files, options)
  local series, message = data.read(files, options)
  assert.is_nil(series and data.render(series))
  assert.matches(words, message, 1, true)
end

-- Lines of text, each with its line end.
function data.lines(...)
  return table.concat({ ... }, "\n") .. "\n"
end

return data
