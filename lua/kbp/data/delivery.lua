-- The month of delivery that the label of a futures contract stands for.
local core = require "kbp.core"
local lpeg = require "lpeg"
local months = require "kbp.data.reader.months"

local delivery = {}

local C, Cg, Ct, R, S = lpeg.C, lpeg.Cg, lpeg.Ct, lpeg.R, lpeg.S

local MONTH_CODES = "FGHJKMNQUVXZ"

local digit = R "09"
local pair = digit * digit
local mark = S "-/. " ^ -1
local year = Cg(C(pair * pair + pair + digit), "year")
local day = Cg(digit * digit ^ -1 / tonumber, "day")
local named_month = Cg(
  lpeg.Cmt(R("az", "AZ", "\x80\xFF") ^ 3, function(_, position, name)
    return months.number(name) and position, months.number(name)
  end),
  "month"
)
local code = S(MONTH_CODES) * digit ^ 1 * -1
local coded_month = Cg(S(MONTH_CODES) / function(letter)
  return (MONTH_CODES:find(letter))
end, "month")

-- 199609, 19960900, 1996-09-20; 20-Sep-1996, Sep 96; ZCU96, CL Z2020, Z0
local LABEL = Ct(
  Cg(C(pair * pair), "year")
      * mark
      * Cg(pair / tonumber, "month")
      * (mark * day) ^ -1
      * -1
    + (day * mark) ^ -1 * named_month * mark * year * -1
    + Cg(C((1 - S " _" ^ -1 * code) ^ 0), "root")
      * S " _" ^ -1
      * coded_month
      * year
      * -1
)

---@class kbp.Delivery
---@field label string
---@field month integer the seconds of the first day of its month
---@field order integer rises with the date of delivery
---@field root? string the asset, if the label names it

---A year of one or two digits is the first such one from that of the quote.
---@param label string
---@param quote_year integer
---@return kbp.Delivery?
function delivery.parse(label, quote_year)
  local found = LABEL:match(label)
  if not found then
    return nil
  end
  local number = tonumber(found.year)
  if #found.year < 4 then
    local cycle = #found.year == 1 and 10 or 100
    number = quote_year + (number - quote_year) % cycle
  end
  local month = core.date_seconds(("%04d-%02d-01"):format(number, found.month))
  return month
    and {
      label = label,
      month = month,
      order = month + (found.day or 0),
      root = found.root ~= "" and found.root or nil,
    }
end

return delivery
