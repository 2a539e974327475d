-- Bad data is bad luck, not misuse: it unwinds the reader from any depth, and
-- the public function returns nil and the message.
local text = require "kbp.text"

local refusal = {}

local Refusal = {}

---@param template string
---@param ... any
function refusal.raise(template, ...)
  error(setmetatable({ message = text.format(template, ...) }, Refusal))
end

---The result of fn(...), or nil and a refusal's message. Other errors pass.
---@generic T
---@param fn fun(...): T
---@param ... any
---@return T?
---@return string? message
function refusal.catch(fn, ...)
  local ok, result = pcall(fn, ...)
  if ok then
    return result
  elseif getmetatable(result) ~= Refusal then
    error(result, 0)
  end
  return nil, result.message
end

---An option as a message names it, to users of Lua and of the command alike.
---@param name string
---@return string
function refusal.option(name)
  return ("the option %s (--%s)"):format(name, (name:gsub("_", "-")))
end

local MOST_LISTED = 8

---The first few of a list, for a message.
---@param items string[]
---@return string
function refusal.list(items)
  local shown = table.concat(items, ", ", 1, math.min(#items, MOST_LISTED))
  local more = #items - MOST_LISTED
  return more > 0 and ("%s and %d more"):format(shown, more) or shown
end

return refusal
