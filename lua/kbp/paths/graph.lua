-- kbp.graph: the walks through any directed graph, by rising cost.
local check = require "kbp.check"
local core = require "kbp.core"
local enumerate = require "kbp.paths.enumerate"

local graph = {}

---@class kbp.GraphOptions
---@field edges table[] each { from, to, cost }
---@field source number|string
---@field target number|string

local NODE = check.either(check.number(), check.string)

local OPTIONS = {
  edges = { check.table, required = true },
  source = { NODE, required = true },
  target = { NODE, required = true },
}

---@class kbp.Graph
---@field private network kbp.core.Graph
local Graph = {}
Graph.__index = Graph

local SELF = check.rule("a graph (call it as graph:paths)", function(value)
  return getmetatable(value) == Graph
end)

---@param count? number all of them by default, which a cycle makes endless
---@return fun(): kbp.Path?
function Graph:paths(count)
  local network = check.value("paths", "self", self, SELF).network
  local tracer = {}
  function tracer.path(_, route)
    local nodes, edges = network:describe(route)
    return { nodes = nodes, edges = edges }
  end
  return enumerate(network:walks(), count, tracer)
end

---@param given kbp.GraphOptions
---@return kbp.Graph
function graph.new(given)
  local options = check.options("kbp.graph", given, OPTIONS)
  local network = core.graph(options.edges, options.source, options.target)
  return setmetatable({ network = network }, Graph)
end

return graph
