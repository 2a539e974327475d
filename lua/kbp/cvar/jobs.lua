-- The three jobs that the core runs: training, measuring a gradient, and
-- evaluating. Each takes options that were checked against its schema.
local check = require "kbp.check"
local core = require "kbp.core"
local estimator = require "kbp.cvar.estimator"
local game = require "kbp.cvar.game"
local policy = require "kbp.cvar.policy"
local rules = require "kbp.cvar.rules"

local jobs = {}

local limits, merge = rules.limits, check.merge

local PLAY = {
  env = rules.env,
  policy = { check.table },
  seed = { check.integer(), default = 1 },
  threads = { check.threads },
  max_steps = { check.integer { min = 1, max = limits.steps }, default = 1e4 },
  progress = { check.func },
}

local LEARN = merge(PLAY, estimator.OPTIONS, {
  estimator = { estimator.name, default = "dr" },
  batch = { check.integer { min = 1, max = limits.batch } },
})

local EPISODES = check.integer { min = 2, max = limits.episodes }

jobs.TRAIN = merge(LEARN, {
  episodes = { EPISODES },
  rate = { check.number { min = 0, max = 100 } },
  records = { check.integer { min = 1, max = 10000 }, default = 100 },
})

jobs.GRADIENT = merge(LEARN, {
  episodes = { EPISODES, default = 100000 },
  warmup = { EPISODES, default = 16000 },
})

jobs.EVALUATE = merge(PLAY, {
  policy = { check.either(check.table, check.func) },
  q = rules.q,
  episodes = {
    check.integer { min = 1, max = limits.sample },
    default = 100000,
  },
})

---What every job tells the core.
---@param where string
---@param options table
---@param seed integer
---@return table
local function new_job(where, options, seed)
  local opened = game.open(where, options.env, seed, options.max_steps)
  return {
    where = where,
    env = opened.env,
    policy = type(options.policy) == "function"
        and merge(opened.spaces, { rule = options.policy })
      or policy.resolve(where, opened, options.policy),
    seed = seed,
    threads = options.threads or core.cores(),
    progress = options.progress,
    episodes = options.episodes,
  }
end

local USUAL_BATCHES = 1250

---A batch is sized to hold an episode or two from the tail.
---@param q number
---@return integer
local function usual_batch(q)
  return math.floor(math.min(math.max(16, 1.6 / q + 0.5), 1024))
end

---The pilot, which sets eta and the critic's ranges, is four usual batches.
---@param where string
---@param options table
---@param learning integer the episodes that the estimator will learn from
---@return table
local function new_learning_job(where, options, learning)
  local job = new_job(where, options, options.seed)
  local usual = usual_batch(options.q)
  job.estimator = estimator.describe(where, options.estimator, options)
  job.batch = options.batch or usual
  job.pilot = math.min(4 * usual, (learning + 3) // 4)
  return job
end

local FLAT = "the tail gives no gradient: the worst cost alone has "
  .. "probability q or more, so the CVaR equals it; unless that cost is "
  .. "the least to be had, try a larger q"

local OFF_CENTRE = "the costs are not centred on their expected costs, "
  .. "which biases the gradient; correct these, or leave them out"

-- Chance alone takes the surprises this many standard errors from zero about
-- twice in a billion runs.
local SUSPECT = 6

---@param options table
---@param outcome table the core's
---@return string[]
local function list_warnings(options, outcome)
  local warnings = { outcome.flat and FLAT or nil }
  local sum, squares = table.unpack(outcome.surprises)
  local hedged = options.estimator == "dr" or options.estimator == "mean"
  local beyond_rounding = math.abs(sum) > 1e-9 * math.abs(outcome.eta)
  if hedged and beyond_rounding and sum ^ 2 > SUSPECT ^ 2 * squares then
    warnings[#warnings + 1] = OFF_CENTRE
  end
  return warnings
end

---@class kbp.TrainingRecord
---@field episodes integer so far
---@field steps integer so far
---@field mean number of the episodes since the last record, as are the next two
---@field var number
---@field cvar number
---@field theta number[] the average of the path so far

---@param history kbp.Matrix
---@return kbp.TrainingRecord[]
local function list_records(history)
  local records = {}
  for i = 1, history.rows do
    local row = history:row(i)
    if row[1] > 0 then
      records[i] = {
        episodes = math.tointeger(row[1]),
        steps = math.tointeger(row[2]),
        mean = row[3],
        var = row[4],
        cvar = row[5],
        theta = table.move(row, 6, #row, 1, {}),
      }
    end
  end
  return records
end

---@class kbp.TrainingRun
---@field policy kbp.Policy
---@field history kbp.TrainingRecord[]
---@field eta number the last estimate of the value at risk
---@field warnings string[]
---@field settings table the estimator, q, episodes, batch, rate and seed

---@param where string
---@param options table
---@return kbp.TrainingRun
function jobs.train(where, options)
  local batch = math.max(options.batch or 1, usual_batch(options.q))
  options.episodes = options.episodes or USUAL_BATCHES * batch
  local job = new_learning_job(where, options, options.episodes)
  job.lower, job.upper, job.rate = policy.training(job.policy)
  job.rate, job.records = options.rate or job.rate, options.records
  job.soft_start = not job.policy.family and not (options.policy or {}).theta
  local outcome = core.cvar_train(job)
  job.policy.theta = outcome.theta
  return {
    policy = job.policy,
    history = list_records(outcome.history),
    eta = outcome.eta,
    warnings = list_warnings(options, outcome),
    settings = {
      estimator = options.estimator,
      q = options.q,
      episodes = options.episodes,
      batch = job.batch,
      rate = job.rate,
      seed = options.seed,
    },
  }
end

---@class kbp.GradientStudy
---@field mean number[] of the gradient of q times the CVaR
---@field error number[] the standard error of each
---@field variance number the trace of its covariance, for one episode
---@field eta number
---@field warnings string[]

---@param where string
---@param options table
---@return kbp.GradientStudy
function jobs.gradient(where, options)
  local job = new_learning_job(where, options, options.warmup)
  local measured = math.max(options.episodes // job.batch, 2) * job.batch
  job.warmup, job.episodes = options.warmup, options.warmup + measured
  local outcome = core.cvar_probe(job)
  local errors, trace = {}, 0
  for i, variance in ipairs(outcome.variances) do
    errors[i], trace = math.sqrt(variance / measured), trace + variance
  end
  return {
    mean = outcome.mean,
    error = errors,
    variance = trace,
    eta = outcome.eta,
    warnings = list_warnings(options, outcome),
  }
end

local MOST_BLOCKS = 50

---How many runs of episodes are as good as independent. Episodes on real
---prices overlap, so there a run spans at least four episodes' rows.
---@param job table
---@return integer
local function count_blocks(job)
  local env, blocks = job.env, math.min(job.episodes, MOST_BLOCKS)
  if env.kind == "pairs" then
    return math.max(math.min(blocks, env.starts // (4 * env.steps)), 1)
  end
  return blocks
end

---The 97.5% point of Student's t, by the Cornish-Fisher series from 3 on.
---@param freedom integer
---@return number
local function student(freedom)
  local x = 1 / freedom
  local series = 1.96 + x * (2.372 + x * (2.823 + x * (2.556 + x * 1.59)))
  return ({ 12.706, 4.303 })[freedom] or series
end

---@class kbp.Evaluation
---@field mean number
---@field var number
---@field cvar number
---@field mean_error number a standard error, as is the next
---@field cvar_error number
---@field mean_interval number[] the ends of a 95% interval, as is the next
---@field cvar_interval number[]
---@field costs kbp.Matrix one row per episode
---@field q number

---A sample that missed the worst episodes understates both the CVaR and its
---error. So that interval reaches further up, the more as the excess over the
---value at risk is uncertain.
---@param result kbp.Evaluation
---@param t number standard errors
local function add_intervals(result, t)
  local reach = t * result.mean_error
  result.mean_interval = { result.mean - reach, result.mean + reach }
  reach = t * result.cvar_error
  local excess = result.cvar - result.var
  local stretch = excess > 0 and 1 + reach / excess or 1
  result.cvar_interval = { result.cvar - reach, result.cvar + stretch * reach }
end

---@param where string
---@param options table
---@return kbp.Evaluation
function jobs.evaluate(where, options)
  -- With its bits flipped, a seed never replays the episodes that it trained.
  local job = new_job(where, options, ~options.seed)
  job.q, job.blocks = options.q, count_blocks(job)
  local result = core.cvar_evaluate(job)
  add_intervals(result, student(job.blocks - 1))
  result.q = options.q
  return result
end

return jobs
