local data = require "spec.data.support"
local kbp = require "kbp"
local support = require "spec.support"

local lines, near = data.lines, support.near

local function roll(files, options)
  return data.with_files(kbp.roll, files, options)
end

local function refuses(words, ...)
  local series, message = roll(...)
  assert.is_nil(series)
  assert.matches(words, message, 1, true)
end

-- February's contract is at 70 and 72, and March's at 75 and 76.
local function quotes(near_label, far_label, header)
  return lines(
    header or "date,contract,price",
    "2024-01-31," .. near_label .. ",70",
    "2024-02-01," .. near_label .. ",72",
    "2024-02-01," .. far_label .. ",75",
    "2024-02-02," .. far_label .. ",76"
  )
end

local QUOTES = quotes("202402", "202403")

describe("kbp.roll", function()
  it("takes no spread as profit, and marks the roll", function()
    local series = assert(roll(QUOTES, { adjust = "difference" }))
    assert.same({ 70, 72, 73 }, series.values:column(1))
    assert.same({ 0, 1, 0 }, series.rolls:column(1))
    assert.same(
      { prices = { contract = "202403", price = 76 } },
      series.reading.held
    )
    near({ 70, 72, 72 * 76 / 75 }, roll(QUOTES).values:column(1), 1e-15)
  end)

  it("reads the usual labels of contracts", function()
    for _, labels in ipairs {
      { "20240200", "20240300" },
      { "2024-02-20", "2024-03-19" },
      { "Feb 24", "Mar-2024" },
      { "20-Feb-2024", "19MAR24" },
      { "G4", "H4" },
      { "CLG24", "CLH2024", name = "CL" },
      { "CL G24", "CL H24", "Pvm,Sopimus,Hinta", name = "CL" },
    } do
      local series = assert(roll(quotes(table.unpack(labels))))
      assert.same({ labels.name or "prices" }, series.names)
      assert.same({ 0, 1, 0 }, series.rolls:column(1), labels[1])
    end
  end)

  it("rolls early by a lead, or when a contract stops trading", function()
    local text = lines(
      "date,contract,price",
      "2024-01-24,202402,70",
      "2024-01-24,202403,80",
      "2024-01-25,202402,71",
      "2024-01-25,202403,82",
      "2024-01-26,202403,85"
    )
    for lead, expected in pairs {
      [0] = { { 70, 71, 74 }, { 0, 0, 1 } },
      [7] = { { 70, 71, 74 }, { 0, 1, 0 } },
      [8] = { { 80, 82, 85 }, { 0, 0, 0 } },
    } do
      local series = assert(roll(text, { lead = lead, adjust = "difference" }))
      assert.same(expected, { series.values:column(1), series.rolls:column(1) })
    end
  end)

  it("keeps apart the assets of one file", function()
    local both = quotes("CLG24", "CLH24") .. quotes("NGG24", "NGH24")
    assert.same({ "CL", "NG" }, assert(roll(both)).names)
    both = quotes("A,G24", "A,H24", "date,symbol,expiry,price")
      .. quotes("B,G24", "B,H24", "")
    assert.same(
      { { 0, 0 }, { 1, 1 }, { 0, 0 } },
      assert(roll(both)).rolls:totable()
    )
  end)

  it("rests each row on the quotes up to its date", function()
    math.randomseed(1)
    local all = { dates = {}, contracts = {}, prices = {} }
    local function rolled(count)
      local part = {}
      for name, array in pairs(all) do
        part[name] = table.move(array, 1, count, 1, {})
      end
      return assert(kbp.roll(part))
    end
    local ends = {}
    for day = 1, 200 do
      local month = os.date("!*t", 86400 * day).month
      for ahead = math.random(8) == 1 and 2 or 0, 4 do
        table.insert(all.dates, os.date("!%F", 86400 * day))
        table.insert(all.contracts, 197000 + month + ahead)
        table.insert(all.prices, 50 + ahead + math.random())
      end
      ends[day] = #all.dates
    end
    local whole = rolled(#all.dates)
    for day = 1, 200, 7 do
      local part, start = rolled(ends[day]), whole:slice(1, day)
      assert.equal(data.render(start), data.render(part))
      assert.same(start.rolls:totable(), part.rolls:totable())
    end
  end)

  it("names what is wrong with a file", function()
    refuses(
      'line 4: "next" in column 2 ("contract") is not a contract',
      quotes("G24", "next")
    )
    refuses(
      "lines 5 and 6: prices 202403 has two prices",
      QUOTES .. "2024-02-02,202403,9"
    )
    refuses('need adjust = "difference"', QUOTES .. "2024-02-05,202403,-37")
    refuses(
      "ends on 2024-02-02, when no later contract",
      QUOTES .. "2024-02-05,202404,9"
    )
    refuses(
      "no column names the contracts",
      lines("date,price", "2024-01-02,1")
    )
    data.refuses("needs kbp.roll", QUOTES)
  end)

  it("raises on arrays that do not fit", function()
    local dates = { "2024-01-02" }
    support.raises(
      "1 dates, 1 contracts and 2 prices",
      kbp.roll,
      { dates = dates, contracts = { 202403 }, prices = { 1, 2 } }
    )
    support.raises(
      "202413 is not a contract",
      kbp.roll,
      { dates = dates, contracts = { 202413 }, prices = { 1 } }
    )
  end)

  local with_data = support.reference "" and it or pending
  with_data("earns each day the return of one real contract", function()
    for name, count in pairs { CORN = 11, HEATOIL = 120 } do
      local path = support.reference("futures/contracts/" .. name .. ".csv")
      local boards, rolls = {}, 0
      for date, month, price in
        support.read(path):gmatch "([%d-]+),(%d+),([%d.]+)"
      do
        boards[date] = boards[date] or {}
        boards[date][month] = tonumber(price)
      end
      local series = assert(kbp.roll(path))
      local levels = series.values:column(1)
      for row = 2, #levels do
        local before, least = boards[series.dates[row - 1]], math.huge
        for month, price in pairs(boards[series.dates[row]]) do
          local move = price / (before[month] or 0)
          least =
            math.min(least, math.abs(move - levels[row] / levels[row - 1]))
        end
        assert(least < 1e-12, series.dates[row])
        rolls = rolls + series.rolls:get(row, 1)
      end
      assert.equal(count, rolls)
    end
  end)
end)
