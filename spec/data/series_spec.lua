local calendar = require "kbp.data.calendar"
local core = require "kbp.core"
local data = require "spec.data.support"
local kbp = require "kbp"
local support = require "spec.support"

local raises, render = support.raises, data.render

local function make(changes)
  local parts = {
    dates = { "2024-01-01", "2024-01-02", "2024-01-03" },
    names = { "A", "B" },
    values = { { 1, 10 }, { 2, 20 }, { 3, 30 } },
  }
  for name, value in pairs(changes or {}) do
    parts[name] = value or nil
  end
  return kbp.series(parts)
end

describe("a series", function()
  it("slices and selects", function()
    local series = make { rolls = { { 0, 0 }, { 0, 1 }, { 0, 0 } } }
    local part = series:slice(2):select { "B" }
    assert.equal("B | 2024-01-02 20 | 2024-01-03 30", render(part))
    assert.same({ 1, 0 }, part.rolls:column(1))
    assert.equal(
      "B A | 2024-01-01 10 1",
      render(series:select({ "B", "A" }):slice(1, 1))
    )
    assert.equal(
      "kbp.series (3 by 2, 2024-01-01 to 2024-01-03)",
      tostring(series)
    )
    raises(
      "last must be a whole number (at least 2, at most 3)",
      series.slice,
      series,
      2,
      4
    )
    raises('did you mean "B"', series.select, series, { "b" })
    raises('"A" is given twice', series.select, series, { "A", "A" })
  end)

  it("names its columns by default, and copies its dates", function()
    local dates = { "2024-01-01", "2024-01-02", "2024-01-03" }
    local series = make { names = false, dates = dates }
    dates[1] = "changed"
    assert.same({ "asset1", "asset2" }, series.names)
    assert.equal("2024-01-01", series.dates[1])
  end)

  it("refuses parts that do not fit", function()
    for message, changes in pairs {
      ["dates must ascend"] = { dates = { "2024-01-02", "2024-01-02" } },
      ["dates[2] must be a date"] = { dates = { "2023-02-28", "2023-02-29" } },
      ["values is 3 by 2, but there are 3 dates and 1"] = { names = { "A" } },
      ["values is empty"] = { values = {} },
      ["B on 2024-01-02 is NaN"] = {
        values = { { 1, 1 }, { 1, 0 / 0 }, { 1, 1 } },
      },
      ["rolls must be 0 or 1"] = { rolls = { { 0, 0 }, { 2, 0 }, { 0, 0 } } },
    } do
      raises(message, make, changes)
    end
  end)

  it("joins others, and moves a roll on a dropped date to the next", function()
    local series = make { rolls = { { 0, 0 }, { 1, 0 }, { 0, 0 } } }
    local other = assert(data.read "date,C\n2024-01-01,7\n2024-01-03,8")
    local joined = assert(series:join(other))
    assert.equal(
      "A B C | 2024-01-01 1 10 7 | 2024-01-03 3 30 8",
      render(joined)
    )
    assert.same({ { 0, 0, 0 }, { 1, 0, 0 } }, joined.rolls:totable())
    assert.same(
      { nil, 'the asset "A" is given twice' },
      { series:join(series) }
    )
  end)

  it(
    "has its dates as a plain array, however they are first reached",
    function()
      local text = "date,C\n2024-01-01,7"
      local seen = {}
      for name, value in pairs(assert(data.read(text))) do
        seen[name] = value
      end
      assert.same({ "2024-01-01" }, seen.dates)
      local series = assert(data.read(text))
      assert.equal(series.dates, series.dates)
      assert.is_nil(getmetatable(series.dates))
    end
  )

  it("is refused by an experiment if it holds returns, or a loss", function()
    local function run(values)
      local rows = { "date,A" }
      for i = 1, 400 do
        rows[i + 1] = os.date("!%F,", 86400 * i) .. values(i)
      end
      kbp
        .experiment({ prices = assert(data.read(table.concat(rows, "\n"))) })
        :run()
    end
    raises(
      "A is -0.01 on 1970-01-04: these numbers look like returns",
      run,
      function(i)
        return i % 3 == 0 and "-1%" or "0.5%"
      end
    )
    raises("A is -36.98 on 1970-01-10: percent returns need", run, function(i)
      return i == 9 and -36.98 or 18.31
    end)
  end)
end)

describe("the calendar", function()
  local MONDAY = 1704067200

  -- `count` dates that are `step` seconds apart, less those that are closed.
  local function dates(count, step, is_closed)
    local seconds, at = {}, MONDAY
    while #seconds < count do
      local time = os.date("!*t", at)
      seconds[#seconds + 1] = not (is_closed and is_closed(time)) and at or nil
      at = at + step
    end
    return core.date_texts(seconds)
  end

  local function is_weekend(time)
    return time.wday == 1 or time.wday == 7
  end

  local function is_after_hours(time)
    local minute = 60 * time.hour + time.min
    return is_weekend(time) or minute < 570 or minute >= 960
  end

  it("agrees with the C library from 1600 to 2200", function()
    math.randomseed(1)
    for _ = 1, 2000 do
      local seconds = math.random(-11676096000, 7289654399) | 1
      local date = os.date("!%F %T", seconds)
      assert(core.date_texts({ seconds })[1] == date, date)
      assert(calendar.seconds(date) == seconds, date)
    end
    raises("must be a date", calendar.seconds, "2024-1-1")
  end)

  it("tells the frequency and the periods a year", function()
    for _, case in ipairs {
      { "daily", 252, dates(60, 86400, is_weekend) },
      { "daily", 365, dates(60, 86400) },
      { "daily", 252, dates(1, 86400) },
      { "5-minute", 19656, dates(1000, 300, is_after_hours) },
      { "hourly", 8760, dates(400, 3600) },
      { "4-hour", 1512, dates(100, 14400, is_weekend) },
      { "weekly", 52, dates(9, 7 * 86400) },
      { "14-day", 365.25 / 14, dates(9, 14 * 86400) },
      { "monthly", 12, { "2024-01-31", "2024-02-29", "2024-03-28" } },
      { "quarterly", 4, { "2024-01-01", "2024-04-01" } },
      { "yearly", 1, { "2023-12-29", "2024-12-31" } },
    } do
      assert.equal(case[1], (calendar.frequency(case[3])))
      support.near(case[2], calendar.periods(case[3]), 1e-12, case[1])
    end
  end)
end)
