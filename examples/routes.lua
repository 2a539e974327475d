-- The five quickest routes through a small road network, and then the quickest
-- that calls at two given towns.
local kbp = require "kbp"

local ROADS = { -- in minutes, each way
  { "Harbour", "Mill", 25 },
  { "Harbour", "Bridge", 40 },
  { "Mill", "Bridge", 20 },
  { "Mill", "Pass", 70 },
  { "Bridge", "Market", 35 },
  { "Bridge", "Summit", 80 },
  { "Market", "Pass", 30 },
  { "Pass", "Summit", 20 },
}

local edges = {}
for _, road in ipairs(ROADS) do
  table.insert(edges, road)
  table.insert(edges, { road[2], road[1], road[3] })
end
local graph = kbp.graph { edges = edges, source = "Harbour", target = "Summit" }

local function show(walk)
  local towns = table.concat(walk.nodes, " > ")
  print(("%2d. %3.0f min  %s"):format(walk.rank, walk.total, towns))
end

for walk in graph:paths(5) do
  show(walk)
end

local function calls_at(walk, town)
  for _, node in ipairs(walk.nodes) do
    if node == town then
      return true
    end
  end
  return false
end

print "\nBy way of Mill and Market:"
for walk in graph:paths() do -- walks are found only as they are asked for
  if calls_at(walk, "Mill") and calls_at(walk, "Market") then
    show(walk)
    break
  end
end
