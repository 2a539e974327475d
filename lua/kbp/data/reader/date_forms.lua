-- The grammar of a date and of a time of day.
local grammar = require "kbp.data.reader.grammar"
local lpeg = require "lpeg"
local months = require "kbp.data.reader.months"

local date_forms = {}

local Cmt, Cs, P, R, S = lpeg.Cmt, lpeg.Cs, lpeg.P, lpeg.R, lpeg.S
local digits, role, skip = grammar.digits, grammar.role, grammar.skip
local space = grammar.space

local DIGIT, END = P "0", P(-1)
local gap = skip(space ^ 1) ^ -1
local word = (R("az", "AZ", "\x80\xFF") - space) ^ 1

-- Times

local function pair(letter)
  return role(digits(2), letter)
end

local half_day = (role(S "aA", "A") + role(S "pP", "P"))
  * skip(P "." ^ -1 * space ^ -1 * S "mM" * P "." ^ -1)
local offset = (skip "+" + role(P "-" + "−", "<"))
  * role(digits(1, 2), "H")
  * (skip(P ":" ^ -1) * pair "N") ^ -1
local universal = role(P "UTC" + "GMT" + "Z", "Z") * -word
local zone_name = role(R "AZ" * (R("az", "AZ") + S "/_") ^ 1, "z")
local zone = (universal * gap * offset ^ -1 + offset + zone_name)
  * (gap * (skip(S "([" * P(1) ^ 0) + zone_name)) ^ -1

local subseconds = skip(S ".,:" * DIGIT ^ 1) ^ -1
local function clock(mark)
  local seconds = skip(mark) * role(digits(1, 2), "s") * subseconds
  return role(digits(1, 2), "h") * skip(mark) * pair "m" * seconds ^ -1
end
local hour_alone = role(digits(1, 2), "h") * skip(S "- ") ^ -1 * #(half_day / 0)
local packed_clock = pair "h" * pair "m" * (pair "s" * subseconds) ^ -1
local after_clock = (gap * half_day * -word) ^ -1 * (gap * zone) ^ -1 * gap

local before_time =
  skip(space ^ 0 * (S "T_,-:" + "at" + "г.") * space ^ 0 + space ^ 1)
local time = before_time
  * (clock ":" + clock "." + hour_alone + packed_clock)
  * after_clock
local ending = END
  + time * END
  + skip(space ^ 0 * (P "." + "г.")) * (END + time * END)
  + gap * END
  + skip(S ".," * DIGIT) * END -- compact digits that were held as a float

-- Dates

local function field(pattern, letter)
  return role(pattern, letter) * -DIGIT
end

local year, short_year = field(digits(4), "Y"), field(digits(2), "y")
local any_year = year + skip(P "'" ^ -1) * short_year
local month = field(digits(1, 2), "M")
local day = field(digits(1, 2), "D")
  * skip(grammar.any_of "st nd rd th er 日 일") ^ -1
local month_name = Cmt(word, function(_, position, name)
  local number = months.number(name)
  return number and position, number and string.char(number):rep(#name)
end)

local mark = skip(S "-/._" * space ^ -1 + space)
local loose = skip((S "-/.," + " de " + space) ^ 0)
local function unit(list)
  return skip(grammar.any_of(list) * space ^ -1)
end
local year_first = unit "年 년" * month * unit "月 월"
local quarter = skip(S "Qq") * field(DIGIT, "Q")

-- A month stands for its first day.
local EVIDENT = {
  year * mark * month * mark * day,
  year * year_first * day ^ -1,
  year * loose * month_name * (loose * day) ^ -1,
  day * loose * month_name * loose * year,
  month_name * loose * day * loose * any_year,
  month_name * loose * day * time * year, -- as C and Java print it
  month_name * loose * any_year,
  year * skip(S "-/M" + "-M") * month,
  month * skip(S "-/") * year,
  year * skip(S "- ") ^ -1 * quarter,
  quarter * skip(S "- ") * year,
}

local long_year = role(digits(4), "Y")
local packed_time = (pair "h" * (pair "m" * pair "s" ^ -1) ^ -1) ^ -1

-- Spreadsheets drop the zero that leads a date of eight digits.
local function packed_year_last(first, second)
  return {
    pair(first) * pair(second) * any_year,
    role(DIGIT, first) * pair(second) * year,
  }
end

local function joined(first, second)
  return table.move(second, 1, #second, #first + 1, first)
end

local ORDERED = {
  ymd = {
    short_year * mark * month * mark * day,
    short_year * skip "-" * month_name * skip "-" * day,
    long_year * pair "M" * pair "D" * packed_time,
    pair "y" * pair "M" * pair "D",
  },
  dmy = joined({
    day * mark * month * mark * any_year,
    day * loose * month_name * loose * any_year,
  }, packed_year_last("D", "M")),
  mdy = joined(
    { month * mark * day * mark * any_year },
    packed_year_last("M", "D")
  ),
  ym = { long_year * pair "M" },
}

---Any of the dates, with a weekday before it and a time after it.
---@param dates table[]
local function whole_cell(dates)
  local any = P(false)
  for _, date in ipairs(dates) do
    any = any + date * #(ending / 0)
  end
  local weekday = skip(word * (S ".," + space) ^ 1)
  return Cs(gap * (any + weekday * any) * ending)
end

local EVIDENT_CELL = whole_cell(EVIDENT)
local TIME_CELL = Cs(gap * (clock ":" + hour_alone) * after_clock * END)

---The orders of day, month and year that a date may be written in.
date_forms.ORDERS = { "dmy", "mdy", "ymd", "ym" }

local ORDERED_CELL = {}
for order, dates in pairs(ORDERED) do
  ORDERED_CELL[order] = whole_cell(dates)
end

---The form of a date that can be read in one way only.
---@param shape string
---@return string?
function date_forms.evident(shape)
  return EVIDENT_CELL:match(shape)
end

---The form of any other date, if it can be in that order.
---@param shape string
---@param order string
---@return string?
function date_forms.ordered(shape, order)
  return ORDERED_CELL[order]:match(shape)
end

---The form of a time of day with no date.
---@param shape string
---@return string?
function date_forms.time(shape)
  return TIME_CELL:match(shape)
end

---The form of a time that is a bare number, hhmmss, hhmm or hh, and may have
---lost its leading zeros.
---@param shape string
---@param longest integer digits in its column
---@return string?
function date_forms.packed_time(shape, longest)
  local full = ("hhmmss"):sub(1, longest + longest % 2)
  return shape:find "^0+$" and #shape <= #full and full:sub(-#shape) or nil
end

---The sign, whole digits and fraction of a plain number.
local COUNT = lpeg.C(P "-" ^ -1)
  * lpeg.C(DIGIT ^ 1)
  * lpeg.C((S ".," * DIGIT ^ 1) ^ -1)
  * END

---The number of whole digits of a plain number, or 0.
---@param shape string
---@return integer
function date_forms.count_digits(shape)
  local _, whole = COUNT:match(shape)
  return whole and #whole or 0
end

---How many digits of a count from 1970 lie below the second. Some exchanges
---went from milliseconds to microseconds within one history.
---@param length integer
---@param longest integer
---@return integer
local function subsecond_digits(length, longest)
  local tells_itself = longest <= 16 and (length == 13 or length == 16)
  return math.max(0, ((tells_itself and length or longest) - 8) // 3 * 3)
end

---The form of a date that is a count: a year, a spreadsheet's day, or seconds
---from 1970 or their thousandths, as the longest count in its column tells.
---@param shape string
---@param longest integer whole digits
---@return string?
function date_forms.count(shape, longest)
  local sign, whole, fraction = COUNT:match(shape)
  if not whole then
    return nil
  elseif longest >= 9 and #whole <= 19 then
    local kept = math.max(1, #whole - subsecond_digits(#whole, longest))
    return sign .. ("i"):rep(kept) .. (" "):rep(#shape - #sign - kept)
  elseif longest == 5 and sign == "" and #whole == 5 then
    return "XXXXX" .. fraction:gsub("0", "f")
  end
  return longest == 4 and shape == "0000" and "YYYY" or nil
end

return date_forms
