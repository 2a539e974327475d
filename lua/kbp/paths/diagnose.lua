-- How large should k be? The data of Chapados and Bengio's Figures 2 and 3,
-- and the rule of their section 4.2.
local check = require "kbp.check"
local core = require "kbp.core"
local optimize = require "kbp.paths.optimize"
local search = require "kbp.paths.search"
local utility = require "kbp.measure.utility"

local diagnose = {}

---@class kbp.DiagnoseOptions
---@field k? number 1e6 by default
---@field utility? kbp.UtilityLike|kbp.UtilityLike[] one brings "mean" with it
---@field progress? fun(done: integer, total: integer)

---A kernel density over equal cells. Row i is centred on totals[i], and column
---j on utilities[j]; both rise. A value is the cell's share of the paths.
---@class kbp.Density
---@field totals number[]
---@field utilities number[]
---@field values kbp.Matrix

---One target utility over the k best. Statistics leave out infinite scores.
---@class kbp.StudyTarget
---@field name string the measure's, or "utility 2" for a function
---@field best number[] the best among the first ranks[i] paths
---@field mean number
---@field deviation number
---@field correlation number with the source utility; 0 if either is constant
---@field slope number of the regression line on the source utility
---@field intercept number
---@field t number the slope's t statistic
---@field infinite integer how many paths scored an infinity
---@field undefined integer how many scored NaN
---@field density? kbp.Density nil if no score is finite
---@field optimum? number the best of all paths, where `optimize` proves it
---@field shortfall? number the optimum less the best of the k best

---@class kbp.Study
---@field count integer k, or the number of paths if that is less
---@field ranks integer[] rising to `count`; at most 512 of them
---@field totals number[] the source utility at each of those ranks
---@field targets kbp.StudyTarget[]
---@field correlations number[][] of the source utility and then each target
---@field private raw kbp.core.Study
local Study = {}
Study.__index = Study

local OPTIONS = {
  k = search.k,
  utility = {
    check.either(utility.rule, check.array(utility.rule)),
    default = "sharpe",
  },
  progress = { check.func },
}

local GRID = 64 -- cells along each side of a density
local NARROWEST = 0.01 -- a bandwidth that keeps each bin to itself

---@param m kbp.core.Moments
---@return number
local function correlation(m)
  local scale = math.sqrt(m.xx) * math.sqrt(m.yy)
  return scale > 0 and math.max(-1, math.min(m.xy / scale, 1)) or 0
end

---Scott's rule for two variables.
---@param squares number
---@param count number
---@return number
local function bandwidth(squares, count)
  return math.sqrt(squares / math.max(count - 1, 1))
    * math.max(count, 1) ^ (-1 / 6)
end

---The width of the histogram's levels, and the bandwidth in levels.
---@param target kbp.core.Target
---@return number width
---@return number bandwidth
local function levels_of(target)
  local m = target.against[0]
  local width = (target.most - target.least) / target.counts.cols
  local spread = width > 0 and bandwidth(m.yy, m.count) / width or 0
  return width, math.max(spread, NARROWEST)
end

---The bandwidth along the source utility, in bands.
---@param raw kbp.core.Study
---@param target kbp.core.Target
---@return number
local function bands_of(raw, target)
  local m = target.against[0]
  return math.max(bandwidth(m.xx, m.count) / raw.band_width, NARROWEST)
end

---@param raw kbp.core.Study
---@param target kbp.core.Target
---@return kbp.Density
local function density_of(raw, target)
  local counts = target.counts
  local width, spread = levels_of(target)
  local across = bands_of(raw, target)
  local richest_first = core.density(counts, across, spread, GRID, GRID)
  local totals, utilities, rows = {}, {}, {}
  for i = 1, GRID do
    local centre = (i - 0.5) / GRID
    totals[i] = raw.first_total - (1 - centre) * counts.rows * raw.band_width
    utilities[i] = target.least + centre * counts.cols * width
    rows[i] = richest_first:row(GRID + 1 - i)
  end
  return { totals = totals, utilities = utilities, values = core.matrix(rows) }
end

---@param raw kbp.core.Study
---@param target kbp.core.Target
---@param count integer
---@return kbp.StudyTarget
local function describe(raw, target, count)
  local m, best, top = target.against[0], {}, -math.huge
  for band, routes in ipairs(raw.routes) do
    top = math.max(top, target.best[band])
    best[#best + 1] = routes > 0 and top or nil
  end
  local r, slope = correlation(m), m.xx > 0 and m.xy / m.xx or 0
  return {
    name = "",
    best = best,
    mean = m.y,
    deviation = math.sqrt(m.yy / math.max(m.count - 1, 1)),
    correlation = r,
    slope = slope,
    intercept = m.y - slope * m.x,
    t = m.count > 2 and r * math.sqrt((m.count - 2) / (1 - r * r)) or 0,
    infinite = math.floor(count - m.count - target.undefined),
    undefined = math.floor(target.undefined),
    density = m.count > 0 and density_of(raw, target) or nil,
  }
end

---@param raw kbp.core.Study
---@return number[][]
local function correlations_of(raw)
  local rows = { { 1 } }
  for v, target in ipairs(raw) do
    rows[v + 1] = { [v + 1] = 1 }
    for earlier = 0, v - 1 do
      local r = correlation(target.against[earlier])
      rows[v + 1][earlier + 1], rows[earlier + 1][v + 1] = r, r
    end
  end
  return rows
end

---For each band, the density's chance that a path there reaches `goal`.
---@param raw kbp.core.Study
---@param target kbp.core.Target
---@param goal number
---@return number[]
local function chances_of(raw, target, goal)
  local width, spread = levels_of(target)
  local above, tallies = {}, {}
  for level = 1, target.counts.cols do
    local margin = target.least + (level - 0.5) * width - goal
    above[level] = width > 0 and core.normal_cdf(margin / (width * spread))
      or (margin >= 0 and 1 or 0)
  end
  for band, routes in ipairs(raw.routes) do
    local hits = target.unbounded[band]
    for level, paths in ipairs(routes > 0 and target.counts:row(band) or {}) do
      hits = hits + paths * above[level]
    end
    tallies[band] = { hits, routes }
  end
  local across = bands_of(raw, target)
  local smooth = core.density(tallies, across, NARROWEST, #tallies, 2)
  local chances = {}
  for band, row in ipairs(smooth:totable()) do
    chances[band] = row[1] > 0 and math.min(row[1] / row[2], 1) or 0
  end
  return chances
end

local CONFIDENCE = check.number { above = 0, max = 1 - 1e-12 }
local SELF = check.rule("a study (call it with a colon)", function(value)
  return getmetatable(value) == Study
end)

---The k at which some path reaches `goal` with that confidence, if each does so
---independently, with the chance that the density gives its source utility.
---Past `count`, the last tenth of the paths studied sets that chance.
---@param goal number
---@param confidence? number 0.95 by default
---@param which? integer of the targets; the first by default
---@return number k math.huge if the density gives the goal no chance
function Study:k_for(goal, confidence, which)
  local raw = check.value("k_for", "self", self, SELF).raw
  check.value("k_for", "the goal", goal, check.number())
  confidence =
    check.value("k_for", "confidence", confidence or 0.95, CONFIDENCE)
  local places = check.integer { min = 1, max = #raw }
  local target = raw[check.value("k_for", "the target", which or 1, places)]
  local chances = chances_of(raw, target, goal)
  local needed, k = -math.log(1 - confidence), 0
  local late_hazard, late_paths = 0, 0
  for band, routes in ipairs(raw.routes) do
    local hazard = routes > 0 and 0 - math.log(1 - chances[band]) or 0
    if hazard * routes >= needed then
      return math.floor(k) + math.max(math.ceil(needed / hazard), 1)
    end
    needed, k = needed - hazard * routes, k + routes
    if k > 0.9 * self.count then
      late_hazard, late_paths =
        late_hazard + hazard * routes, late_paths + routes
    end
  end
  return math.ceil(k + needed / late_hazard * late_paths)
end

---@param space kbp.Space
---@param asked kbp.UtilityLike|kbp.UtilityLike[]
---@return kbp.Utility[]
local function goals_of(space, asked)
  local goals = {}
  for i, what in ipairs(type(asked) == "table" and asked or { asked }) do
    goals[i] = space:utility(what)
  end
  if type(asked) ~= "table" and goals[1].name ~= "mean" then
    goals[2] = utility.new "mean"
  end
  return goals
end

---@param space kbp.Space
---@param given? kbp.DiagnoseOptions
---@return kbp.Study
function diagnose.run(space, given)
  local options = check.options("diagnose", given, OPTIONS)
  local goals = goals_of(space, options.utility)
  local raw =
    core.study(space.trellis, options.k, options.progress, table.unpack(goals))
  local study = { raw = raw, count = 0, ranks = {}, totals = {}, targets = {} }
  for band, routes in ipairs(raw.routes) do
    if routes > 0 then
      study.count = study.count + math.floor(routes)
      table.insert(study.ranks, study.count)
      table.insert(study.totals, raw.last_total[band])
    end
  end
  for i, goal in ipairs(goals) do
    local target = describe(raw, raw[i], study.count)
    local top, reached =
      optimize.exactly(space, goal), target.best[#target.best]
    target.name = goal.name or ("utility " .. i)
    target.optimum = top and top.utility
    target.shortfall = top
      and (top.utility > reached and top.utility - reached or 0)
    study.targets[i] = target
  end
  study.correlations = correlations_of(raw)
  if options.progress then
    options.progress(2 * study.count, 2 * study.count) -- each is scored twice
  end
  return setmetatable(study, Study)
end

return diagnose
