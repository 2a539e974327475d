local data = require "spec.data.support"
local kbp = require "kbp"
local support = require "spec.support"

local reads, refuses = data.reads, data.refuses

-- name.csv, with these rows under a plain header.
local function file(name, ...)
  return { name .. ".csv", data.lines("Date,Close", ...) }
end

-- The same with a price of `base` + i at each stamp(i) from 1 to `count`.
local function stamped(name, base, count, stamp)
  local rows = {}
  for i = 1, count do
    rows[i] = stamp(i) .. "," .. base + i
  end
  return file(name, table.unpack(rows))
end

local MONDAY = 1704067200 -- 2024-01-01

-- The stamps of weekdays from that Monday, moved by some hours.
local function weekdays(form, hours)
  return function(i)
    local day = i - 1 + (i - 1) // 5 * 2
    local seconds = MONDAY + 86400 * day + 3600 * (hours or 0)
    return form and os.date("!" .. form, seconds) or seconds
  end
end

describe("several files", function()
  local A = file("A", "2024-01-01,100", "2024-01-02,110", "2024-01-03,121")

  it("join on their common dates, and count the others", function()
    local B = file("B", "2024-01-03,6", "2024-01-01,5")
    local series = reads("A B | 2024-01-01 100 5 | 2024-01-03 121 6", { A, B })
    assert.equal(1, series.reading.dropped)
    assert.same({ A = 0, B = 1 }, series.reading.missing)
  end)

  it("join as a plain lookup does, whatever their order", function()
    for seed = 1, 20 do
      math.randomseed(seed)
      local files, by_day, expected = {}, {}, { "1 2 3" }
      for asset = 1, 3 do
        local rows = {}
        for _ = 1, 150 do
          local day = math.random(60)
          by_day[day] = by_day[day] or {}
          by_day[day][asset] = 100 * asset + day .. ".5"
          rows[#rows + 1] = os.date("!%F,", 86400 * day) .. by_day[day][asset]
        end
        files[asset] = file(asset, table.unpack(rows))
      end
      for day = 1, 60 do
        local row = by_day[day] or {}
        expected[#expected + 1] = row[1]
          and row[2]
          and row[3]
          and os.date("!%F ", 86400 * day) .. table.concat(row, " ")
      end
      reads(table.concat(expected, " | "), files)
    end
  end)

  it("join by calendar day when they are daily", function()
    local plain = stamped("A", 0, 12, weekdays "%F")
    for _, stamp in ipairs {
      weekdays "%F 00:00:00+09:00",
      weekdays "%F 00:00:00-08:00",
      weekdays "%F 16:00",
      weekdays(nil, 14),
      weekdays(nil, -9), -- midnight in Tokyo
      weekdays("%F %R-05:00", -7), -- a session that opens the evening before
    } do
      local series = assert(data.read { plain, stamped("B", 0, 12, stamp) })
      assert.same({ 12, "2024-01-01" }, { #series.dates, series.dates[1] })
      assert.same(series.values:column(1), series.values:column(2))
    end
  end)

  it("keep the Sundays of a market that trades on them", function()
    local plain = stamped("A", 0, 12, weekdays("%F", -24))
    local closes = stamped("B", 0, 12, weekdays("%F 17:30", -24))
    assert.equal(12, #assert(data.read { plain, closes }).dates)
  end)

  it("join by the instant within the day", function()
    local east =
      file("A", "2024-01-02 09:30-05:00,1", "2024-01-02 14:30-05:00,2")
    local utc =
      file("B", "2024-01-02 09:30+00:00,3", "2024-01-02 14:30+00:00,4")
    reads("A B | 2024-01-02 14:30:00 1 4", { east, utc })
    local bare = file("C", "2024-01-02 09:30,5", "2024-01-02 14:30,6")
    refuses("times in C.csv need an offset from UTC", { bare, utc })
    bare.utc_offset = -5
    reads("C B | 2024-01-02 14:30:00 5 4", { bare, utc })
  end)

  it("do not join on the local clocks of different named zones", function()
    local function zoned(name, zone)
      return file(
        name,
        "2024-01-02 09:30 " .. zone .. ",1",
        "2024-01-02 09:35 " .. zone .. ",2"
      )
    end
    assert(data.read { zoned("A", "EST"), zoned("B", "EST") })
    refuses("utc_offset", { zoned("A", "EST"), zoned("B", "Europe/London") })
  end)

  it("are refused at different frequencies", function()
    local function every(seconds)
      return function(i)
        return os.date("!%F %T", MONDAY + i * seconds)
      end
    end
    refuses(
      "A.csv is daily but B.csv is weekly",
      { stamped("A", 0, 99, every(86400)), stamped("B", 0, 12, every(604800)) }
    )
    refuses(
      "B.csv is hourly but A.csv is daily",
      { A, stamped("B", 0, 50, every(3600)) }
    )
  end)

  it("are refused with no date in common", function()
    refuses(
      "A.csv ends on 2024-01-03, before B.csv starts on 2025-01-01",
      { A, file("B", "2025-01-01,1") }
    )
    local B = file("B", "2023-12-29,1", "2024-01-04,2")
    refuses("no date has a price for every asset (B has 2, A has 3)", { A, B })
  end)

  it("keep assets of one name apart", function()
    local text = "date,X\n2024-01-01,1"
    local series = assert(data.read { { "a.csv", text }, { "b.csv", text } })
    assert.matches("^X %(.*/a.csv%)$", series.names[1])
    assert.matches("^X %(.*/b.csv%)$", series.names[2])
    local path = "examples/data/ecb_rates.csv"
    assert.matches("is given twice", select(2, kbp.read_prices { path, path }))
  end)

  it("drop no date for an asset that is not wanted", function()
    local B = file("B", "2024-01-01,5")
    local series = assert(data.read({ B, A }, { assets = { "A" } }))
    assert.same({ 100, 110, 121 }, series.values:column(1))
  end)
end)

describe("kbp.read_prices", function()
  it("raises on misuse", function()
    local read = kbp.read_prices
    support.raises("the files must be a path", read, 3)
    support.raises("options come second", read, { "a.csv", decimal = "," })
    support.raises('did you mean "decimal"', read, "a.csv", { decimals = "," })
    support.raises("delimiter must be", read, { { "a.csv", delimiter = "ab" } })
  end)
end)
