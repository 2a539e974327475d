-- Checks an environment, and describes it to the core.
local check = require "kbp.check"
local core = require "kbp.core"
local rules = require "kbp.cvar.rules"

local game = {}

local limits = rules.limits

---@class kbp.Env
---@field actions integer|{ low: number|number[], high: number|number[] }
---@field reset fun(rng: kbp.Rng): number[]
---@field step fun(state: number[], action: any, rng: kbp.Rng): ...
---@field built_in? table what the core reads, of one that is written in C

---What a policy must know of an environment.
---@class kbp.Spaces
---@field inputs integer the numbers in a state
---@field outputs integer the discrete actions, or the controls
---@field form "discrete"|"control"|"controls"
---@field low? number[]
---@field high? number[]

---@class kbp.Game
---@field env table what the core reads
---@field spaces kbp.Spaces
---@field state number[] a state that can occur

local ACTIONS = check.either(
  check.integer { min = 1, max = limits.outputs },
  check.rule("a table of low and high", check.table.accept)
)

local RANGE = {
  low = { rules.numbers, required = true },
  high = { rules.numbers, required = true },
}

---@param where string
---@param actions any
---@param inputs integer
---@return kbp.Spaces
function game.spaces(where, actions, inputs)
  actions = check.value(where, "env.actions", actions, ACTIONS)
  if type(actions) == "number" then
    return { inputs = inputs, outputs = actions, form = "discrete" }
  end
  local range = check.options(where .. ": env.actions", actions, RANGE)
  local low, high = range.low, range.high
  if #low ~= #high or #low > limits.outputs then
    local template = "low and high must have one length, of at most %d"
    check.fail(where, template, limits.outputs)
  end
  for i = 1, #low do
    if high[i] - low[i] < 1e-100 then
      check.fail(where, "the high of control %d must be above its low", i)
    end
  end
  return {
    inputs = inputs,
    outputs = #low,
    form = type(actions.low) == "number" and "control" or "controls",
    low = low,
    high = high,
  }
end

---Calls a user's function for the array that shows how long its arrays are.
---Failures read as the core's do.
---@param place string
---@param name string the function's
---@param what string its result's
---@param ... any the function and its arguments
---@return number[]
function game.first_array(place, name, what, ...)
  local ok, result = pcall(...)
  if not ok and type(result) == "string" then
    check.fail(place, "%s raised: %s", name, result)
  elseif not ok then
    error(result, 0)
  elseif type(result) ~= "table" then
    local template = "%s must be an array of numbers, got %s"
    check.fail(place, template, what, check.show(result))
  elseif rawlen(result) > limits.inputs then
    local template = "%s has %d numbers, past the limit of %d"
    check.fail(place, template, what, rawlen(result), limits.inputs)
  end
  return result --[[@as table]]
end

---A built-in environment whose functions were replaced is a Lua one.
---@param env table
---@return table?
local function unchanged_built_in(env)
  local built_in = env.built_in
  return type(built_in) == "table"
      and built_in.reset == env.reset
      and built_in.step == env.step
      and built_in
    or nil
end

---Starts the first episode, which tells the size of a state.
---@param where string
---@param env kbp.Env
---@param seed integer
---@param max_steps? integer
---@return kbp.Game
function game.open(where, env, seed, max_steps)
  local reset = check.value(where, "env.reset", env.reset, check.func)
  local step = check.value(where, "env.step", env.step, check.func)
  local rng, place = core.rng(seed, 1), where .. ": episode 1"
  local state = game.first_array(place, "reset", "the state", reset, rng)
  return {
    env = unchanged_built_in(env) or {
      kind = "lua",
      reset = reset,
      step = step,
      rng = rng,
      state = state,
      max_steps = max_steps,
    },
    spaces = game.spaces(where, env.actions, rawlen(state)),
    state = state,
  }
end

return game
