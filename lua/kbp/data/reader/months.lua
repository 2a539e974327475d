-- The names of the months, in the languages of the main markets.
local grammar = require "kbp.data.reader.grammar"

local months = {}

-- English, German, French, Spanish, Italian, Portuguese, Dutch, Nordic, Polish,
-- Turkish, Indonesian and Russian. Abbreviations follow from these.
local NAMES = {
  [[january januar jänner janvier enero gennaio janeiro januari styczeń stycznia
    ocak январь января]],
  [[february februar février fevrier febrero febbraio fevereiro februari luty
    lutego şubat Şubat февраль февраля]],
  [[march märz maerz mrz mars marzo março maart mrt marts marzec marca mart
    maret марта]],
  "april avril abril aprile kwiecień kwietnia nisan апрель апреля",
  "may mai mayo maggio maio mei maja mayıs май мая",
  "june juni juin junio giugno junho czerwiec czerwca haziran июнь июня",
  "july juli juillet julio luglio julho lipiec lipca temmuz июль июля",
  [[august août aout agosto augustus augusti sierpień sierpnia ağustos agustus
    августа]],
  [[september septembre septiembre settembre setembro wrzesień września eylül
    сентябрь сентября]],
  [[october oktober octobre octubre ottobre outubro października ekim
    октябрь октября]],
  [[november novembre noviembre novembro listopada kasım ноябрь ноября]],
  [[december dezember décembre decembre diciembre dicembre dezembro desember
    grudzień grudnia aralık декабрь декабря]],
}

local SHORTEST = 3

---Months by the first letters of their names; false where two share them.
---@type table<string, integer|false>
local BY_PREFIX = {}
for month, names in ipairs(NAMES) do
  for name in names:gmatch "[^ \n]+" do
    for length = utf8.offset(name, SHORTEST + 1) - 1, #name do
      local prefix = name:sub(1, length)
      local other = BY_PREFIX[prefix]
      BY_PREFIX[prefix] = (other == nil or other == month) and month
    end
  end
end

---@param word string a name, or its first three letters or more
---@return integer?
function months.number(word)
  return BY_PREFIX[grammar.lower(word)] or nil
end

return months
