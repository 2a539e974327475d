-- An experiment's settings as Lua source. A report shows it, and a sweep tells
-- its jobs apart by it. What cannot be written out, such as a function or a
-- series, becomes a call of `error` that names it by a digest.
local check = require "kbp.check"
local core = require "kbp.core"
local learn = require "kbp.learn"
local saved = require "kbp.saved"
local series = require "kbp.data.series"
local text = require "kbp.text"

local source = {}

local LONGEST_ARRAY = 500
local PLAIN = { boolean = true, number = true, string = true }
local KEYWORDS = " and break do else elseif end false for function goto if in "
  .. "local nil not or repeat return then true until while "

---Sixteen hexadecimal digits that change with any byte.
---@param bytes string
---@return string
function source.digest(bytes)
  local hash, padded = #bytes, bytes .. ("\0"):rep(7)
  for at = 1, #bytes, 8 do
    hash = (hash ~ ("<i8"):unpack(padded, at)) * 0x9e3779b97f4a7c15
    hash = hash ~ (hash >> 29)
  end
  return ("%016x"):format(hash)
end

---The digest of a series: its dates, names, values and rolls.
---@param data kbp.Series
---@return string
function source.series_digest(data)
  local dates = table.concat(data.dates, ",")
  return source.digest(
    saved.dump("", { dates, data.names, data.values, data.rolls })
  )
end

---@alias kbp.SourceNotes { has_code?: boolean }

local write

---@param what string
---@param digest string
---@return string
local function stand_in(what, digest)
  return ('error "supply %s (%s)"'):format(what, digest)
end

---Changes with a function's own code and the plain values that it closes over,
---but not with the tables, globals, functions or files that it uses.
---@param fn function
---@param notes kbp.SourceNotes
---@return string
local function code_digest(fn, notes)
  notes.has_code = true
  local is_lua, bytecode = pcall(string.dump, fn, true)
  local parts = { is_lua and bytecode or "" }
  for i = 1, is_lua and debug and debug.getinfo(fn, "u").nups or 0 do
    local _, value = debug.getupvalue(fn, i)
    parts[i + 1] = PLAIN[type(value)] and write(value, notes) or ""
  end
  return source.digest(table.concat(parts, "\0"))
end

---@param map table
---@param notes kbp.SourceNotes
---@return string[]
local function items_of(map, notes)
  local items, named = {}, {}
  for i, item in ipairs(map) do
    items[i] = write(item, notes)
  end
  for key, item in pairs(map) do
    named[key] = type(key) == "string" and write(item, notes) or nil
  end
  for _, key in ipairs(check.keys(named)) do
    local bare = key:find "^[a-z_]+$" and not KEYWORDS:find(" " .. key .. " ")
    items[#items + 1] = (bare and key or ("[%q]"):format(key))
      .. " = "
      .. named[key]
  end
  return items
end

---@param map table
---@param notes kbp.SourceNotes
---@return string
local function write_table(map, notes)
  if series.is(map) then
    return stand_in("the series", source.series_digest(map))
  elseif learn.is(map) then
    return ("kbp.%s %s"):format(map.kind, write(map.options, notes))
  elseif map.fit then
    return stand_in("the Lua model", code_digest(map.fit, notes))
  end
  local items = table.concat(items_of(map, notes), ", ")
  if #map > LONGEST_ARRAY then
    return stand_in("the array", source.digest(items))
  end
  return "{ " .. items .. " }"
end

---@param value any
---@param notes kbp.SourceNotes
---@return string
function write(value, notes)
  local kind = type(value)
  if kind == "number" then
    return text.number(value)
  elseif kind == "string" or kind == "boolean" then
    return ("%q"):format(value)
  elseif kind == "table" then
    return write_table(value, notes)
  elseif kind == "function" then
    return stand_in("the Lua function", code_digest(value, notes))
  elseif core.is_utility(value) then
    local what = write(value.fn or value.name, notes)
    return ("kbp.utility(%s, %s)"):format(what, write(value.options, notes))
  end
  return ("kbp.matrix %s"):format(write(value:totable(), notes))
end

---@param value any an option's value
---@return string
function source.value(value)
  return write(value, {})
end

---A table constructor with every setting but the prices, and the threads,
---which change no result.
---@param settings table
---@return string
---@return boolean has_code whether the settings hold a Lua function
function source.settings(settings)
  local kept, notes = {}, { has_code = false }
  for name, value in pairs(settings) do
    kept[name] = value
  end
  kept.prices, kept.threads = nil, nil
  local items = table.concat(items_of(kept, notes), ",\n  ")
  return "{\n  " .. items .. ",\n}", notes.has_code
end

return source
