-- The one saved format, which docs/models.md lays out. It holds a tree of plain
-- values; the module of its kind turns that back into an object.
local check = require "kbp.check"
local core = require "kbp.core"
local files = require "kbp.files"

local saved = {}

---The module of each kind. It has restore(state, options), which checks the
---state and raises if it cannot be used.
---@type table<string, string>
local KINDS = {
  -- Models
  model = "kbp.learn",

  -- Experiments
  controller = "kbp.controller",
  job = "kbp.sweep.store",

  -- CVaR policy gradients
  policy = "kbp.cvar.policy",
}

local MAGIC, VERSION = "\137KBP\r\n\26\n", 1
local HEADER, TRAILER = "<c8 I4 i8", "<I4"
local HEADER_BYTES, TRAILER_BYTES = HEADER:packsize(), TRAILER:packsize()
local MAX_BYTES, MAX_DEPTH = 1 << 31, 32

local function refuse(template, ...)
  check.fail("cannot save", template, ...)
end

local encode

---Byte order, where `<` would follow the host's locale.
---@param a string
---@param b string
---@return boolean
local function precedes(a, b)
  local at = 1
  while at <= #a and a:byte(at) == b:byte(at) do
    at = at + 1
  end
  return (a:byte(at) or -1) < (b:byte(at) or -1)
end

---A table's keys other than those of its array, sorted.
---@param map table
---@param length integer
---@return string[]
local function names_of(map, length)
  local names = {}
  for key in next, map do
    if type(key) == "string" then
      names[#names + 1] = key
    elseif math.type(key) ~= "integer" or key < 1 or key > length then
      refuse("a table has %s as a key", check.show(key))
    end
  end
  table.sort(names, precedes)
  return names
end

---@param pieces string[]
---@param map table
---@param depth integer
local function encode_table(pieces, map, depth)
  if depth > MAX_DEPTH then
    refuse("tables are nested more than %d deep", MAX_DEPTH)
  end
  local length = rawlen(map)
  local names = names_of(map, length)
  pieces[#pieces + 1] = ("<c1 I4 I4"):pack("t", length, #names)
  for i = 1, length do
    encode(pieces, map[i], depth + 1)
  end
  for _, name in ipairs(names) do
    pieces[#pieces + 1] = ("<s4"):pack(name)
    encode(pieces, map[name], depth + 1)
  end
end

---@param pieces string[]
---@param value any
---@param depth integer
function encode(pieces, value, depth)
  local kind = math.type(value) or type(value)
  if kind == "float" then
    pieces[#pieces + 1] = ("<c1 d"):pack("d", value)
  elseif kind == "integer" then
    pieces[#pieces + 1] = ("<c1 i8"):pack("i", value)
  elseif kind == "boolean" then
    pieces[#pieces + 1] = value and "y" or "n"
  elseif kind == "string" then
    pieces[#pieces + 1] = ("<c1 s4"):pack("s", value)
  elseif kind == "table" then
    encode_table(pieces, value, depth)
  elseif kind == "userdata" then
    local cells = core.matrix_bytes(value)
    pieces[#pieces + 1] = ("<c1 I4 I4"):pack("m", value.rows, value.cols)
    pieces[#pieces + 1] = cells
  else
    refuse("%s is not data", check.show(value))
  end
end

---The bytes that hold a state: a tree of booleans, numbers, strings, matrices,
---and tables whose keys are strings or those of an array.
---@param kind string
---@param state any
---@return string
function saved.dump(kind, state)
  local pieces = { "", ("<s4"):pack(kind) }
  encode(pieces, state, 1)
  local size = HEADER_BYTES + TRAILER_BYTES
  for _, piece in ipairs(pieces) do
    size = size + #piece
  end
  if size > MAX_BYTES then
    refuse("%d bytes are past the limit of %d", size, MAX_BYTES)
  end
  pieces[1] = HEADER:pack(MAGIC, VERSION, size)
  local bytes = table.concat(pieces)
  return bytes .. TRAILER:pack(core.checksum(bytes, #bytes))
end

---@param path string
---@param kind string
---@param state any
---@return true? done
---@return string? message
function saved.write(path, kind, state)
  return files.write(path, saved.dump(kind, state))
end

---@param start string
---@return boolean
local function has_magic(start)
  return start:sub(1, #MAGIC) == MAGIC:sub(1, #start)
end

---Whether a file holds something that kbp did not save.
---@param path string
---@return boolean
function saved.is_foreign(path)
  local start = files.read(path, function()
    return 0
  end)
  return not has_magic(start or "")
end

---A rule for a table within a saved state. It raises at the field at fault.
---@param what string how a message names the table
---@param required table<string, kbp.Rule>
---@param optional? table<string, kbp.Rule>
---@return kbp.Rule
function saved.record(what, required, optional)
  local schema = {}
  for name, rule in pairs(required) do
    schema[name] = { rule, required = true }
  end
  for name, rule in pairs(optional or {}) do
    schema[name] = { rule }
  end
  return {
    wants = "a table",
    accept = function(value)
      return check.options(what, value, schema)
    end,
  }
end

local SCALARS = { d = "<d", i = "<i8", s = "<s4" }

local decode

---Every item takes a byte at least, so a false count soon runs out of them.
---@param bytes string
---@param at integer
---@param depth integer
---@return table, integer
local function decode_table(bytes, at, depth)
  assert(depth <= MAX_DEPTH)
  local map, length, names = {}, ("<I4 I4"):unpack(bytes, at)
  at = at + 8
  for i = 1, length do
    map[i], at = decode(bytes, at, depth + 1)
  end
  for _ = 1, names do
    local name, after = ("<s4"):unpack(bytes, at)
    map[name], at = decode(bytes, after, depth + 1)
  end
  return map, at
end

---Returns the value at a position, and the position after it.
---@param bytes string
---@param at integer
---@param depth integer
---@return any, integer
function decode(bytes, at, depth)
  local tag = bytes:sub(at, at)
  if SCALARS[tag] then
    return SCALARS[tag]:unpack(bytes, at + 1)
  elseif tag == "t" then
    return decode_table(bytes, at + 1, depth)
  elseif tag == "m" then
    local rows, cols, first = ("<I4 I4"):unpack(bytes, at + 1)
    return core.bytes_matrix(bytes, first, rows, cols), first + 8 * rows * cols
  end
  assert(tag == "y" or tag == "n")
  return tag == "y", at + 1
end

---@param bytes string
---@return string kind
---@return any state
local function decode_body(bytes)
  local kind, at = ("<s4"):unpack(bytes, HEADER_BYTES + 1)
  local state, after = decode(bytes, at, 1)
  assert(after == #bytes - TRAILER_BYTES + 1)
  return kind, state
end

---The size that a file's start promises.
---@param start string
---@return integer? size
---@return string? fault
local function read_header(start)
  if start == "" then
    return nil, "it is empty"
  elseif not has_magic(start) then
    local mangled = start:sub(1, 8):find "KBP[\r\n]"
    return nil,
      mangled and "it was altered by being copied as text"
        or "it was not saved by kbp"
  elseif #start < HEADER_BYTES then
    return nil, "it is truncated"
  end
  local _, version, size = HEADER:unpack(start)
  if version ~= VERSION then
    local fault = "it is in format version %d, and this kbp reads version %d"
    return nil, fault:format(version, VERSION)
  elseif size < HEADER_BYTES + TRAILER_BYTES or size > MAX_BYTES then
    return nil, "it is damaged: its header gives an impossible size"
  end
  return size
end

---@param bytes string
---@return string? fault
local function find_damage(bytes)
  local size, fault = read_header(bytes)
  if not size then
    return fault
  elseif #bytes < size then
    return ("it is truncated: %d of %d bytes"):format(#bytes, size)
  elseif #bytes > size then
    return "it is damaged: there are bytes after its end"
  end
  local covered = size - TRAILER_BYTES
  if core.checksum(bytes, covered) ~= TRAILER:unpack(bytes, covered + 1) then
    return "it is damaged: the checksum does not match"
  end
end

---@param bytes string
---@param options table
---@return any object
---@return string? fault
local function restore(bytes, options)
  local fault = find_damage(bytes)
  if fault then
    return nil, fault
  end
  local decoded, kind, state = pcall(decode_body, bytes)
  if not decoded then
    return nil, kind == "not enough memory" and kind or "it is malformed"
  elseif not KINDS[kind] then
    return nil, "it holds an unknown kind of object, " .. check.show(kind)
  end
  local restored, object, why =
    pcall(require(KINDS[kind]).restore, state, options)
  if restored and object then
    return object
  end
  return nil, tostring(restored and why or object)
end

---@param where string
---@param source string how a message names the bytes
---@param bytes string
---@param options? table
---@return any object
---@return string? message
local function open(where, source, bytes, options)
  options = options == nil and {} or options
  options = check.value(where, "the options", options, check.table)
  local object, fault = restore(bytes, options)
  if not object then
    return nil, ("cannot load %s: %s"):format(source, fault)
  end
  return object
end

---Loads what `dump` returned. Needs neither `io` nor `os`.
---@param bytes string
---@param options? table the Lua functions that the object needs
---@return any object nil on failure
---@return string? message
function saved.loads(bytes, options)
  check.value("kbp.loads", "the bytes", bytes, check.string)
  return open("kbp.loads", "the string", bytes, options)
end

---Loads what `save` wrote.
---@param path string
---@param options? table the Lua functions that the object needs
---@return any object nil on failure
---@return string? message
function saved.load(path, options)
  check.value("kbp.load", "the path", path, files.path)
  local bytes, message = files.read(path, function(start)
    return read_header(start) or 0
  end)
  if not bytes then
    return nil, "cannot load " .. message
  end
  return open("kbp.load", path, bytes, options)
end

return saved
