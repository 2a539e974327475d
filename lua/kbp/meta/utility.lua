---@meta
-- Utilities, and the batches that a batch utility computes with.

---@class kbp.Utility
---@field name? string a built-in's
---@field fn? function a Lua utility's
---@field options table
local Utility = {}

---The utility of some compounding returns. Higher is better.
---@param returns number[]
---@param positions? number[][] for a utility of positions
---@return number
function Utility:score(returns, positions) end

---A built-in's measure, with a risk positive.
---@param returns number[]
---@param compound boolean
---@return number
function Utility:measure(returns, compound) end

---@alias kbp.Operand kbp.Batch|number

---For each path of a block, a number per step (a series) or a single number.
---It is valid only in the call that it came from.
---@class kbp.Batch
---@field [integer] kbp.Batch one step of a series, as `at` gives it
---@field mean fun(self: kbp.Batch): kbp.Batch
---@field sum fun(self: kbp.Batch): kbp.Batch
---@field std fun(self: kbp.Batch): kbp.Batch the sample standard deviation
---@field downside fun(self: kbp.Batch, mar?: number): kbp.Batch
---@field max_drawdown fun(self: kbp.Batch): kbp.Batch
---@field ulcer fun(self: kbp.Batch): kbp.Batch
---@field final_wealth fun(self: kbp.Batch): kbp.Batch
---@field tail_mean fun(self: kbp.Batch, q: number): kbp.Batch of the lowest q
---@field cvar fun(self: kbp.Batch, q: number): kbp.Batch minus the tail's mean
---@field min fun(self: kbp.Batch, other?: kbp.Operand): kbp.Batch
---@field max fun(self: kbp.Batch, other?: kbp.Operand): kbp.Batch
---@field at fun(self: kbp.Batch, step: integer): kbp.Batch
---@field slice fun(self: kbp.Batch, first: integer, last?: integer): kbp.Batch
---@field diff fun(self: kbp.Batch): kbp.Batch each step less the one before
---@field abs fun(self: kbp.Batch): kbp.Batch
---@field sqrt fun(self: kbp.Batch): kbp.Batch
---@field log fun(self: kbp.Batch): kbp.Batch
---@field exp fun(self: kbp.Batch): kbp.Batch
---@field lt fun(self: kbp.Batch, other: kbp.Operand): kbp.Batch 1 or 0
---@field le fun(self: kbp.Batch, other: kbp.Operand): kbp.Batch 1 or 0
---@field gt fun(self: kbp.Batch, other: kbp.Operand): kbp.Batch 1 or 0
---@field ge fun(self: kbp.Batch, other: kbp.Operand): kbp.Batch 1 or 0
---@field where fun(self: kbp.Batch, a: kbp.Operand, b: kbp.Operand): kbp.Batch
---@operator add(kbp.Operand): kbp.Batch
---@operator sub(kbp.Operand): kbp.Batch
---@operator mul(kbp.Operand): kbp.Batch
---@operator div(kbp.Operand): kbp.Batch
---@operator pow(kbp.Operand): kbp.Batch
---@operator unm: kbp.Batch
---@operator len: integer

---@class kbp.core
local core = {}

---@param fields table what the utility shows as its own
---@param benchmark? number[]
---@param name string
---@param ... number the hurdle, periods, floor and q
---@return kbp.Utility
function core.built_in_utility(fields, benchmark, name, ...) end

---@param fields table
---@param fn function
---@param batch? boolean
---@param positions? boolean
---@return kbp.Utility
function core.function_utility(fields, fn, batch, positions) end

---@param value any
---@return boolean
function core.is_utility(value) end

---A built-in's measure of each resample of the returns.
---@param returns number[]
---@param utility kbp.Utility
---@param compound boolean
---@param block integer
---@param resamples integer
---@param seed integer
---@return number[]
function core.bootstrap(returns, utility, compound, block, resamples, seed) end
