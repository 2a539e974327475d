local data = require "spec.data.support"
local kbp = require "kbp"
local rewrite = require "spec.data.rewrite"
local support = require "spec.support"

describe("prices, however they are written,", function()
  it("read as the same series", function()
    for seed = 1, 300 do
      math.randomseed(seed)
      local file = rewrite.random(math.random(30, 50))
      local series, message = data.read(file.text)
      local place = ("seed %d: %s"):format(seed, message)
      assert.is_nil(message, place)
      local closes = {}
      for column, name in ipairs(series.names) do
        closes[name:upper()] = series.values:column(column)
      end
      assert.same({ file.dates, file.closes }, { series.dates, closes }, place)
    end
  end)
end)

local with_data = support.reference "" and it or pending

describe("files as people saved them", function()
  -- The file alone decides, unless it has several assets or is UTF-16.
  local function read(name, column)
    local path = support.reference("user_files/" .. name)
    local options = { encoding = name:find "utf16" and "UTF-16" or nil }
    local series = kbp.read_prices(path, options)
    if not series or #series.names > 1 then
      options.assets = { column:match "symbol=(.*)" or column }
      series = assert(kbp.read_prices(path, options))
    end
    return series
  end

  with_data("read as expected.tsv says", function()
    local lines = io.lines(support.reference "user_files/expected.tsv")
    local count = 0
    lines()
    for line in lines do
      local name, rows, first, first_close, last, last_close, column =
        line:match(("([^\t]*)\t"):rep(7))
      local series = read(name, column)
      local dates, closes = series.dates, series.values:column(1)
      assert.same({
        tonumber(rows),
        first,
        tonumber(first_close),
        last,
        tonumber(last_close),
      }, { #dates, dates[1], closes[1], dates[#dates], closes[#closes] }, name)
      count = count + 1
    end
    assert.is_true(count >= 28)
  end)
end)
