-- HTML from Lua tables. Every string is escaped, so text stays text:
--   html.p { class = "note", "1 < 2", html.b { name } }
local check = require "kbp.check"

---@class kbp.Markup
---@field markup string

local VOID = { meta = true }
local ENTITIES =
  { ["&"] = "&amp;", ["<"] = "&lt;", [">"] = "&gt;", ['"'] = "&quot;" }

---@param words string
---@return string
local function escape(words)
  return (words:gsub('[&<>"]', ENTITIES))
end

---@param pieces string[]
---@param children any[] strings, markup, arrays of them, or false for nothing
local function append(pieces, children)
  for _, child in ipairs(children) do
    if type(child) == "string" then
      pieces[#pieces + 1] = escape(child)
    elseif child and child.markup then
      pieces[#pieces + 1] = child.markup
    elseif child then
      append(pieces, child)
    end
  end
end

---@param tag string
---@param content table attributes by name, and children by number
---@return kbp.Markup
local function element(tag, content)
  local attributes = {}
  for name, value in pairs(content) do
    if type(name) == "string" and value then
      attributes[name] = value
    end
  end
  local pieces = { "<" .. tag }
  for i, name in ipairs(check.keys(attributes)) do
    pieces[i + 1] = (' %s="%s"'):format(name, escape(attributes[name]))
  end
  pieces[#pieces + 1] = ">"
  append(pieces, content)
  pieces[#pieces + 1] = not VOID[tag] and "</" .. tag .. ">" or nil
  return { markup = table.concat(pieces) }
end

---@type table<string, fun(content: table): kbp.Markup>
local html = setmetatable({}, {
  __index = function(_, tag)
    return function(content)
      return element(tag, content)
    end
  end,
})

return html
