-- kbp.sweep: an experiment for each combination of options in a grid.
local check = require "kbp.check"
local files = require "kbp.files"
local grid = require "kbp.sweep.grid"
local kbp = require "kbp"
local options = require "kbp.experiment.options"
local ranking = require "kbp.sweep.ranking"
local source = require "kbp.report.source"
local store = require "kbp.sweep.store"

local sweep = {}

local WHERE = "kbp.sweep"

---@class kbp.Sweep
---@field jobs kbp.Job[]
---@field axes string[] the options in the grid, the slowest to vary first
---@field grid table<string, any[]>
---@field fixed table the options that every job has
---@field folder? string
---@field revision? string
---@field digest string of the prices
---@field package results kbp.JobResult[] by job, as far as they are known
local Sweep = { __name = "kbp.sweep" }
Sweep.__index = Sweep

local SELF = check.rule("a sweep (call it with a colon)", function(value)
  return getmetatable(value) == Sweep
end)

local SCHEMA = {
  grid = {
    check.rule("a table of options and their values", function(value)
      return type(value) == "table" and next(value)
    end),
    required = true,
  },
  folder = { files.path },
  revision = { check.string },
}

-- An experiment's options pass through, to be checked job by job.
for name in pairs(options.schema) do
  SCHEMA[name] = { check.any }
end
SCHEMA.prices = options.schema.prices

local NEEDS_REVISION = "kbp cannot tell whether Lua code in the options has "
  .. 'changed since results were saved: give revision, such as "1", and '
  .. "change it whenever that code or its data does"

---@param given table an experiment's options, with grid, folder and revision
---@return kbp.Sweep
function sweep.new(given)
  local fixed = check.options(WHERE, given, SCHEMA)
  local self = setmetatable({ fixed = fixed, results = {} }, Sweep)
  for _, own in ipairs { "grid", "folder", "revision" } do
    self[own], fixed[own] = fixed[own], nil
  end
  self.axes = grid.axes(self.grid, fixed)
  self.digest = source.series_digest(fixed.prices)
  self.jobs = grid.jobs(self)
  for _, job in ipairs(self.jobs) do
    if job.has_code and self.folder and not self.revision then
      check.fail(WHERE, NEEDS_REVISION)
    end
  end
  return self
end

---@param self kbp.Sweep
---@param index integer
---@return kbp.JobResult?
local function result_of(self, index)
  self.results[index] = self.results[index]
    or self.folder and store.read(self.folder, self.jobs[index])
  return self.results[index]
end

---@param self kbp.Sweep
---@param index integer
---@param run kbp.RunOptions
---@return true? done
---@return string? message
local function run_job(self, index, run)
  local job = self.jobs[index]
  local strategies = kbp.experiment(job.settings):run(run).strategies
  local result = store.result(job, strategies[job.settings.strategies[1]])
  if self.folder then
    local written, message = store.write(self.folder, job, result)
    if not written then
      return nil, message
    end
  end
  self.results[index] = result
  return true
end

---@alias kbp.SweepRun { progress?: fun(done: integer, total: integer) }

local RUN = { progress = { check.func, default = function() end } }

---Runs the jobs of one shard in `shards` that have no result yet.
---@param shard integer from 1
---@param shards integer
---@param given? kbp.SweepRun
---@return { ran: integer, kept: integer }? counts
---@return string? message
function Sweep:run_shard(shard, shards, given)
  local where = "sweep:run_shard"
  check.value(where, "self", self, SELF)
  shards =
    check.value(where, "shards", shards, check.integer { min = 1, max = 1e9 })
  shard =
    check.value(where, "shard", shard, check.integer { min = 1, max = shards })
  local progress = check.options(where, given, RUN).progress
  if self.folder then
    local made, message = files.make_folder(self.folder)
    if not made then
      return nil, message
    end
  end
  local before, last =
    (shard - 1) * #self.jobs // shards, shard * #self.jobs // shards
  local ran, caches = 0, {}
  for index = before + 1, last do
    local function tick()
      progress(index - before - 1, last - before)
    end
    if not result_of(self, index) then
      local group = self.jobs[index].group
      caches = { [group] = caches[group] or {} }
      local done, message =
        run_job(self, index, { cache = caches[group], progress = tick })
      if not done then
        return nil, message
      end
      ran = ran + 1
    end
    progress(index - before, last - before)
  end
  return { ran = ran, kept = last - before - ran }
end

---Ranks the results of every job, and writes summary.csv to the folder.
---@return kbp.Ranking?
---@return string? message
function Sweep:merge()
  check.value("sweep:merge", "self", self, SELF)
  local missing = {}
  for index, job in ipairs(self.jobs) do
    missing[#missing + 1] = not result_of(self, index) and job or nil
  end
  if missing[1] then
    local template = "%d of %d jobs have no result for these prices and "
      .. "options; the first is %s"
    return nil,
      template:format(#missing, #self.jobs, source.value(missing[1].choices))
  end
  local ranked = ranking.of(self.axes, self.jobs, self.results)
  if not self.folder then
    return ranked
  end
  local done, message =
    files.write(self.folder .. "/summary.csv", ranking.csv(ranked))
  return done and ranked, message
end

---Runs every job that has no result yet, and ranks them all.
---@param given? kbp.SweepRun
---@return kbp.Ranking?
---@return string? message
function Sweep:run(given)
  check.value("sweep:run", "self", self, SELF)
  local counts, message = self:run_shard(1, 1, given)
  if not counts then
    return nil, message
  end
  return self:merge()
end

return sweep
