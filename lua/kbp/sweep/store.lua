-- The result of one job, and its file. The file is named by a digest of the
-- job's identity and holds that identity in full, so it can serve no other job.
local check = require "kbp.check"
local core = require "kbp.core"
local saved = require "kbp.saved"
local source = require "kbp.report.source"

local store = {}

---@class kbp.JobResult
---@field identity string
---@field stats kbp.Stats
---@field excess kbp.Matrix one row: the returns over the risk-free rate

local STATE = {
  identity = { check.string, required = true },
  stats = { check.table, required = true },
  excess = { check.any, required = true },
}

---For kbp.load.
---@param state table
---@return kbp.JobResult
function store.restore(state)
  return check.options("a sweep's job", state, STATE)
end

---@param job kbp.Job
---@param strategy kbp.Strategy
---@return kbp.JobResult
function store.result(job, strategy)
  local excess = core.matrix { strategy.excess_returns }
  return { identity = job.identity, stats = strategy.stats, excess = excess }
end

---@param folder string
---@param job kbp.Job
---@return string
local function path_of(folder, job)
  return ("%s/job-%s.kbp"):format(folder, source.digest(job.identity))
end

---A damaged file counts as none, so its job runs again.
---@param folder string
---@param job kbp.Job
---@return kbp.JobResult?
function store.read(folder, job)
  local result = saved.load(path_of(folder, job))
  return type(result) == "table" and result.identity == job.identity and result
    or nil
end

---@param folder string
---@param job kbp.Job
---@param result kbp.JobResult
---@return true? done
---@return string? message
function store.write(folder, job, result)
  return saved.write(path_of(folder, job), "job", result)
end

return store
