-- Numbers as text, the same under every locale.
local text = {}

-- One directive of string.format.
local DIRECTIVE = "%%[-+ #0-9.]*([%a%%])"

---As string.format, with a decimal point whatever the host's locale.
---@param template string
---@param ... any
---@return string
function text.format(template, ...)
  local point = ("%.1f"):format(0):sub(2, -2)
  if point == "." then
    return template:format(...)
  end
  local values, used = table.pack(...), 0
  local filled = template:gsub("(" .. DIRECTIVE .. ")", function(whole, kind)
    if kind == "%" then
      return "%"
    end
    used = used + 1
    local piece = whole:format(values[used])
    if type(values[used]) == "number" then
      return (piece:gsub(point, "."))
    end
    return piece
  end)
  return filled
end

---Short digits that read back as exactly `x`.
---@param x number
---@return string
function text.number(x)
  if math.type(x) == "integer" then
    return tostring(x)
  elseif x ~= x then
    return "NaN"
  end
  local digits = text.format("%.15g", x)
  if tonumber(digits) ~= x then
    digits = text.format("%.16g", x)
  end
  return tonumber(digits) == x and digits or text.format("%.17g", x)
end

return text
