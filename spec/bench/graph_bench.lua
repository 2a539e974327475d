-- kbp.graph beside OpenFst's n shortest paths, where libfst-dev is installed;
-- and the unrolling of a process.
local harness = require "spec.bench.harness"
local kbp = require "kbp"
local support = require "spec.support"

local folder <close> = support.scratch()
local _, _, status = support.run(
  "c++",
  "-O2",
  "-std=c++17",
  "-o",
  folder "openfst",
  "spec/bench/peers/openfst.cc",
  "-lfst",
  "-ldl"
)
if status ~= 0 then
  harness.note "OpenFst is not installed, so there is no peer"
end

-- These give edges without costs, and the target. The source is node 0.
local function layered(layers, width, degree)
  local edges = {}
  for node = 0, layers * width - 1 do
    for _ = 1, degree do
      local to = (node // width + 1) * width + math.random(width) - 1
      edges[#edges + 1] = { node, math.min(to, layers * width) }
    end
  end
  return edges, layers * width
end

local function cyclic(nodes, degree)
  local edges = {}
  for i = 1, nodes * degree do
    local to = i <= nodes and i + 1 or math.random(nodes) -- a ring first
    edges[i] = { i % nodes, to % nodes }
  end
  return edges, nodes // 2
end

-- The graph's construction is counted, and reading the file is not.
local OURS = [[
  local file, edges, sum = io.open(%q), {}, 0
  local source, target, k = file:read("n", "n", "n")
  for from, to, cost in file:lines("n", "n", "n") do
    edges[#edges + 1] = { from, to, cost }
  end
  local start = now()
  local graph = kbp.graph { edges = edges, source = source, target = target }
  for walk in graph:paths(k) do
    sum = sum + %s
  end
  print(now() - start)]]

local function compare(name, k, edges, target)
  local lines = { ("0 %d %d"):format(target, k) }
  for i, edge in ipairs(edges) do
    lines[i + 1] = ("%d %d %d"):format(edge[1], edge[2], math.random(1e4))
  end
  local file = support.write(folder "edges", table.concat(lines, "\n"))
  local output = status == 0 and support.run(folder "openfst", file) or ""
  local theirs, kilobytes = output:match "(%S+) (%S+)"
  for _, read in ipairs { "walk.total", "#walk.nodes" } do
    local megabytes, seconds = harness.isolated(OURS:format(file, read))
    local what = ("%s, k = %g, %s"):format(name, k, read)
    harness.row(what, tonumber(seconds), "OpenFst", tonumber(theirs))
    harness.note(
      "  %.0f MB; OpenFst %.0f MB",
      megabytes,
      (kilobytes or 0 / 0) / 1024
    )
  end
end

math.randomseed(1)
compare("trellis of W1's size", 1e5, layered(30, 81, 30))
compare("cycles, 500 edges", 1e3, cyclic(100, 5))
compare("cycles, 5e4 edges", 1e5, cyclic(1e4, 5))
compare("cycles, 5e5 edges", 1e5, cyclic(1e5, 5))

for _, horizon in ipairs { 24, 2400 } do
  local actions = { -2, -1, 0, 1, 2 }
  local seconds = harness.time(function()
    kbp
      .process({
        horizon = horizon,
        start = 0,
        actions = function()
          return actions
        end,
        step = function(t, state, action)
          return (state + action) % 100, state * math.sin(t * action)
        end,
      })
      :search { k = 1e5, threads = 1 }
  end)
  harness.row(
    ("process, %d steps of 100 states, k = 1e5"):format(horizon),
    seconds
  )
end
