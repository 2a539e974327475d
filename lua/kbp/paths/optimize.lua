-- The best of all paths: proved where the frontier allows it, and otherwise
-- sought within a budget.
local check = require "kbp.check"
local core = require "kbp.core"
local search = require "kbp.paths.search"
local utility = require "kbp.measure.utility"

local optimize = {}

---@class kbp.OptimizeOptions
---@field utility? kbp.UtilityLike "sharpe" by default
---@field budget? number the most evaluations of the utility; 1e5 by default
---@field seed? integer
---@field progress? fun(spent: integer, budget: integer)

local OPTIONS = {
  utility = { utility.rule, default = "sharpe" },
  budget = { search.k[1], default = 100000 },
  seed = { check.integer(), default = 1 },
  progress = { check.func },
}

---The ratios of two sums, whose optimum is on the frontier.
local RATIOS = { sharpe = true, information = true, sortino = true }

local SEARCH_SHARE = 0.1 -- of the budget, for the richest paths
local SEARCH_SEEDS = 4
local SEED_ARCS = 1 << 23 -- a larger joint trellis is not worth its seeds

---The proved optimum, if the problem and the utility allow one.
---@param space kbp.Space
---@param goal kbp.Utility
---@return kbp.Path?
function optimize.exactly(space, goal)
  local joint = RATIOS[goal.name] and not space.compound and space.joint()
  local route = joint and core.frontier_optimum(joint, goal)
  if not route then
    return nil
  end
  local path = space:path(route, joint or nil)
  path.utility = goal:score(path.returns)
  local options = goal.options
  local unfloored = utility.built_in(goal.name, {
    risk_free = options.risk_free,
    mar = options.mar,
    benchmark = options.benchmark,
    periods = options.periods,
  })
  -- A floor only lowers a positive ratio, so one that it spares is still best.
  path.exact = unfloored:score(path.returns) == path.utility
  return path.exact and path or nil
end

---Adds routes that trade profit against risk in many proportions.
---@param space kbp.Space
---@param goal kbp.Utility
---@param seeds string[]
local function add_frontier(space, goal, seeds)
  local joint = space.joint(SEED_ARCS)
  local trellis = joint or space.trellis
  local routes = core.frontier_sample(trellis)
  if joint and space.steps > 1 then
    local ratio = RATIOS[goal.name] and goal or utility.new "sharpe"
    routes[#routes + 1] = core.frontier_optimum(trellis, ratio)
  end
  for _, route in ipairs(routes) do
    local _, _, positions = trellis:describe(route, true)
    seeds[#seeds + 1] = space.trellis:follow(positions)
  end
end

---The best few of the richest paths, and the evaluations that they took.
---@param space kbp.Space
---@param goal kbp.Utility
---@param k integer
---@return string[] routes
---@return integer spent
local function best_of_richest(space, goal, k)
  local engine <close> = core.search(space.trellis, goal, k, SEARCH_SEEDS, 1)
  repeat
  until engine:step(search.stride(space, goal, 1))
  local routes, winners, count = {}, engine:summary()
  for i = 1, winners do
    routes[i] = engine:winner(i)
  end
  return routes, count
end

---@param space kbp.Space
---@param goal kbp.Utility
---@param options table
---@return kbp.Path
local function within_budget(space, goal, options)
  local budget, seeds, spent = options.budget, {}, 0
  local k = math.floor(budget * SEARCH_SHARE)
  if k > 0 then
    seeds, spent = best_of_richest(space, goal, k)
  end
  if spent < k then
    budget = spent + 1 -- that was every path: only score the best again
  else
    add_frontier(space, goal, seeds)
  end
  local route, score, evaluations = core.anneal(
    space.trellis,
    goal,
    seeds,
    budget - spent,
    options.seed,
    options.progress
  )
  if score ~= score then
    check.fail("optimize", "the utility was NaN for every path that was tried")
  end
  local path = space:path(route)
  path.utility, path.exact, path.evaluations = score, false, spent + evaluations
  return path
end

---@param space kbp.Space
---@param given? kbp.OptimizeOptions
---@return kbp.Path
function optimize.run(space, given)
  local options = check.options("optimize", given, OPTIONS)
  local goal = space:utility(options.utility)
  local path = optimize.exactly(space, goal)
    or within_budget(space, goal, options)
  if options.progress then
    options.progress(options.budget, options.budget)
  end
  return path
end

return optimize
