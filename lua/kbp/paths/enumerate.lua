-- The iterator behind every `paths` method.
local check = require "kbp.check"

local COUNT = check.integer { min = 0 }

---@class kbp.Tracer
---@field path fun(self, route: string): table every field of a path
---@field returns? fun(self, route: string): number[] that one alone, for less

---Paths, best first. Each has `rank` and `total` at once; its other fields are
---traced on first use, so that a loop that reads neither pays for neither.
---@param walks kbp.core.Walks
---@param count? number
---@param tracer kbp.Tracer|kbp.Space
---@return fun(): kbp.Path?
return function(walks, count, tracer)
  local left = math.huge
  if count ~= nil and count ~= math.huge then
    left = check.value("paths", "the count", count, COUNT)
  end

  local function complete(path)
    local fields = tracer:path(walks:route(path.rank))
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
      if name == "returns" and tracer.returns then
        path.returns = tracer:returns(walks:route(path.rank))
        return path.returns
      end
      return name ~= "rank" and complete(path)[name] or nil
    end,
    __pairs = function(path)
      return pairs(complete(path))
    end,
  }
  return walks:iterator(left, untraced)
end
