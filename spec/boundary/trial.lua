-- Makes the calls, and judges how they end.
local trial = {}

local function pass(...)
  return ...
end

local function drain(iterator, ...)
  if type(iterator) ~= "function" then
    return iterator, ...
  end
  local paths = {}
  for i = 1, 3 do
    paths[i] = iterator()
    local _ = paths[i] and paths[i].returns
  end
  return paths
end

local function finish(use, result, ...)
  if result == nil then
    return result, ...
  end
  return drain(use(result, ...))
end

-- Returns a function that makes the call, and the arguments that it will pass.
function trial.prepare(call)
  local arguments = table.pack(call.arguments())
  local method = call.name:match "^%w+:([%w_]+)"
  local fn = method and arguments[1][method] or require "kbp"
  for name in (call.name:match "^kbp(%S*)" or ""):gmatch "[^.]+" do
    fn = fn[name]
  end
  return function()
    return finish(call.use or pass, fn(table.unpack(arguments, 1, arguments.n)))
  end,
    arguments
end

-- A hash of the data in a value, whatever the locale or the order of its keys.
local function digest(value, depth)
  local kind = type(value)
  if kind == "number" then
    return (("i8"):unpack(("d"):pack(value)))
  elseif kind == "string" then
    return require("kbp.core").checksum(value, #value)
  elseif kind == "userdata" and value.totable then
    return digest(value:totable(), depth)
  end
  local sum = value and 1 or 0
  for key, item in pairs(kind == "table" and depth > 0 and value or {}) do
    local pair = digest(key, 0) * 31 + digest(item, depth - 1)
    sum = sum + (pair ~ pair >> 29) * 0x9E3779B97F4A7C15
  end
  return sum
end

function trial.digest(...)
  return digest({ ... }, 6)
end

-- The digest of a call that nothing disturbs.
function trial.answer(call)
  return trial.digest(trial.prepare(call)())
end

-- Code for another state: one digest of the calls that lack a flag.
function trial.all_but(flag)
  return ([[
    local trial, answers = require "spec.boundary.trial", {}
    for i, call in ipairs(require "spec.boundary.calls") do
      answers[i] = not call.%s and trial.answer(call)
    end
    return trial.digest(answers)]]):format(flag)
end

-- Calls visit(holder, key, place) for the arguments, and for what plain tables
-- among them hold: every field, and the first item.
function trial.walk(holder, visit, place)
  local keys = {}
  for key in pairs(holder) do
    local wanted = place and (key == 1 or type(key) == "string")
    keys[#keys + 1] = (wanted or not place and key ~= "n") and key or nil
  end
  for _, key in ipairs(keys) do
    local value, inner = holder[key], (place or "argument") .. " " .. key
    visit(holder, key, inner)
    if type(value) == "table" and not getmetatable(value) then
      trial.walk(value, visit, inner)
    end
  end
end

-- The holder and the key of one place of that walk.
function trial.find(arguments, wanted)
  local found
  trial.walk(arguments, function(holder, key, place)
    found = place == wanted and { holder, key } or found
  end)
  return table.unpack(found)
end

function trial.close(object)
  local close = (getmetatable(object) or {}).__close
  return close and close(object)
end

-- Runs the finalizer of each userdata that a value holds.
function trial.finalise(value, seen)
  seen = seen or {}
  if type(value) == "userdata" then
    pcall(getmetatable(value).__gc, value)
  elseif type(value) == "table" and not seen[value] then
    seen[value] = true
    for _, item in next, value do
      trial.finalise(item, seen)
    end
  end
end

function trial.hostile()
  -- stylua: ignore
  return nil, false, "", "\0%s", {}, { {} }, math.type, coroutine.running(),
    io.stdin, 0 / 0, -1, 0, 0.5, 1e-320, 1 << 31, 1e15, math.maxinteger,
    math.mininteger, 1e308, math.huge, -math.huge
end

-- Whether an error is a message of kbp's own, and no accident inside it.
function trial.is_deliberate(message)
  return type(message) == "string"
    and not message:find "attempt to"
    and (
      not message:find "kbp/[%w_/]+%.lua:%d+:" or message:find "bad argument"
    )
end

-- Notes a fault and goes on, so that one run shows them all.
function trial.expect(holds, ...)
  if not holds then
    local words = table.pack(...)
    for i = 1, words.n do
      words[i] = tostring(words[i])
    end
    io.stderr:write(table.concat(words, ": "), "\n")
  end
end

return trial
