-- The methods that portfolios and processes share.
local check = require "kbp.check"
local diagnose = require "kbp.paths.diagnose"
local enumerate = require "kbp.paths.enumerate"
local optimize = require "kbp.paths.optimize"
local search = require "kbp.paths.search"

local problem = {}

---@class kbp.Problem
---@field steps integer
---@field capital number what a profit is divided by to give a return
---@field package space kbp.Space
local Problem = {}
Problem.__index = Problem

local SELF = check.rule("a problem (call it with a colon)", function(value)
  return getmetatable(value) == Problem
end)

---@param self kbp.Problem
---@param method string
---@return kbp.Space
local function space_of(self, method)
  return check.value(method, "self", self, SELF).space
end

---The paths by falling source utility, found as they are asked for.
---@param count? number all of them by default
---@return fun(): kbp.Path?
function Problem:paths(count)
  local space = space_of(self, "paths")
  return enumerate(space.trellis:walks(), count, space)
end

---The best of the k best paths.
---@param options? kbp.SearchOptions
---@return kbp.Path best
---@return kbp.SearchInfo info
function Problem:search(options)
  local searcher <close> = search.start(space_of(self, "search"), options)
  return searcher:result()
end

---The same search, to be advanced in bounded steps.
---@param options? kbp.SearchOptions
---@return kbp.Searcher
function Problem:searcher(options)
  return search.start(space_of(self, "searcher"), options)
end

---The best of all paths; `exact` says whether that is proved.
---@param options? kbp.OptimizeOptions
---@return kbp.Path
function Problem:optimize(options)
  return optimize.run(space_of(self, "optimize"), options)
end

---How the utility of the k best paths grows with k.
---@param options? kbp.DiagnoseOptions
---@return kbp.Study
function Problem:diagnose(options)
  return diagnose.run(space_of(self, "diagnose"), options)
end

---@param space kbp.Space
---@param capital number
---@return kbp.Problem
function problem.new(space, capital)
  local fields = { space = space, steps = space.steps, capital = capital }
  return setmetatable(fields, Problem)
end

return problem
