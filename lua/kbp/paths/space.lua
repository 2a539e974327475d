-- A space of paths: a trellis, and how to read its routes. It is what the
-- engines know of a problem.
local check = require "kbp.check"
local utility = require "kbp.measure.utility"

local space = {}

---@class kbp.Path
---@field rank? integer by source utility, from 1; nil from `optimize`
---@field total number the source utility, or a walk's cost
---@field utility number
---@field returns number[]
---@field positions? integer[][] a portfolio's lots, a row per step
---@field states? (number|string)[] a process's, from `start` to the last
---@field actions? any[]
---@field nodes? (number|string)[] a graph's
---@field edges? integer[] their places in `edges`
---@field exact? boolean from `optimize`: whether it is proved the best
---@field evaluations? integer the budget that an inexact `optimize` used

---@class kbp.Space
---@field trellis kbp.core.Trellis
---@field steps integer
---@field compound boolean
---@field joint fun(most_arcs?: integer): kbp.core.Trellis? with a layer a step
---@field decode? fun(choices: integer[][]): table the fields they stand for
local Space = {}
Space.__index = Space

---@param fields table those of a kbp.Space
---@return kbp.Space
function space.new(fields)
  return setmetatable(fields, Space)
end

---@param route string
---@param trellis? kbp.core.Trellis if not the space's own
---@return kbp.Path
function Space:path(route, trellis)
  local total, returns, positions = (trellis or self.trellis):describe(
    route,
    true
  )
  local path = self.decode and self.decode(positions)
    or { returns = returns, positions = positions }
  path.total, path.utility = total, total
  return path
end

---@param route string
---@return number[]
function Space:returns(route)
  if self.decode then
    return self:path(route).returns
  end
  return (select(2, self.trellis:describe(route, false)))
end

---The utility, with a process's choices turned into its states and actions.
---@param what kbp.UtilityLike
---@return kbp.Utility
function Space:utility(what)
  local made = utility.new(what)
  local decode, fn = self.decode, made.fn
  if not (decode and fn and made.options.positions) then
    return made
  elseif made.options.batch then
    check.fail("kbp.process", "a batch utility cannot take states or actions")
  end
  return utility.new(function(returns, choices)
    local path = decode(choices)
    return fn(returns, path.states, path.actions)
  end, made.options)
end

---The option `source`, as the trellis takes it.
---@type kbp.Rule
space.source = {
  wants = "a function of one step's profit, or { variance = lambda }",
  accept = function(value)
    if type(value) == "table" then
      local variance = { check.number { min = 0 }, required = true }
      return check.options("source", value, { variance = variance }).variance
    end
    return check.func.accept(value)
  end,
}

local FAULTS = {
  overflow = "a path's profits can add up past the limit of 1e100",
  blurred = "some rewards are so much larger than the best path's that its own"
    .. " would be rounded away; leave a forbidden move out, or lower its cost",
}

---Applies `source` to a new trellis, and raises if either step failed.
---@param where string
---@param faults table<string, string> the builder's own messages
---@param source? number|function
---@param trellis? kbp.core.Trellis
---@param fault? string
---@return kbp.core.Trellis
function space.finish(where, faults, source, trellis, fault)
  if trellis and source then
    trellis, fault = trellis:with_source(source)
  end
  if not trellis then
    check.fail(where, "%s", faults[fault] or FAULTS[fault])
  end
  return trellis --[[@as kbp.core.Trellis]]
end

return space
