-- Files that are large enough to be read on several threads.
local data = require "spec.data.support"
local shuffle = require("spec.support").shuffle

local DAYS, ASSETS = 1400, 100
local TEMPLATES = { "%.0f", "%.2f", "%.3f", "%.17g", "%.4e", '"%.1f"', " %.5f" }

local function date(day)
  return os.date("!%F", 86400 * day)
end

describe("a large file", function()
  local names, cells = {}, {}

  -- Prices grow, so new shapes turn up all the way down.
  setup(function()
    math.randomseed(6)
    for day = 1, DAYS do
      cells[day] = {}
      for asset = 1, ASSETS do
        local price = (math.random() - 0.1) * 10 ^ (6 * day / DAYS)
        names[asset] = "S" .. asset
        cells[day][asset] = TEMPLATES[math.random(#TEMPLATES)]:format(price)
      end
    end
  end)

  local function wide(changes)
    local rows = { "date," .. table.concat(names, ",") }
    for day, row in ipairs(cells) do
      local last = changes[day] or row[ASSETS]
      rows[day + 1] = ("%s,%s,%s"):format(
        date(day),
        table.concat(row, ",", 1, ASSETS - 1),
        last
      )
    end
    return table.concat(rows, "\r\n")
  end

  local function assert_as_tonumber(series)
    local values, wrong = series:select(names).values:totable(), 0
    for day, row in ipairs(cells) do
      for asset, cell in ipairs(row) do
        local is_right = values[day][asset] == tonumber(cell:match '[^"]+')
        wrong = wrong + (is_right and 0 or 1)
      end
    end
    assert.equal(0, wrong)
    assert.equal(date(DAYS), series.dates[DAYS])
  end

  it("is read as tonumber reads it, when wide", function()
    assert_as_tonumber(assert(data.read(wide {})))
  end)

  it("is read as tonumber reads it, when long", function()
    local rows = {}
    for day, row in ipairs(cells) do
      for asset, cell in ipairs(row) do
        rows[#rows + 1] = date(day) .. "," .. names[asset] .. "," .. cell
      end
    end
    shuffle(rows)
    local text = "date,symbol,price\n" .. table.concat(rows, "\n")
    assert_as_tonumber(assert(data.read(text)))
    rows[60001], rows[80001] = "1971-02-30,S1,1", "1971-02-3x,S1,1"
    data.refuses(
      "line 60002",
      "date,symbol,price\n" .. table.concat(rows, "\n")
    )
  end)

  it("counts a missing price, and names the first bad one", function()
    assert.equal(1, assert(data.read(wide { [900] = "NA" })).reading.dropped)
    data.refuses('line 601: "1x"', wide { [600] = "1x", [800] = "x" })
    data.refuses("line 801", wide { [800] = '"1,5"' })
  end)
end)
