local kbp = require "kbp"
local support = require "spec.support"

local raises = support.raises
local with_data = support.reference "" and it or pending

local function totals(edges, source, target, k)
  local all = {}
  local graph = kbp.graph { edges = edges, source = source, target = target }
  for walk in graph:paths(k) do
    all[walk.rank] = walk.total
  end
  return all
end

-- The costs of all walks of at most `longest` edges, cheapest first.
local function brute_force(edges, target, longest)
  local costs = {}
  local function extend(node, cost, length)
    costs[#costs + 1] = node == target and cost or nil
    for _, edge in ipairs(length < longest and edges or {}) do
      if edge[1] == node then
        extend(edge[2], cost + edge[3], length + 1)
      end
    end
  end
  extend(1, 0, 0)
  table.sort(costs)
  return costs
end

describe("kbp.graph", function()
  it("agrees with exhaustive search, with cycles", function()
    for seed = 1, 100 do
      math.randomseed(seed)
      local edges, target = {}, math.random(4)
      for i = 1, math.random(3, 8) do
        edges[i] = { math.random(4), math.random(4), math.random(2, 3) }
      end
      local expected = {} -- a walk of over 6 edges costs 14 or more
      for _, cost in ipairs(brute_force(edges, target, 6)) do
        expected[#expected + 1] = cost < 14 and cost or nil
      end
      local got = totals(edges, 1, target, #expected + 1)
      assert.is_true((got[#expected + 1] or 14) >= 14)
      assert.same(expected, { table.unpack(got, 1, #expected) })
    end
  end)

  it("agrees with exhaustive search, with negative costs", function()
    for seed = 1, 100 do
      math.randomseed(seed)
      local edges = {}
      for i = 1, math.random(5, 20) do
        local from = math.random(5)
        edges[i] = { from, math.random(from + 1, 6), math.random(-3, 3) }
      end
      assert.same(brute_force(edges, 6, 6), totals(edges, 1, 6))
    end
  end)

  with_data("agrees with Library Checker", function()
    local folder, checked = support.reference "graphs/", 0
    local function numbers(file)
      local words = support.run("xz", "-dcf", folder .. file):gmatch "%S+"
      return function()
        return tonumber(words())
      end
    end
    for file in require("lfs").dir(folder) do
      if file:find "%.in" then
        local read, expect = numbers(file), numbers((file:gsub("%.in", ".out")))
        local _, count, source, target, k =
          read(), read(), read(), read(), read()
        local edges = {}
        for i = 1, count do
          edges[i] = { read(), read(), read() }
        end
        local got, wrong = totals(edges, source, target, k), 0
        for rank = 1, k do
          wrong = wrong + (expect() == (got[rank] or -1) and 0 or 1)
        end
        assert.equal(0, wrong, file)
        checked = checked + 1
      end
    end
    assert.equal(6, checked)
  end)

  it("loses no tied walk", function()
    local edges = {}
    for i, pair in ipairs { "01", "02", "12", "23", "24", "34" } do
      edges[i] = { pair:sub(1, 1), pair:sub(2), 1 }
    end
    assert.same({ 2, 3, 3, 4 }, totals(edges, "0", "4"))
  end)

  it("goes round cycles of no cost, starting with the empty walk", function()
    local edges = { { "a", "b", 0 }, { "b", "a", 0 }, { "b", "a", 1 } }
    local walks =
      kbp.graph({ edges = edges, source = "a", target = "a" }):paths()
    assert.same({ "a" }, walks().nodes)
    walks()
    local third = walks()
    assert.same({ "a", "b", "a", "b", "a" }, third.nodes)
    assert.same({ 0, { 1, 2, 1, 2 } }, { third.total, third.edges })
  end)

  it("follows a very long walk without recursion", function()
    local edges = {}
    for i = 1, 1e5 do
      edges[i] = { i, i + 1, 1 }
    end
    edges[#edges + 1] = { 1e5, 1e5 + 1, 2 }
    assert.same({ 1e5, 1e5 + 1 }, totals(edges, 1, 1e5 + 1))
  end)

  it("gives no walk to a target out of reach", function()
    assert.same({}, totals({ { 1, 2, 1 } }, 2, 1))
    assert.same({}, totals({}, 1, 2))
  end)

  it("names what is wrong", function()
    raises("negative cycle", totals, { { 1, 2, 1 }, { 2, 1, -2 } }, 1, 2)
    raises("cost of edge 1 must be a finite", totals, { { 1, 2, 0 / 0 } }, 1, 2)
    raises("nodes of edge 1 must be", totals, { { 1, {}, 1 } }, 1, 2)
    raises("edge 1 must be { from, to, cost }", totals, { 1 }, 1, 2)
    raises("the option target is required", totals, {}, 1)
    raises("the count must be", totals, {}, 1, 1, -1)
  end)
end)
