local data = require "spec.data.support"

-- A file of these dates, with prices from 1.5 up.
local function file(dates, header)
  local rows = { header or "date;A" }
  for i, date in ipairs(dates) do
    rows[i + 1] = ("%s;%d.5"):format(date, i)
  end
  return table.concat(rows, "\n")
end

local function read(dates, options, header)
  return assert(data.read(file(dates, header), options)).dates
end

local function repeated(template, first, last)
  local dates = {}
  for i = first, last do
    dates[#dates + 1] = template:format(i)
  end
  return dates
end

describe("a date", function()
  for expected, forms in pairs {
    ["2024-03-25"] = [[2024/3/25|2024.03.25|2024. 03. 25.|2024- 03- 25|20240325
      |25.03.2024|25/3/2024|3/25/2024|03-25-2024|25032024|3252024|25 Mar 2024
      |25-MAR-2024|25MAR2024|Mar 25, 2024|March 25th 2024|Monday, March 25, 2024
      |Mon 25/03/2024|2024-Mar-25|25. März 2024|lun. 25 mars 2024|25 marca 2024
      |25 de marzo de 2024|25 марта 2024 г.|2024年3月25日|2024년 03월 25일|45376
      |2024-03-25T00:00:00.000Z|2024-03-25 00:00:00+09:00|3/25/2024 12:00:00 AM
      |2024-03-24 24:00|1711324800|1711324800.0|1711324800000|Mar 25 '24
      |20240325.0]],
    ["2024-03-25 14:05:00"] = [[2024-03-25T14:05|2024.03.25 14:05
      |25.03.2024 14.05|3/25/2024 2:05 PM|3/25/2024, 2:05:00 p.m.
      |20240325 140500|20240325T1405
      |202403251405|20240325140500|20240325  14:05:00 US/Eastern|45376.586805556
      |2024-03-25 14:05:00.123456789|1711375500000000|1711375500000000000
      |25MAR2024:14:05:00|Mon, 25 Mar 2024 14:05:00 GMT
      |Mon Mar 25 2024 14:05:00 GMT+0100 (Central European Time)]],
    ["2024-04-01"] = [[2024-04|2024M04|04/2024|Apr 2024|avril 2024|2024Q2
      |Q2 2024|2024-Q2|2024年4月]],
    ["1962-01-02"] = "-252374400|Jan 2, 62",
  } do
    it("reads as " .. expected, function()
      for form in forms:gsub("\n *", ""):gmatch "[^|]+" do
        assert.same({ expected }, read { form }, form)
      end
    end)
  end

  it("may have an hour alone", function()
    assert.same({ "2024-03-25 20:00:00" }, read { "2024-03-25 08-PM" })
  end)

  it("may have its time in another column", function()
    local expected = { "2024-03-25 09:30:00", "2024-03-25 14:05:00" }
    for header, dates in pairs {
      ["Date;Time;A"] = { "20240325;93000", "20240325;140500" },
      ["time;date;A"] = { "0930;03/25/2024", "1405;03/25/2024" },
      ["Dag;Tid;A"] = { "2024-03-25;9:30 am", "2024-03-25;2:05 pm" },
      [""] = { "20240325;093000", "20240325;140500" },
    } do
      assert.same(expected, read(dates, nil, header))
    end
    local hours = read({ "20240325;9", "20240325;10" }, nil, "Date;Hour;A")
    assert.same({ "2024-03-25 09:00:00", "2024-03-25 10:00:00" }, hours)
    data.refuses(
      "is not a time of day",
      file({ "20240325;25:00" }, "date;time;A")
    )
  end)

  it("is in UTC within the day, if it has a zone", function()
    local dates = { "2024-11-03 01:30-04:00", "2024-11-03 01:30-0500" }
    assert.same({ "2024-11-03 05:30:00", "2024-11-03 06:30:00" }, read(dates))
    dates[3] = "2024-11-03 07:30"
    data.refuses("has no time zone", file(dates))
  end)

  it("may count milliseconds, then microseconds", function()
    local dates = read { "1735603200000", "1735689600000000" }
    assert.same({ "2024-12-31", "2025-01-01" }, dates)
  end)

  it("may count seconds across 1970", function()
    local dates = read { "-315619200", "0", "86400", "946684800" }
    assert.same(
      { "1960-01-01", "1970-01-01", "1970-01-02", "2000-01-01" },
      dates
    )
  end)

  it("may be a year, or a month with two digits of its year", function()
    assert.same({ "2023-01-01", "2024-01-01" }, read { "2023", "2024" })
    assert.same(
      { "2023-01-01", "2024-01-01" },
      read({ "2023", "2024" }, nil, "Year;A")
    )
    assert.same({ "2023-12-01", "2024-01-01" }, read { "Dec-23", "Jan-24" })
    data.refuses("is a date with no year", file { "Jan 22", "Jan 23" })
  end)

  it("is refused as a month among days, which is a subtotal", function()
    local dates = { "2024-01-30", "2024-01-31", "Jan 2024", "2024-02-01" }
    data.refuses(
      'line 4: "Jan 2024" in column 1 ("date") has no day',
      file(dates)
    )
  end)

  it("is refused if there is no such day", function()
    data.refuses('line 3: "2023-02-29"', file { "2023-02-28", "2023-02-29" })
    data.refuses('line 3: "02/14/2023"', file { "13/02/2023", "02/14/2023" })
    data.refuses("is not a date", file { "1/25/2024 13:00 PM" })
  end)
end)

describe("the order of day and month", function()
  it("is decided by any row", function()
    local dates = repeated("01/02/2024 00:%02d", 0, 59)
    dates[61] = "13/02/2024 00:00"
    assert.equal("2024-02-01 00:00:00", read(dates)[1])
  end)

  it("is the one that keeps the rows in order", function()
    local dates = read { "02/01/2024", "01/02/2024", "01/03/2024" }
    assert.same({ "2024-01-02", "2024-02-01", "2024-03-01" }, dates)
  end)

  it("prefers days to years", function()
    assert.equal("2023-02-13", read(repeated("2302%02d", 13, 17))[1])
    assert.equal("2022-03-14", read(repeated("%02d/03/22", 14, 18))[1])
  end)

  it("prefers weekdays to months with holes", function()
    assert.equal(
      "2024-01-04",
      read({ "04/01/2024", "05/01/2024", "08/01/2024" })[1]
    )
  end)

  it("does not take the firsts of months for twelve days a year", function()
    for _, template in ipairs { "01/%%02d/%d", "%%02d/01/%d", "%d%%02d" } do
      local dates = repeated(template:format(2010), 1, 12)
      table.move(repeated(template:format(2011), 1, 12), 1, 12, 13, dates)
      assert.equal("2010-02-01", read(dates)[2])
    end
  end)

  it("is asked for when two readings remain", function()
    local months = repeated("01/%02d/2024", 1, 12)
    data.refuses(
      'line 3: "01/02/2024" in column 1 ("date") may be 2024-02-01 ("dmy") or '
        .. '2024-01-02 ("mdy"); settle it with the option date_order',
      file(months)
    )
    assert.equal("2024-02-01", read(months, { date_order = "dmy" })[2])
    assert.equal("2024-01-02", read(months, { date_order = "mdy" })[2])
    table.remove(months, 3)
    data.refuses("date_order", file(months))
    data.refuses("date_order", file(repeated("31/12/%02d", 1, 20)))
    data.refuses("date_order", file { "01/02/2024" })
  end)

  it("is refused if it cannot be the one given", function()
    data.refuses(
      'in the order "mdy"',
      file { "13/01/2024" },
      { date_order = "mdy" }
    )
  end)

  it("is refused where a spreadsheet has swapped some", function()
    local dates = { "2024-11-01", "2024-12-01", "13/01/2024" }
    data.refuses("swapped some days and months", file(dates))
  end)
end)

describe("times with the name of a zone", function()
  it("may have the year last", function()
    data.reads(
      "A | 2024-01-02 09:30:00 1.5 | 2024-01-02 09:31:00 1.6",
      data.lines(
        "t,A",
        "Tue Jan  2 09:30:00 2024,1.5",
        "Tue Jan 02 09:31:00 EST 2024,1.6"
      )
    )
  end)

  it("are not sorted into the hour that repeats", function()
    local rows = "t,A\n@1:30 EDT,1.5\n@1:00 EST,1.6\n@1:15 EST,1.7"
    data.refuses("the times go back", (rows:gsub("@", "2024-11-03 ")))
  end)
end)
