local data = require "spec.data.support"

local lines, reads, refuses = data.lines, data.reads, data.refuses

local TWO = "A B | 2024-01-02 1.5 20 | 2024-01-03 1.6 21"
local HEAD, FIRST, SECOND = "date,A,B", "2024-01-02,1.5,20", "2024-01-03,1.6,21"

describe("the layout of a price file", function()
  for name, text in pairs {
    ["a sep= line"] = "sep=;\ndate;A;B\n2024-01-02;1.5;20\n2024-01-03;1.6;21",
    ["bars between cells"] = lines(HEAD, FIRST, SECOND):gsub(",", " | "),
    ["mixed line ends"] = HEAD .. "\r" .. FIRST .. "\r\n\n" .. SECOND,
    ["a title with a date"] = lines("2024-05-01,,", HEAD, FIRST, SECOND),
    ["details of the export"] = lines(
      "Start date,2024-01-02",
      "Rows,2",
      '"A title, with a comma',
      HEAD,
      FIRST,
      SECOND
    ),
    ["a row of units"] = lines(HEAD, ",USD,EUR", FIRST, SECOND),
    ["a row of groups"] = lines("Details,Values,", HEAD, FIRST, SECOND),
    ["a total and notes"] = lines(
      HEAD,
      FIRST,
      SECOND,
      "Total,3.1,41",
      "Highest: 21,Lowest: 1.5",
      "Copyright 2024, 2025"
    ),
    ["a dated note"] = lines(HEAD, FIRST, SECOND, "Updated 5/13/2024,,"),
    ["comments"] = lines("# 2024", HEAD, FIRST, "# checked 2024", SECOND),
    ["two files run together"] = lines(HEAD, FIRST, "\u{FEFF}" .. HEAD, SECOND),
    ["a holiday"] = lines(HEAD, "2024-01-01,Holiday", FIRST, SECOND),
    ["a repeated row"] = lines(HEAD, FIRST, SECOND, FIRST),
    ["an index"] = lines("," .. HEAD, "7," .. FIRST, "12," .. SECOND),
    ["a named index"] = lines("n," .. HEAD, "1," .. FIRST, "2," .. SECOND),
    ["remarks over several lines"] = lines(
      HEAD .. ",Remarks",
      FIRST .. ',"one, ""two""\nthree"',
      SECOND .. ',"5 inch'
    ),
    ["separators after the rows alone"] = lines(
      HEAD,
      FIRST .. ",",
      SECOND .. ","
    ),
    ["a dead column"] = lines(HEAD .. ",C", FIRST .. ",N/A", SECOND .. ",N/A"),
    ["a column of percentages"] = lines(
      HEAD .. ",C",
      FIRST .. ",1%",
      SECOND .. ",2%"
    ),
    ["sums beside the table"] = lines(
      HEAD .. ",,",
      FIRST .. ",,3",
      SECOND .. ",,"
    ),
    ["row names, as R writes"] = lines('"A","B"', FIRST, SECOND),
    ["numbered row names"] = lines(HEAD, '"1",' .. FIRST, '"2",' .. SECOND),
    ["cells as formulas"] = lines(HEAD, FIRST, SECOND):gsub("[^,\n]+", '="%0"'),
    ["the date of its download"] = lines(
      "Saved,Day,A,B",
      "2024-05-01," .. FIRST,
      "2024-05-01," .. SECOND
    ),
    ["tickers over an empty row"] = lines(
      "Ticker,A,B",
      "Date,,",
      FIRST,
      SECOND
    ),
  } do
    it("may have " .. name, function()
      reads(TWO, text)
    end)
  end

  it("may name its dates below its header", function()
    local text = lines("Ticker,A", "Date,", "45294,1.6", "45293,1.5", "45295,2")
    reads("A | 2024-01-02 1.5 | 2024-01-03 1.6 | 2024-01-04 2", text)
  end)

  it("is marked by its dates, not by a volume that looks like one", function()
    local rows = {
      "3700,20240102,1.5",
      ",20240103,",
      "66032,20240104,1.6",
      "42830,20240105,2",
    }
    local text = lines("vol,date,A", table.unpack(rows))
    reads("A | 2024-01-02 1.5 | 2024-01-04 1.6 | 2024-01-05 2", text)
  end)

  it("may have numbers as names", function()
    reads(
      "7203 600519 | 2024-01-02 1.5 20 | 2024-01-03 1.6 21",
      lines("date,7203,600519", "20240102,1.5,20", "20240103,1.6,21")
    )
  end)

  it("names the columns of a file with no header", function()
    local series = assert(data.read(lines("My prices", FIRST, SECOND)))
    assert.same({ "prices #2", "prices #3" }, series.names)
  end)

  it("keeps control characters out of names", function()
    local series = assert(data.read(lines('date,"A\n\27[2J",B', FIRST)))
    assert.same({ "A [2J", "B" }, series.names)
  end)

  it("takes a delimiter from an option", function()
    reads(TWO, lines(HEAD, FIRST, SECOND):gsub(",", "~"), { delimiter = "~" })
  end)

  it("refuses a row that is cut short, or too long", function()
    refuses("line 3: the row has 2 cells", lines(HEAD, FIRST, "2024-01-03,1."))
    refuses("a comma within a number needs quotes", lines(HEAD, FIRST .. ",5"))
  end)

  it("shifts a short header only if its first label is no date's", function()
    local expected = "prices | 2024-01-02 20 | 2024-01-03 21"
    reads(expected, lines("Open,Close", FIRST, SECOND))
    reads("Gold Oil | 2024-01-02 15 20", lines("Gold,Oil", '"20240102",15,20'))
    refuses("15,20 may be one number", lines("PVM,KO", "2024-01-02,15,20"))
    reads("A B | 2024-01-02 15 20", lines("A;B", "2024-01-02;15;20"))
    for _, head in ipairs {
      "Date,A",
      "Päivä,Close",
      "Index,A",
      "Trading Day,Gold",
    } do
      refuses("the row has 3 cells", lines(head, FIRST, SECOND))
    end
  end)

  it("refuses a number that a comma has cut in two", function()
    local cut = "185,05 may be one number"
    for _, head in ipairs { "Date,Close,", "Date,Close,,", "Tag,Gold,", "" } do
      refuses(cut, lines(head, "2024-01-02,185,05", "2024-01-03,184,25"))
    end
    local head, first = "Date,Close,", "2024-01-02,999.5,"
    refuses("line 3: 1,004.5 may", lines(head, first, "2024-01-03,1,004.5"))
    reads("prices | 2024-01-02 999.5", lines(head, first .. "12"))
    refuses("is not UTF-8", lines(head, "2024-01-02,\xA3185,64"))
    local whole = lines(head, "2024-01-02,185,64")
    refuses("line 2: 185,64", whole, { column = "Close" })
    reads("prices | 2024-01-02 185", whole, { decimal = "." })
  end)

  it("names spaces between cells as the cause", function()
    for _, row in ipairs { '"2024-01-02" 1.5 20', "02.01.2024 09:30  1,5" } do
      refuses("spaces are not read", lines("A B", row, row))
    end
  end)

  it("names dates in several columns as the cause", function()
    for _, text in ipairs {
      lines("Year,Month,Day,Close", "2024,1,2,1.5", "2024,1,3,1.6"),
      lines("2,1,2024,1.5", "3,1,2024,1.6"),
      lines("Year,Month,A", "2023,Dec,1.5", "2024,Jan,1.6", "2024,Feb,1.7"),
      lines("Year,Jan,Feb,Mar", "2023,1.5,1.6,1.7", "2024,1.8,1.9,2.1"),
    } do
      refuses("dates that are spread over columns", text)
    end
    reads(
      "A | 2023-01-01 5 | 2024-01-01 6",
      lines("Year,A", "2023,5", "2024,6")
    )
  end)

  it("never passes over a row whose date is spoilt", function()
    local spoilt = "2024-01-0x,1,2"
    refuses('line 2: "2024-01-0x"', lines(HEAD, spoilt, FIRST, SECOND))
    refuses('line 3: "2024-01-0x"', lines(HEAD, FIRST, spoilt, SECOND))
    refuses('line 4: "2024-01-0x"', lines(HEAD, FIRST, SECOND, spoilt))
    refuses('line 3: "" in column 1', lines(HEAD, FIRST, ",1,2", SECOND))
  end)

  it("refuses a second table with other columns", function()
    refuses("line 3", lines(HEAD, FIRST, "date,B,A", "2024-01-03,21,1.6"))
  end)

  it("refuses tables side by side, unless their dates agree", function()
    local head = "Date,A,,Date,B"
    local text = lines(
      head,
      "2024-01-02,1.5,,2024-01-02,20",
      "2024-01-03,1.6,,2024-01-03,21"
    )
    reads(TWO, text)
    text = text:gsub("03,21", "04,21")
    refuses("side by side", text)
    refuses("side by side", text, { column = "B" })
    reads(
      "B | 2024-01-02 20 | 2024-01-04 21",
      text,
      { column = "B", date_column = 4 }
    )
  end)

  it("counts lines across quotes and empty rows", function()
    local text =
      lines(HEAD .. ",C", FIRST .. ',"a\r\nb"', "", "2024-01-02,9,20,c")
    refuses("lines 2 and 5: A has two prices on 2024-01-02, 1.5 and 9", text)
  end)
end)

describe("a file that holds no prices", function()
  for cause, text in pairs {
    ["the file is empty"] = " \r\n,,\n",
    ["a workbook"] = "PK\3\4\20\0",
    ["an Excel workbook"] = "\xD0\xCF\x11\xE0\xA1",
    ["a PDF document"] = "%PDF-1.7\n",
    ["gzip"] = "\x1F\x8B\8\0",
    ["HTML"] = "\n<!DOCTYPE html>\n<title>404</title>",
    ["JSON"] = '{\n    "Note": "Too many requests"\n}',
    ['this line is "Date,Close"'] = "Date,Close\n",
    ['this line is "Exceeded the daily limit"'] = "Exceeded the daily limit",
    ['this line is "40900,21"'] = lines(
      "A,B",
      "41150,20",
      "40900,21",
      "41300,19"
    ),
    ["all in one cell"] = lines('"date,A"', '"2024-01-02,1.5"'),
    ["the dates run along a row"] = lines(
      ",2024-01-02,2024-01-03",
      "A,1.5,1.6"
    ),
    ["no column holds prices"] = lines("date,A", "2024-01-02,null"),
  } do
    it("is refused as " .. cause, function()
      refuses(cause, text)
    end)
  end

  it("is refused when empty, missing or a folder", function()
    local read = require("kbp").read_prices
    refuses("prices.csv: the file is empty", "")
    assert.matches("No such file", select(2, read "no/such.csv"))
    assert.matches("spec: Is a directory", select(2, read "spec"))
  end)

  it("is refused past a limit", function()
    local long = ("1"):rep((1 << 20) + 1)
    refuses("line 3: the line is past the limit", lines(HEAD, FIRST, long))
    refuses(
      "line 3: the line is past the limit",
      lines(HEAD, FIRST, long:rep(3))
    )
    refuses(
      "line 2: the line is past the limit of 16384 columns",
      lines(HEAD, (","):rep(16384))
    )
  end)
end)

describe("the text of a price file", function()
  local wide = "\xFF\xFE" .. lines(HEAD, FIRST, SECOND):gsub(".", "%0\0")
  local latin = lines("date,Z\xFCrich,B", FIRST)

  it("is decoded as the option says", function()
    reads(TWO, wide, { encoding = "UTF-16" })
    reads("Zürich B | 2024-01-02 1.5 20", latin, { encoding = "windows-1252" })
  end)

  it("asks for the option only where it is needed", function()
    refuses("option encoding", wide)
    refuses("option encoding", latin)
    refuses('did you mean "date"', latin, { column = "Zurich" })
    refuses('line 2: "?20" is not UTF-8', lines(HEAD, "2024-01-02,1.5,\xA320"))
    reads(TWO, lines("Schlu\xDF", HEAD, FIRST, SECOND))
  end)

  it("is refused under a wrong or unknown encoding", function()
    refuses(
      'line 1: the text is not in the encoding "UTF-8"',
      latin,
      { encoding = "UTF-8" }
    )
    refuses(
      'the encoding "klingon" is not known',
      latin,
      { encoding = "klingon" }
    )
  end)
end)
