-- The best of the k best paths, at once or in bounded steps.
local check = require "kbp.check"
local core = require "kbp.core"
local utility = require "kbp.measure.utility"

local search = {}

---@class kbp.SearchOptions
---@field k? number 1e6 by default
---@field utility? kbp.UtilityLike "sharpe" by default
---@field keep? number how many of the best to return in `info.kept`
---@field threads? integer the cores available by default
---@field progress? fun(scored: integer, count: integer)

---@class kbp.SearchInfo
---@field count integer k, or the number of paths if that is less
---@field last_total number the source utility of the last of them
---@field undefined integer how many scored NaN
---@field kept kbp.Path[] best first

local OPTIONS = {
  k = { check.integer { min = 1, max = 1e15 }, default = 1000000 },
  utility = { utility.rule, default = "sharpe" },
  keep = { check.integer { min = 1 }, default = 1 },
  threads = { check.threads },
  progress = { check.func },
}
search.k = OPTIONS.k

---The paths to score in one step: some tens of milliseconds of work.
---@param space kbp.Space
---@param goal kbp.Utility
---@param threads integer
---@return integer
function search.stride(space, goal, threads)
  local in_lua = goal.fn and not goal.options.batch
  return 1 + (in_lua and 1 << 20 or threads << 27) // space.steps
end

---@class kbp.Searcher
---@field private space kbp.Space
---@field private engine kbp.core.Search
---@field private stride integer
---@field private progress? function
local Searcher = {}
Searcher.__index = Searcher

local SELF = check.rule("a searcher (call it with a colon)", function(value)
  return getmetatable(value) == Searcher
end)

---Does about as much work as scoring that many paths.
---@param paths? number some tens of milliseconds' worth by default
---@return boolean done
---@return integer scored
---@return integer count
function Searcher:step(paths)
  check.value("step", "self", self, SELF)
  local done, scored, count = self.engine:step(paths or self.stride)
  if self.progress then
    self.progress(scored, count)
  end
  return done, scored, count
end

---Takes any steps that are left, and gives what `search` gives.
---@return kbp.Path best
---@return kbp.SearchInfo info
function Searcher:result()
  check.value("result", "self", self, SELF)
  repeat
  until self:step()
  local winners, count, last_total, undefined = self.engine:summary()
  if undefined == count then
    check.fail("search", "the utility was NaN for every path (%d)", count)
  end
  local kept = {}
  for i = 1, winners do
    local route, score, rank = self.engine:winner(i)
    kept[i] = self.space:path(route)
    kept[i].utility, kept[i].rank = score, rank
  end
  return kept[1],
    {
      count = count,
      last_total = last_total,
      undefined = undefined,
      kept = kept,
    }
end

function Searcher:close()
  check.value("close", "self", self, SELF).engine:close()
end
Searcher.__close = Searcher.close

---@param space kbp.Space
---@param given? kbp.SearchOptions
---@return kbp.Searcher
function search.start(space, given)
  local options = check.options("search", given, OPTIONS)
  local goal = space:utility(options.utility)
  local threads = goal.fn and 1 or options.threads or core.cores()
  local keep = math.min(options.keep, options.k)
  return setmetatable({
    space = space,
    engine = core.search(space.trellis, goal, options.k, keep, threads),
    stride = search.stride(space, goal, threads),
    progress = options.progress,
  }, Searcher)
end

return search
