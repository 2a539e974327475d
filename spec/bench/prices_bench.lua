-- Reading price files, beside pandas.read_csv with its dates parsed.
local harness = require "spec.bench.harness"
local support = require "spec.support"

local PYTHON = os.getenv "KBP_PYTHON"
local START = 946857600 -- a Monday in 2000
local folder <close> = support.scratch()
local path = folder "prices.csv"

local function write(header, rows, line)
  local file <close> = assert(io.open(path, "w"))
  file:write(header)
  for row = 1, rows do
    file:write(line(row), "\n")
  end
end

-- Random bars in a template. They repeat, which keeps the writing short.
local function random_bars(template)
  local bars, close = {}, 1500
  for i = 1, 10007 do
    local open = close
    close = open * (1 + 0.001 * support.normal())
    local high = math.max(open, close) + math.random()
    local low = math.min(open, close) - math.random()
    bars[i] = template:format(open, high, low, close, math.random(99999))
  end
  return bars
end

local function write_bars(rows, header, date, bars)
  write(header, rows, function(row)
    return os.date(date, START + 60 * row) .. bars[row % #bars + 1]
  end)
end

-- Each read runs in a new process, as the peer's does.
local function measure(call, field)
  local source = [[
    local function read() return assert(kbp.%s(%q)).%s end
    read()
    local peak = io.open "/proc/self/status":read "a":match "VmHWM:%%s*(%%d+)"
    local time = require "spec.bench.harness".time
    print(math.min(time(read), time(read)), peak / 1024)]]
  local _, printed = harness.isolated(source:format(call, path, field))
  local seconds, megabytes = printed:match "(%S+)%s+(%S+)"
  return tonumber(seconds), tonumber(megabytes)
end

local function compare(what, kind)
  local seconds, megabytes =
    measure("read_prices", kind == "strings" and "dates" or "values")
  local peer = PYTHON
    and kind
    and support.run(PYTHON, "spec/bench/peers/prices.py", kind, path)
  local theirs, peak, loaded = (peer or ""):match "(%S+) (%S+) (%S+)"
  harness.row(what, seconds, "pandas", tonumber(theirs))
  local memory = "  peak %.0f MB; pandas %.0f MB, of which %.0f to start"
  harness.note(peak and memory or "  peak %.0f MB", megabytes, peak, loaded)
  return seconds
end

math.randomseed(1)
local HEADER = "Date,Open,High,Low,Close,Volume\n"
local bars = random_bars ",%.2f,%.2f,%.2f,%.2f,%d"

write_bars(2500, HEADER, "!%F %T", bars)
compare("2,500 bars", "bars")

write_bars(1000000, HEADER, "!%F %T", bars)
local million = compare("a million bars", "bars")
compare("the same, pandas told to keep the close alone", "close")
compare("the same, and both write out the dates as strings", "strings")
harness.row(
  "kbp inspect on them",
  harness.time(function()
    support.kbp("inspect", path)
  end)
)

write_bars(10000000, HEADER, "!%F %T", bars)
local growth = compare "ten million bars" / million
harness.note("  ten times the rows take %.1f times as long", growth)

local european = random_bars ";%.2f;%.2f;%.2f;%.2f;%d"
for i, bar in ipairs(european) do
  european[i] = bar:gsub("(%d)(%d%d%d)%.", "%1.%2,")
end
write_bars(300000, HEADER:gsub(",", ";"), "!%d/%m/%Y %H:%M", european)
compare("300,000 bars, day first, decimal commas", "european")

local exact = random_bars ",%.17g,%.17g,%.17g,%.17g,%d"
write("", 1000000, function(row)
  return 1000 * (START + 60 * row) .. exact[row % #exact + 1]
end)
compare("a million bars, no header, milliseconds, 17 digits", "epoch")

local prices, names = random_bars ",%.4f", {}
for asset = 1, 500 do
  names[asset] = "S" .. asset
end
write("date," .. table.concat(names, ",") .. "\n", 5000, function(row)
  local cells = table.concat(prices, "", row, row + #names - 1)
  return os.date("!%F", START + 86400 * row) .. cells
end)
compare("500 assets by 5,000 days", "bars")

write("date,symbol,price\n", 1000000, function(row)
  local date = os.date("!%F,", START + 86400 * ((row - 1) // #names))
  return date .. names[row % #names + 1] .. prices[row % #prices + 1]
end)
compare("a long table of a million rows, pivoted", "long")

write("date,contract,price\n", 100000, function(row)
  local day = START + 86400 * (row // 10)
  local today = os.date("!*t", day)
  local month = 12 * today.year + today.month + row % 10
  local contract = ("%d%02d"):format(month // 12, month % 12 + 1)
  return os.date("!%F,", day) .. contract .. prices[row % #prices + 1]
end)
harness.row("kbp.roll, 100,000 quotes", (measure("roll", "values")))

if not PYTHON then
  harness.note "pandas is skipped: KBP_PYTHON is not set"
end
