-- What the reader's grammars share. They match shapes, in which every digit is
-- 0, and rewrite them as forms: see csrc/series/form.h.
local lpeg = require "lpeg"

local grammar = {}

local P, R = lpeg.P, lpeg.R

local LOWER = {}
for byte = ("A"):byte(), ("Z"):byte() do
  LOWER[string.char(byte)] = string.char(byte + 32)
end

---Lowers A to Z alone, whatever the host's locale.
---@param text string
---@return string
function grammar.lower(text)
  return (text:gsub("[A-Z]", LOWER))
end

---Any of the words in a list with spaces between, the longest first.
---@param list string
---@return table pattern
function grammar.any_of(list)
  local words, pattern = {}, P(false)
  for word in list:gmatch "[^ \n]+" do
    words[#words + 1] = word
  end
  table.sort(words, function(a, b)
    return #a > #b
  end)
  for _, word in ipairs(words) do
    pattern = pattern + word
  end
  return pattern
end

---Writes a letter of the form over each byte that a pattern matches.
---@param pattern any
---@param letter string
---@return table pattern
function grammar.role(pattern, letter)
  return P(pattern) / function(matched)
    return letter:rep(#matched)
  end
end

---@param pattern any
---@return table pattern
function grammar.skip(pattern)
  return grammar.role(pattern, " ")
end

---From `least` to `most` digits.
---@param least integer
---@param most? integer
---@return table pattern
function grammar.digits(least, most)
  local required = P(("0"):rep(least))
  return most and required * P "0" ^ (least - most) or required
end

---A space of any width, breaking or not.
grammar.space = P " " + "\u{A0}" + "\u{202F}" + "\xE2\x80" * R "\x80\x8B"

return grammar
