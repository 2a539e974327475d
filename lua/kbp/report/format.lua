-- Numbers as a reader wants them.
local text = require "kbp.text"

local format = {}

---@alias kbp.Format fun(x: number): string

---Covers the values that are not finite, and drops the sign of a zero.
---@param write kbp.Format
---@return kbp.Format
local function guarded(write)
  return function(x)
    if x ~= x then
      return "n/a"
    elseif math.abs(x) == math.huge then
      return x > 0 and "inf" or "-inf"
    end
    return (write(x):gsub("^%-([0.]+%%?)$", "%1"))
  end
end

---@param decimals integer
---@return kbp.Format
function format.fixed(decimals)
  local template = "%." .. decimals .. "f"
  return guarded(function(x)
    return text.format(template, x)
  end)
end

---@param decimals integer
---@return kbp.Format
function format.percent(decimals)
  local template = "%." .. decimals .. "f%%"
  return guarded(function(x)
    return text.format(template, 100 * x)
  end)
end

---A whole number, with commas between the thousands.
format.count = guarded(function(x)
  local grouped = text.format("%.0f", x):reverse():gsub("%d%d%d", "%0,")
  return (grouped:reverse():gsub("^(%-?),", "%1"))
end)

---Four significant digits, or a count where that is clearer.
format.general = guarded(function(x)
  if math.abs(x) >= 1e3 and math.abs(x) < 1e12 then
    return format.count(x)
  end
  return text.format("%.4g", x)
end)

return format
