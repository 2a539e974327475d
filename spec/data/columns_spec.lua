local data = require "spec.data.support"
local support = require "spec.support"

local lines, reads, refuses = data.lines, data.reads, data.refuses

-- Two days of these prices, under a header.
local function file(header, first, second)
  return lines(header, "2024-01-02," .. first, "2024-01-03," .. second)
end

local function bars(header)
  return file(header, "10,12,9,11,500", "11,14,10,13,700")
end

local function both(header)
  return file(header, "11,500,21,600", "13,700,23,800")
end

local CLOSE = " | 2024-01-02 11 | 2024-01-03 13"
local CLOSES = " | 2024-01-02 11 21 | 2024-01-03 13 23"

describe("the price column, by its label,", function()
  it("is the close", function()
    for _, header in ipairs {
      "Date,Open,High,Low,Close,Volume",
      "<DATE>,<OPEN>,<HIGH>,<LOW>,<CLOSE>,<VOL>",
      "date,1. open,2. high,3. low,4. close,5. volume",
      "Date,Open (USD),High (USD),Low (USD),Close (USD),Volume",
      "Date,Open,High,Low,Last,Open Int",
      "Date,Open,Last,Prev Close,Settle,Volume",
      "Date,Open Price,High Price,Low Price,Close Price,Total Traded Quantity",
      "Date,Open,High,Low,Close price adjusted for splits,Volume",
      "Dates,PX_OPEN,PX_HIGH,PX_LOW,PX_LAST,PX_VOLUME",
      "Datum,Erster,Hoch,Tief,Schlusskurs,Stücke",
      "日付,始値,高値,安値,終値,出来高",
    } do
      reads("prices" .. CLOSE, bars(header))
    end
  end)

  it("is the adjusted close, if that has numbers", function()
    for _, label in ipairs {
      "Adj Close",
      "adjClose",
      "Adj. Close**",
      "Close (adjusted)",
    } do
      reads(
        "prices" .. CLOSE,
        bars("Date,Open,High,Close," .. label .. ",Volume")
      )
    end
    reads("prices" .. CLOSE, file("Date,Close,Adj Close", "11,", "13,"))
  end)

  it("is each asset's close, where labels name both", function()
    for _, header in ipairs {
      "Index,A.Close,A.Volume,B.Close,B.Volume",
      "Date,Close_A,Volume_A,Close_B,Volume_B",
      "Date,A Price,A Volume,B Price,B Volume",
      [[Date,"('Close', 'A')","('Low', 'A')","('Close', 'B')","('Low', 'B')"]],
      "Date,Close (A),Volume (A),Close (B),Volume (B)",
      "Ticker,A,A,B,B\nPrice,Close,Volume,Close,Volume\nDate,,,,",
      ",A,,B,\nDate,Close,Volume,Close,Volume",
    } do
      reads("A B" .. CLOSES, both(header))
    end
    for _, header in ipairs {
      "Price,Close,Close,Open,Open\nTicker,A,B,A,B\nDate,,,,",
      ",Adj Close,Adj Close,Close,Close\n,A,B,A,B\nDate,,,,",
      ",Close,,Open,\nDate,A,B,A,B",
    } do
      reads("A B" .. CLOSES, file(header, "11,21,1,2", "13,23,3,4"))
    end
  end)

  it("tells fields from tickers that read like them", function()
    local header = "Price,Close,Close,Open,Open\nTicker,LOW,PX,LOW,PX\nDate,,,,"
    reads("LOW PX" .. CLOSES, file(header, "11,21,1,2", "13,23,3,4"))
  end)

  it("is a plain price among other figures", function()
    for _, names in ipairs { "Price,Cap,Shares,Yield", "OBS_VALUE,A,B,C" } do
      reads("prices" .. CLOSE, both("Date," .. names))
    end
  end)

  it("is not mistaken among assets with such names", function()
    for _, names in ipairs {
      "LOW,OPEN,MSFT,KO",
      "Value,Growth,Quality,Size",
      "Gold Price,Low Vol,High Yield,Oil",
      "LOW,NAV,C,O",
      "Fund,Index,PRC,Bond",
    } do
      local series = assert(data.read(both("Date," .. names)))
      assert.equal(names, table.concat(series.names, ","))
    end
  end)

  it("is not a volume beside an asset", function()
    reads("Gold" .. CLOSE, file("Date,Gold,Volume", "11,500", "13,700"))
  end)

  it("is asked for when there is no close", function()
    refuses("choose with the option column", file("Date,Bid,Ask", "1,2", "3,4"))
    refuses("choose with the option column", file("Date,Volume", "1", "3"))
  end)

  it("is the one that the option names", function()
    local text = bars "Date,Open,High,Low,Close,Volume"
    local open = " | 2024-01-02 10 | 2024-01-03 11"
    for _, column in ipairs { "open", 2, "#2", "2" } do
      reads("prices" .. open, text, { column = column })
    end
    reads(
      "Low High | 2024-01-02 9 12 | 2024-01-03 10 14",
      text,
      { column = { 4, 3 } }
    )
    reads(
      "A B | 2024-01-02 500 600 | 2024-01-03 700 800",
      both "Ticker,A,A,B,B\nPrice,Close,Open,Close,Open",
      { column = "Open" }
    )
    refuses(
      'no column "Clos"; did you mean "Close"?',
      text,
      { column = "Clos" }
    )
    refuses("there is no column 9", text, { column = 9 })
  end)
end)

describe("a single asset", function()
  it("is named by its symbol, its label or its file", function()
    reads("KO" .. CLOSE, file("Date,Ticker,Close", "KO,11", "KO,13"))
    reads("KO" .. CLOSE, file("Date,Name,Close", "KO,11", "KO,13"))
    reads("KO" .. CLOSE, bars "Symbol,KO\nDate,Open,High,Low,Close,Volume")
    reads("KO" .. CLOSE, file("Date,KO", "11", "13"))
    reads("BRK.B" .. CLOSE, { { "BRK.B.csv", file("Date,Value", "11", "13") } })
  end)
end)

describe("a long table", function()
  local function long(header, a, b)
    local template = lines(
      header,
      "2024-01-02,@a,11",
      "2024-01-02,@b,21",
      "2024-01-03,@b,23",
      "2024-01-03,@a,13"
    )
    return (template:gsub("@(.)", { a = a or "A", b = b or "B" }))
  end

  it("gives each symbol a column", function()
    reads("A B" .. CLOSES, long "date,symbol,price")
    reads("A B" .. CLOSES, long "päivä,osake,kurssi")
    reads("A B" .. CLOSES, long "")
    reads("10107 14593" .. CLOSES, long("date,PERMNO,PRC", "10107", "14593"))
    reads("1 2" .. CLOSES, long("date,x,y", "1", "2"), { symbol_column = "x" })
    reads("B | 2024-01-02 21 | 2024-01-03 23", long "", { assets = { "b" } })
  end)

  local function in_turn(label, later)
    return lines(
      "date," .. label .. ",price",
      "2024-01-02,A,11",
      "2024-01-03,A,13",
      "2024-01-04,B," .. later,
      "2024-01-05,B," .. later + 1
    )
  end

  it("is not spliced when its names share no date", function()
    local text = in_turn("name", 14)
    refuses('the names in column 2 ("name") of prices.csv', text)
    reads("A" .. CLOSE, text, { assets = { "A" } })
    refuses("is empty", text .. "2024-01-08,,16")
    local renamed = assert(data.read(text, { symbol_column = "none" }))
    assert.same({ 11, 13, 14, 15 }, renamed.values:column(1))
  end)

  it("is not spliced under an unknown label, if its prices leap", function()
    refuses('line 4: "B" in column 2 ("Fonds") may name', in_turn("Fonds", 90))
    assert.equal(4, assert(data.read(in_turn("Status", 14))).values.rows)
  end)

  it("is refused with a symbol missing, or several prices a row", function()
    refuses(
      'line 3: "" in column 2 ("symbol") is empty',
      long("date,symbol,price", "A", "")
    )
    refuses(
      "takes one column",
      long("date,symbol,X,Y", "A,1.5", "B,1.5"),
      { column = { 3, 4 } }
    )
    refuses("several prices", long("date,symbol,X,Y", "A,1.5", "B,1.5"))
    refuses('did you mean "A"', long "", { assets = { "AA" } })
  end)
end)

describe("the price column, by its numbers,", function()
  -- Rows of a date and the named fields of random bars.
  local function random_bars(header, fields, count)
    local rows, closes, close = { header }, {}, 100
    for row = 1, count or 60 do
      local bar = { o = close * (1 + 0.003 * support.normal()) }
      close = bar.o * (1 + 0.01 * support.normal())
      bar.c, bar.a = close, close * (row < 30 and 0.9 or 0.91)
      bar.h = math.max(bar.o, close) * (1 + 0.005 * math.random())
      bar.l = math.min(bar.o, close) * (1 - 0.005 * math.random())
      bar.s = 0.95 * close
      bar.v = math.random(50, 9000)
      for field, value in pairs(bar) do
        bar[field] = (",%.4f"):format(value)
      end
      rows[row + 1] = os.date("!%F", 86400 * row) .. fields:gsub(".", bar)
      closes[row] = tonumber((fields:find "a" and bar.a or bar.c):sub(2))
    end
    return table.concat(rows, "\n"), closes
  end

  it("is the adjusted close, else the close, in any order", function()
    math.randomseed(1)
    for fields in ("ohlcv cohl vlhco hlc ohlcav cv"):gmatch "%a+" do
      local header = ("Päivä" .. fields:gsub(".", ",Sarake_%0"))
      for _, head in ipairs { "", header } do
        local text, closes = random_bars(head, fields)
        local series = assert(data.read(text))
        assert.equal(1, #series.names, fields)
        assert.same(closes, series.values:column(1), fields)
      end
    end
  end)

  it("overrules labels that only seem to name assets", function()
    math.randomseed(3)
    for _, header in ipairs {
      "t,o,h,l,c",
      ",0,1,2,3",
      "Fecha,Precio de apertura,Precio máximo,Precio mínimo,Precio de cierre",
    } do
      local text, closes = random_bars(header, "ohlc")
      local series = assert(data.read(text))
      assert.same({ "prices" }, series.names, header)
      assert.same(closes, series.values:column(1), header)
    end
  end)

  it("is an adjusted close under an unknown label, beside a close", function()
    math.randomseed(4)
    local text, adjusted = random_bars("Datum,Schluss,Berichtigt", "ca")
    assert.same(adjusted, assert(data.read(text)).values:column(1))
    local closes
    text, closes = random_bars("Date,Close,Stop,Factor Adjusted", "cso")
    assert.same(closes, assert(data.read(text)).values:column(1))
  end)

  it("is never sought among assets that lie between others", function()
    for seed = 1, 30 do
      math.randomseed(seed)
      local rows, prices = {}, { 100, 100, 100, seed % 2 == 0 and 100 or 101 }
      for row = 1, 25 + seed do
        for i, price in ipairs(prices) do
          prices[i] = price * (1 + 0.002 * support.normal())
        end
        rows[row] = os.date("!%F,", 86400 * row) .. table.concat(prices, ",")
      end
      assert.equal(4, #assert(data.read(table.concat(rows, "\n"))).names)
    end
  end)

  it("is asked for when the bars are too few, or of two assets", function()
    refuses("the close is unclear", lines "2024-01-02,10.1,10.4,9.9,10.3")
    math.randomseed(2)
    local text = random_bars("", "ohlc"):gsub(",[^\n]*", function(cells)
      return cells .. cells:gsub(",", ",70")
    end)
    refuses("the close is unclear", (text:gsub(",70(%d%d%.)", ",700%1")))
  end)
end)
