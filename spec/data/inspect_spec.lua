local data = require "spec.data.support"
local support = require "spec.support"

local function inspect(text, ...)
  local folder <close> = support.scratch()
  local path = support.write(folder "KO.csv", text)
  local output, errors, status = support.kbp("inspect", path, ...)
  return (output .. errors):gsub(folder.root .. "/", ""), status
end

local BARS = data.lines(
  "Kurse",
  "Datum;Eröffnung;Schluss",
  "29.01.2024;1;31,5",
  "26.01.2024;1;31",
  "25.01.2024;1;-",
  "24.01.2024;1;61",
  "23.01.2024;1;60,5",
  "22.01.2024;1;60,75",
  "09.01.2024;1;60",
  "08.01.2024;1;60,25"
)

describe("kbp inspect", function()
  it("shows what was understood, with gaps and splits", function()
    local expected = [[
KO.csv
  table      8 rows, 2 other lines
  delimiter  semicolon
  dates      Datum; day, month, year
  prices     Schluss
  decimal    comma
  not used   Eröffnung
series
  rows       7, 2024-01-08 to 2024-01-29
  frequency  daily, 252 a year
  dropped    1 date
  assets     KO: 60.25 to 31.5; lacks 1 date
  gaps       2024-01-09 to 2024-01-22
  jumps      KO on 2024-01-26: 61 to 31, like a 2-for-1 split
]]
    assert.same({ expected, 0 }, { inspect(BARS) })
  end)

  it("takes each choice from a flag", function()
    local text = "01/02/2024\t09:30\t1.234\t5\n01/02/2024\t09:35\t1.235\t6\n"
    local flags = "--date-order=mdy --decimal=, --delimiter=tab --column=3"
    local words = { "--utc-offset=-5" }
    for flag in flags:gmatch "%S+" do
      words[#words + 1] = flag
    end
    local output = inspect(text, table.unpack(words))
    assert.matches(
      "#1; month, day, year; in UTC\n  times      #2",
      output,
      1,
      true
    )
    assert.matches("2024-01-02 14:30:00 to", output, 1, true)
    assert.matches("KO: 1234 to 1235", output, 1, true)
  end)

  it("shows rolls", function()
    local text = "date,contract,price\n2024-01-25,G24,70\n"
      .. "2024-01-26,G24,71\n2024-01-26,H24,75\n"
    assert.matches("1 roll, now in H24 at 75", (inspect(text, "--roll-lead=6")))
  end)

  it("fails with one line", function()
    assert.same({ "kbp: KO.csv: the file is empty\n", 1 }, { inspect "" })
  end)

  -- The sanitizers need all the address space.
  local CAPPED = 'ulimit -v 150000; %s | OPENBLAS_NUM_THREADS=1 "$@"'
  local capped = os.getenv "KBP_SANITIZED" and pending or it
  capped("refuses endless input past a limit, under a memory cap", function()
    for limit, source in pairs {
      ["1048576 bytes"] = [[yes 1 | tr -d '\n']],
      ["16384 columns"] = "yes " .. ("1,"):rep(20000),
    } do
      local command = CAPPED:format(source)
      local _, errors = support.run(
        "sh",
        "-c",
        command,
        "sh",
        support.lua,
        support.launcher,
        "inspect",
        "/dev/stdin"
      )
      assert.matches("line 1: the line is past the limit of " .. limit, errors)
    end
  end)
end)

describe("the line that other commands print", function()
  local summary = require("kbp.cli.prices").summary

  it("tells the column, the rows, dropped dates and jumps", function()
    assert.equal(
      "prices from Schluss: 7 daily rows, 2024-01-08 to 2024-01-29; "
        .. "1 date dropped; 1 jump (see kbp inspect)",
      summary(assert(data.read(BARS)))
    )
  end)

  it("tells of rows that were out of order", function()
    local text = "date,A\n2024-01-03,1\n2024-01-02,1\n2024-01-04,1"
    assert.matches("out of order", summary(assert(data.read(text))))
  end)
end)
