-- What the label of a column says that it holds.
local grammar = require "kbp.data.reader.grammar"
local lpeg = require "lpeg"

local words = {}

---@alias kbp.PriceRole "adjusted"|"close"|"settle"|"last"|"price"|"value"
---@alias kbp.KeyRole "date"|"time"|"symbol"|"name"|"contract"|"index"

---@alias kbp.Role
---| kbp.PriceRole # a price to use
---| kbp.KeyRole # says which row is which
---| "bar" # another price of the same asset, or its volume
---| "other" # a number that is no price

-- Labels with their spaces and punctuation removed.
local VOCABULARY = {
  adjusted = [[adjclose adjustedclose adjusted closeadj closeadjusted adjprice
    adjustedprice adjcloseprice adjustedcloseprice adjustedclosingprice
    adjclosingprice]],
  close = [[close closelast closeprice closingprice closing priceclose pxlast
    schluss schlusskurs clôture cloture cierre chiusura fechamento zamkniecie
    zamknięcie slotkoers kapanış Закрытие 收盘 收盘价 收盤價 終値 종가]],
  settle = "settle settlement settleprice settlementprice pxsettle",
  last = [[last lastprice ltp zuletzt dernier ultimo último Último ostatnio
    laatste Şimdi]],
  price = [[price prices obsvalue kurs preis prix cours precio prezzo preço
    cena koers fiyat Цена]],
  value = "value nav rate px prc mid level wert valeur valor",
  bar = [[open high low openprice highprice lowprice pxopen pxhigh pxlow adjopen
    adjhigh adjlow bid ask vwap prevclose previousclose volume vol pxvolume
    adjvolume tickvol tickvolume totalvolume volumen volumes wolumen umsatz
    eröffnung eröffn hoch tief ouverture apertura abertura otwarcie]],
  other = [[dividend dividends stocksplits splits capitalgains change changes
    chg pctchange changepercent return returns openinterest openint turnover
    marketcap marketcaps sharesoutstanding trades spread year month
    day weekday week]],
  date = [[date dates datetime timestamp tradedate tradingdate observationdate
    timeperiod period gmttime localtime opentime unix unixtime unixtimestamp
    epoch dtyyyymmdd datum data fecha tarih dato Дата 日期 日付 날짜]],
  time = [[time hour zeit uhrzeit heure hora ora czas saat Время
    时间 時間]],
  symbol = "symbol symbols ticker tickers sym tic secid tscode permno",
  name = [[name code asset instrument security stock company isin ric pair
    commodity variable]],
  contract = [[contract contractmonth expiry expiration expirydate maturity
    expirationdate delivery deliverymonth]],
  index = "index id no nr row unnamed",
}

---@type table<string, kbp.Role>
local ROLES = {}
for role, list in pairs(VOCABULARY) do
  for word in list:gmatch "[^ \n]+" do
    ROLES[word] = role
  end
end

---The roles of a price to use, the best lowest.
words.RANK =
  { adjusted = 1, close = 2, settle = 3, last = 4, price = 5, value = 6 }

---Those of them that are never the name of an asset.
words.IS_SURE = { adjusted = true, close = true, settle = true, price = true }

local LONGEST_PHRASE = 3 -- words

local Cp, Ct, R = lpeg.Cp, lpeg.Ct, lpeg.R
local letter = R("az", "AZ", "09", "\x80\xFF") - grammar.space - "\u{FEFF}"
local between = (grammar.space + "\u{FEFF}" + 1 - letter) ^ 0
local SPANS = Ct(between * (Ct(Cp() * letter ^ 1 * Cp()) * between) ^ 0)

---The words of a label in lower case, and where each starts and ends.
---@param label string
---@return string[]
---@return integer[][]
local function split(label)
  local parts, spans = {}, SPANS:match(label)
  for i, span in ipairs(spans) do
    parts[i] = grammar.lower(label:sub(span[1], span[2] - 1))
  end
  return parts, spans
end

---A label without its case, spaces and punctuation.
---@param label string
---@return string
function words.key(label)
  return table.concat((split(label)))
end

---@param rest string
---@return string
local function trim(rest)
  local first = rest:find "[^ _.,:|/'\"()%-]" or #rest + 1
  local from_end = rest:reverse():find "[^ _.,:|/'\"()%-]" or 1
  return rest:sub(first, -from_end)
end

---Finds a role at either end of a label, as in "AAPL.Close" or "Close_AAPL".
---@param label string
---@return kbp.Role?
---@return string? asset the rest of the label
local function find_qualified(label)
  local parts, spans = split(label)
  local count = #parts
  for length = math.min(LONGEST_PHRASE, count - 1), 1, -1 do
    local from = count - length + 1
    for _, side in ipairs {
      { table.concat(parts, "", from), label:sub(1, spans[from][1] - 1) },
      { table.concat(parts, "", 1, length), label:sub(spans[length][2]) },
    } do
      local role = ROLES[side[1]]
      if words.RANK[role] or role == "bar" then
        return role, trim(side[2])
      end
    end
  end
end

-- "4. close", "Close.1" and "Close (USD)" are each a plain close.
local DECORATIONS = { "^%d+%l?%. ", "[.: ]%d%d?$", " ?%b()$", " ?%b[]$" }

local LONGEST_LABEL = 200

---@param label string
---@return kbp.Role?
---@return string? asset if the label also names one
function words.role(label)
  if #label > LONGEST_LABEL then
    return nil
  end
  local bare = label
  for _, decoration in ipairs(DECORATIONS) do
    bare = bare:gsub(decoration, "")
  end
  local role = ROLES[words.key(label)]
    or ROLES[words.key(bare)]
    or label == "#" and "index"
  if role then
    return role
  end
  return find_qualified(label)
end

---Whether a label is written as tickers and made-up names are.
---@param label string
---@return boolean
function words.is_ticker(label)
  return label ~= "" and not label:find "[a-z\x80-\xFF]"
    or #label == 1
    or label:find "[0-9]" ~= nil
end

return words
