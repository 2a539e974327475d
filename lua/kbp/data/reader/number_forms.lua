-- The grammar of a number, and of the marks that stand for none.
local grammar = require "kbp.data.reader.grammar"
local lpeg = require "lpeg"

local number_forms = {}

local Cs, P, R, S = lpeg.Cs, lpeg.P, lpeg.R, lpeg.S
local digits, role, skip = grammar.digits, grammar.role, grammar.skip
local space = grammar.space

local DIGIT = P "0"
local gap = skip(space ^ 1) ^ -1
local minus = P "-" + "−" + "–"

local currency_sign = P "$" + "\xC2" * R "\xA2\xA5" + "\xE2\x82" * R "\xA0\xBF"
local currency = R "AZ" ^ -3 * currency_sign
  + grammar.any_of [[
    AED ARS AUD BGN BRL BTC CAD CHF CLP CNH CNY COP CZK DKK EGP EUR GBP GBX GBp
    HKD HUF IDR ILS INR ISK JPY KRW MXN MYR NGN NOK NZD PEN PHP PKR PLN RON RUB
    SAR SEK SGD THB TRY TWD UAH USD USDT VND ZAR Fr. Ft Kč kr kr. lei RM Rp Rs
    Rs. TL zł руб руб. р. ฿ ￥ 円 元 원]]

local function thousands(mark)
  local pair = skip(mark) * role(digits(2), "i") * #P "," -- as in India
  local triple = skip(mark) * role(digits(3), "i")
  return role(digits(1, 3), "i") * pair ^ 0 * triple ^ 1 * -DIGIT
end

---@param decimal string
---@param other string the mark of thousands that goes with it
local function number(decimal, other)
  local whole = thousands(other)
    + thousands(P "'" + "’" + "`")
    + thousands(space)
    + role(DIGIT ^ 1, "i")
  local exponent = skip(S "eE")
    * (role("-", "~") + skip "+") ^ -1
    * role(digits(1, 4), "e")
  local unsigned = (
    whole * (skip(decimal) * role(DIGIT ^ 0, "f")) ^ -1
    + skip(decimal) * role(DIGIT ^ 1, "f")
  ) * exponent ^ -1
  local unit = (gap * (skip(currency) + role("%", "%") + role(S "KMB", "K")))
    ^ -1
  local prefix = (skip(currency) * gap) ^ -1
  local sign = (role(minus, "-") + skip "+") * gap
  local amount = prefix * unsigned * unit
  local bracketed = role("(", "-") * gap * amount * gap * skip ")" * unit
  local signed = amount * (gap * role(minus, "-")) ^ -1
    + prefix * (sign * amount + bracketed)
  return Cs(gap * signed * gap * -1)
end

local POINT, COMMA = number(".", ","), number(",", ".")

local missing_word = grammar.any_of [[
  na n/a n.a. n.a nan nat null none nil nd n/d n.d. n.v. k.a. <na> \n missing]]
local MISSING = space ^ 0
  * (
    "#" * P(1) ^ 0 -- a spreadsheet's error
    + missing_word
    + (currency_sign * space ^ 0) ^ -1 * (S ".:?" + minus + "—") ^ 0
  )
  * space ^ 0
  * -1

---The forms of a number, by each decimal mark under which it is one. A "K" in
---a form marks a rounded amount such as 1.2M.
---@param shape string
---@return table<string, string?>
function number_forms.of(shape)
  return { ["."] = POINT:match(shape), [","] = COMMA:match(shape) }
end

---@param shape string
---@return boolean
function number_forms.is_missing(shape)
  return MISSING:match(grammar.lower(shape)) ~= nil
end

return number_forms
