-- The iterator behind every `paths` method.
local check = require "kbp.check"

local COUNT = check.integer { min = 0 }

---Paths, best first. Each has `rank` and `total` at once; its other fields are
---traced on first use, so that a loop that reads neither pays for neither.
---@param walks kbp.core.Walks
---@param count? number
---@param describe fun(route: string): table the fields of a path
---@return fun(): kbp.Path?
return function(walks, count, describe)
  local left = math.huge
  if count ~= nil and count ~= math.huge then
    left = check.value("paths", "the count", count, COUNT)
  end

  local function complete(path)
    local fields = describe(walks:route(path.rank))
    for name, value in pairs(setmetatable(path, nil)) do
      fields[name] = value
    end
    for name, value in pairs(fields) do
      path[name] = value
    end
    return path
  end
  local untraced = {
    __index = function(path, name)
      return name ~= "rank" and complete(path)[name] or nil
    end,
    __pairs = function(path)
      return pairs(complete(path))
    end,
  }
  return walks:iterator(left, untraced)
end
