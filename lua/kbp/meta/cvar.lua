---@meta
-- The C side of CVaR policy gradients.

---Seeded random numbers.
---@class kbp.Rng
local Rng = {}

---From 0 to 1, or from `low` to `high`; never the upper end.
---@param low? number
---@param high? number
---@return number
function Rng:uniform(low, high) end

---Standard, or with both a mean and a deviation.
---@param mean? number
---@param deviation? number
---@return number
function Rng:normal(mean, deviation) end

---@param count integer
---@return integer # from 1 to `count`
function Rng:integer(count) end

---A step of an episode, as a loop of the user's own records it.
---@class kbp.Step
---@field cost number
---@field state? number[] before the step
---@field expected_cost? number
---@field score? number[] the gradient of the log probability of the action
---@field action? any with `scores`, a whole number from 1
---@field scores? number[][] the score of each action
---@field probabilities? number[] of each action, with `scores`

---@class kbp.Estimator
---@field name string
---@field eta? number the estimate of the value at risk
---@field flat boolean whether the tail gives no gradient
local Estimator = {}

---@param episodes kbp.Step[][]
---@return number[] gradient of q times the CVaR, the mean over the episodes
function Estimator:gradient(episodes) end

---@param episode kbp.Step[]
---@param options? { pathwise: boolean }
---@return number[] costs for a risk-neutral policy gradient
function Estimator:reweight(episode, options) end

---Moves eta and the critic. Call it after using the episodes, never before.
---@param episodes kbp.Step[][]
function Estimator:update(episodes) end

function Estimator:close() end

---@class kbp.core
local core = {}

---@param seed integer
---@param stream integer
---@return kbp.Rng
function core.rng(seed, stream) end

---@param description table
---@return kbp.Estimator
function core.cvar_estimator(description) end

---An action; or without an rng, the probabilities or the means.
---@param where string
---@param policy kbp.Policy
---@param state number[]
---@param cost number
---@param step integer
---@param rng? kbp.Rng
---@return any
function core.cvar_decide(where, policy, state, cost, step, rng) end

---Resets a built-in environment at step 0, and otherwise takes that step.
---@param env table
---@param rng kbp.Rng
---@param step integer
---@param start? integer
---@param state? number[]
---@param action? integer
---@return kbp.EnvState state
---@return integer start the episode's first row of prices
---@return number cost
---@return boolean done
---@return number expected_cost
function core.cvar_play(env, rng, step, start, state, action) end

---@param prices kbp.Matrix
---@param lookback integer
---@return kbp.Matrix history with each row's hedge ratio, mean and precision
function core.cvar_history(prices, lookback) end

---@class kbp.LearningOutcome
---@field eta number
---@field flat boolean
---@field surprises number[] their sum, and that of their squares

---@param job table
---@return kbp.LearningOutcome|{ theta: number[], history: kbp.Matrix }
function core.cvar_train(job) end

---@param job table
---@return kbp.LearningOutcome|{ mean: number[], variances: number[] }
function core.cvar_probe(job) end

---@param job table
---@return kbp.Evaluation # without its intervals and q
function core.cvar_evaluate(job) end
