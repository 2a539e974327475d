-- Random prices, written as a file in a random mixture of people's ways.
local shuffle = require("spec.support").shuffle

local rewrite = {}

local DAY = 86400

local function any(choices)
  return choices[math.random(#choices)]
end

local function chance(share)
  return math.random() < share
end

local function words(list)
  local found = {}
  for word in list:gmatch "[^|\n]+" do
    found[#found + 1] = word:match "^ *(.*)"
  end
  return found
end

-- For os.date. A "~" drops the zero after it, and "@" is a column's end.
local DAYS = words [[%F|%Y/%m/%d|%Y.%m.%d|%Y%m%d|%d.%m.%Y|%d/%m/%Y|~%d-~%m-%Y
  %m/%d/%Y|~%m/~%d/%Y|~%m/~%d/%y|%d.%m.%y|%y%m%d|%d%m%y|%d %b %Y|%d-%b-%y
  %b ~%d, %Y|%A, %B ~%d, %Y|%Y年~%m月~%d日]]
local TIMES = words "_%T|_%R|_~%I:%M %p|_%T.000|@%T|@%R|@~%I:%M:%S %p"
local INSTANTS = words "%FT%TZ|%F %T+00:00|%F %T UTC|seconds|milliseconds"

local function date_writer(is_intraday)
  local form = chance(0.2) and any(INSTANTS)
    or any(DAYS) .. ((is_intraday or chance(0.2)) and any(TIMES) or "")
  return function(seconds)
    if form:find "seconds" then
      return { seconds .. (form == "seconds" and "" or "000") }
    end
    local text = os.date("!" .. form, seconds):gsub("~0?", ""):gsub("_", " ")
    return words((text:gsub("@", "|")))
  end
end

local THOUSANDS = {
  ["."] = { "", "", ",", "'", " " },
  [","] = { "", "", ".", "’", "\u{A0}", "\u{202F}" },
}
local CURRENCIES = words "%s|%s|%s|%s|$%s|%s €|£ %s|CHF %s"

local function number_writer(decimal)
  local mark, currency = any(THOUSANDS[decimal]), any(CURRENCIES)
  local is_trimmed = chance(0.3)
  return function(value, is_price)
    local text = (is_price and "%.2f" or "%d."):format(value)
    local whole, fraction = text:match "(%d+)%.(%d*)"
    fraction = is_trimmed and fraction:gsub("0+$", "") or fraction
    for digits = #whole - 3, 1, -3 do
      whole = whole:sub(1, digits) .. mark .. whole:sub(digits + 1)
    end
    text = whole .. (fraction ~= "" and decimal .. fraction or "")
    return is_price and currency:format(text) or text
  end
end

local function cents(value)
  return tonumber(("%.2f"):format(value))
end

local function random_bars(count)
  local bars, price = {}, any { 20, 150, 990, 30000 } * (1 + math.random() / 9)
  local function move()
    price = price * (1 + 0.012 * (math.random() - 0.5))
    return cents(price)
  end
  for row = 1, count do
    local open = move()
    local bar = { open = open, high = open, low = open }
    for _ = 1, 12 do
      bar.close = move()
      bar.high, bar.low =
        math.max(bar.high, bar.close), math.min(bar.low, bar.close)
    end
    bars[row], bar.volume = bar, math.random(200, 90000)
  end
  return bars
end

-- Weekdays, or seven hours of each.
local function random_seconds(count, is_intraday)
  local seconds, day = {}, math.random(1200, 19000)
  while #seconds < count do
    day = day + 1
    for hour = 9, (day + 3) % 7 >= 5 and 0 or is_intraday and 15 or 9 do
      seconds[#seconds + 1] = day * DAY + (is_intraday and 3600 * hour or 0)
    end
  end
  return table.move(seconds, 1, count, 1, {})
end

local FIELDS = { "open", "high", "low", "close", "volume" }
local LABELS = {
  words "Open|High|Low|Close|Volume",
  words "<OPEN>|<HIGH>|<LOW>|<CLOSE>|<VOL>",
  words "Avaus|Ylin|Alin|Päätös|Vaihto",
  words "始値|高値|安値|終値|出来高",
}

-- A shape lists its columns, each with its labels and its cell(row, asset).
local SHAPES = {}

local function field_column(assets, asset, field, labels)
  return {
    labels = labels,
    cell = function(row, of_row)
      return assets[asset or of_row][row][field], field ~= "volume"
    end,
  }
end

function SHAPES.wide(assets)
  local columns = {}
  for i, asset in ipairs(assets) do
    columns[i] = field_column(assets, i, "close", { asset.name })
  end
  return columns
end

function SHAPES.bars(assets)
  local columns, labels = {}, any(LABELS)
  for i, field in ipairs(FIELDS) do
    columns[i] = field_column(assets, 1, field, { labels[i] })
  end
  return columns
end

function SHAPES.stacked(assets)
  local columns, fields_first = {}, chance(0.5)
  for a, asset in ipairs(assets) do
    for i, field in ipairs(FIELDS) do
      local labels = { asset.name }
      table.insert(labels, fields_first and 1 or 2, LABELS[1][i])
      columns[#columns + 1] = field_column(assets, a, field, labels)
    end
  end
  return columns
end

function SHAPES.long(assets)
  local columns = chance(0.5)
      and { field_column(assets, nil, "close", { "Price" }) }
    or {}
  for i, field in ipairs(columns[1] and {} or FIELDS) do
    columns[i] = field_column(assets, nil, field, { LABELS[1][i] })
  end
  columns[#columns + 1] = {
    labels = { any { "Symbol", "Ticker", "Osake" } },
    cell = function(_, asset)
      return assets[asset].name
    end,
  }
  return columns
end

local MISSING = words "NA|N/A|NaN|null|-|.|#N/A"

-- The header's rows and the table's, as arrays of cells.
local function tabulate(shape, assets, seconds, hole)
  local columns, rows = SHAPES[shape](assets), {}
  local date = date_writer(seconds[1] % DAY > 0)
  local number = number_writer(any { ".", "," })
  local missing, date_place = chance(0.3) and "" or any(MISSING), 1
  if chance(0.3) then
    shuffle(columns)
    date_place = shape == "stacked" and 1 or math.random(#columns + 1)
  end
  local function add_row(dates, cell_of)
    local cells = {}
    for i, column in ipairs(columns) do
      cells[i] = cell_of(column)
    end
    for i, cell in ipairs(dates) do
      table.insert(cells, date_place + i - 1, cell)
    end
    rows[#rows + 1] = cells
  end
  local height = #columns[1].labels
  for level = 1, height do
    local dates = level == height and { "Date", "Time" } or { "", "" }
    add_row({ table.unpack(dates, 1, #date(0)) }, function(column)
      return column.labels[level]
    end)
  end
  local header = rows
  rows = {}
  for row, second in ipairs(seconds) do
    for asset = 1, shape == "long" and #assets or 1 do
      add_row(date(second), function(column)
        local value, is_price = column.cell(row, asset)
        return is_price == nil and value
          or row == hole and missing
          or number(value, is_price)
      end)
    end
  end
  return header, rows
end

local TITLES = words "Daily prices|Exported 2024-05-03 16:10|# source: a bank"
local NOTES = words "Source: the exchange|* Prices as of 3 May 2024|# end"

local function write(header, rows)
  local delimiter, newline = any { ",", ";", "\t" }, any { "\n", "\r\n", "\r" }
  local quotes_all, pad = chance(0.2), chance(0.2) and " " or ""
  local has_index, tail = chance(0.2), delimiter:rep(any { 0, 0, 0, 1, 3 })
  local case = any { string.upper, string.lower, tostring, tostring }
  local lines = {}
  local function add(cells, index)
    for i, cell in ipairs(cells) do
      local is_quoted = quotes_all or cell:find(delimiter, 1, true)
      cells[i] = is_quoted and '"' .. cell .. '"' or pad .. cell
    end
    local start = has_index and index .. delimiter or ""
    lines[#lines + 1] = start .. table.concat(cells, delimiter) .. tail
  end
  lines[#lines + 1] = chance(0.1) and "sep=" .. delimiter or nil
  lines[#lines + 1] = chance(0.3) and any(TITLES) .. newline or nil
  for _, cells in ipairs(header) do
    add(words(case(table.concat(cells, " |")) .. " "), "")
  end
  for i, cells in ipairs(rows) do
    add(cells, i - 1)
    lines[#lines + 1] = chance(0.02) and tail or nil
  end
  lines[#lines + 1] = chance(0.3) and newline .. any(NOTES) or nil
  local mark = chance(0.2) and "\u{FEFF}" or ""
  return mark .. table.concat(lines, newline) .. any { newline, "" }
end

-- A file's `text`, with the `dates` and the `closes` by name that it holds.
function rewrite.random(count)
  local shape = any { "wide", "bars", "bars", "stacked", "long" }
  local is_intraday = chance(0.3)
  local seconds, assets = random_seconds(count, is_intraday), {}
  local hole = chance(0.3) and math.random(count)
  local file = { dates = {}, closes = {} }
  for i = 1, shape == "bars" and 1 or 3 do
    assets[i] = random_bars(count)
    assets[i].name = shape == "bars" and "PRICES"
      or ({ "KO", "BRK.B", "GC=F" })[i]
    file.closes[assets[i].name] = {}
  end
  for row, second in ipairs(seconds) do
    for _, asset in ipairs(row ~= hole and assets or {}) do
      table.insert(file.closes[asset.name], asset[row].close)
    end
    file.dates[#file.dates + 1] = row ~= hole
        and os.date(is_intraday and "!%F %T" or "!%F", second)
      or nil
  end
  local header, rows = tabulate(shape, assets, seconds, hole)
  for i = 1, chance(0.4) and #rows // 2 or 0 do
    rows[i], rows[#rows + 1 - i] = rows[#rows + 1 - i], rows[i]
  end
  local may_lack_header = shape == "bars" or shape == "long"
  file.text = write(may_lack_header and chance(0.3) and {} or header, rows)
  return file
end

return rewrite
