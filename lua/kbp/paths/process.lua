-- kbp.process: any deterministic sequential problem, unrolled into a trellis.
local check = require "kbp.check"
local core = require "kbp.core"
local problem = require "kbp.paths.problem"
local space = require "kbp.paths.space"

local process = {}

---@alias kbp.State number|string

---@class kbp.ProcessOptions
---@field horizon integer
---@field start kbp.State
---@field actions fun(t: integer, state: kbp.State): any[]
---@field step fun(t: integer, state: kbp.State, action: any): kbp.State, number
---@field final? fun(state: kbp.State): boolean
---@field beam? integer how many of each step's richest states to keep
---@field source? function|{ variance: number }

---One step's transitions, in parallel arrays, and the states that they reach.
---@class kbp.Stage
---@field from integer[] places among the earlier states, from 0
---@field to integer[] places among `states`, from 0
---@field rewards number[]
---@field actions any[]
---@field states kbp.State[]
---@field wealth number[] the most reward that each state is reached with

local WHERE = "kbp.process"
local MAX_HORIZON, MAX_STATES, MAX_TRANSITIONS = 1000000, 250000, 10000000

local STATE = check.either(check.number(), check.string)

local OPTIONS = {
  horizon = { check.integer { min = 1, max = MAX_HORIZON }, required = true },
  start = { STATE, required = true },
  actions = { check.func, required = true },
  step = { check.func, required = true },
  final = { check.func },
  beam = { check.integer { min = 1, max = MAX_STATES } },
  source = { space.source },
}

---@param t integer
---@param state kbp.State
---@param complaint string
---@param value any
local function refuse(t, state, complaint, value)
  local place = "at step %d in state %s, %s, but returned %s"
  check.fail(WHERE, place, t, check.show(state), complaint, check.show(value))
end

---@param t integer
---@param what string
---@param limit integer
local function overflow(t, what, limit)
  local message = "too many states: step %d passes the limit of %d %s; round "
    .. "the states so that paths meet, or set beam"
  check.fail(WHERE, message, t, limit, what)
end

---Every transition out of the last stage's states.
---@param options kbp.ProcessOptions
---@param t integer
---@param last { states: kbp.State[], wealth: number[] }
---@param room integer for transitions
---@return kbp.Stage
local function expand(options, t, last, room)
  local from, to, rewards, actions, count = {}, {}, {}, {}, 0
  local states, wealth, places = {}, {}, {}
  local step, most = options.step, options.beam and room or MAX_STATES
  for i, state in ipairs(last.states) do
    local choices = options.actions(t, state)
    if type(choices) ~= "table" then
      refuse(t, state, "actions must return an array", choices)
    elseif count + #choices > room then
      overflow(t, "transitions in all", MAX_TRANSITIONS)
    end
    for j = 1, #choices do
      local reached, reward = step(t, state, choices[j])
      if type(reward) ~= "number" or reward - reward ~= 0 then
        refuse(t, state, "step must return a finite reward second", reward)
      end
      local place, earned = places[reached], last.wealth[i] + reward
      if not place then
        if not STATE.accept(reached) then
          refuse(t, state, "step must return a number or string first", reached)
        elseif #states == most then
          overflow(t, "states a step", most)
        end
        place = #states + 1
        places[reached], states[place], wealth[place] = place, reached, earned
      elseif earned > wealth[place] then
        wealth[place] = earned
      end
      count = count + 1
      from[count], to[count] = i - 1, place - 1
      rewards[count], actions[count] = reward, choices[j]
    end
  end
  return {
    from = from,
    to = to,
    rewards = rewards,
    actions = actions,
    states = states,
    wealth = wealth,
  }
end

---The part of a stage that reaches the chosen states.
---@param stage kbp.Stage
---@param chosen integer[] places among its states, from 1
---@return kbp.Stage
local function restrict(stage, chosen)
  local part, places = {}, {}
  for field in pairs(stage) do
    part[field] = {}
  end
  for i, place in ipairs(chosen) do
    places[place - 1] = i - 1
    part.states[i], part.wealth[i] = stage.states[place], stage.wealth[place]
  end
  for arc, to in ipairs(stage.to) do
    if places[to] then
      local at = #part.to + 1
      part.from[at], part.to[at] = stage.from[arc], places[to]
      part.rewards[at], part.actions[at] =
        stage.rewards[arc], stage.actions[arc]
    end
  end
  return part
end

---@param stage kbp.Stage
---@param final fun(state: kbp.State): boolean
---@return kbp.Stage
local function keep_final(stage, final)
  local chosen = {}
  for place, state in ipairs(stage.states) do
    local verdict = final(state)
    if verdict and verdict ~= true then
      local shown = check.show(verdict)
      check.fail(
        WHERE,
        "final must return true or false, but returned %s",
        shown
      )
    end
    chosen[#chosen + 1] = verdict and place or nil
  end
  return restrict(stage, chosen)
end

---@param stage kbp.Stage
---@param beam integer
---@return kbp.Stage
local function keep_richest(stage, beam)
  local order, wealth = {}, stage.wealth
  for place = 1, #wealth do
    order[place] = place
  end
  table.sort(order, function(a, b)
    return wealth[a] > wealth[b] or wealth[a] == wealth[b] and a < b
  end)
  return restrict(stage, table.move(order, 1, beam, 1, {}))
end

---What is kept of a stage: its transitions as a matrix, and their meanings.
---@alias kbp.Layer { arcs: kbp.Matrix, states: kbp.State[], actions: any[] }

---@param options kbp.ProcessOptions
---@return kbp.Layer[]
local function unroll(options)
  local layers, room = {}, MAX_TRANSITIONS
  local stage = { states = { options.start }, wealth = { 0.0 } }
  for t = 1, options.horizon do
    stage = expand(options, t, stage, room)
    if t == options.horizon and options.final and #stage.states > 0 then
      stage = keep_final(stage, options.final)
      if #stage.states == 0 then
        local hint = options.beam and "; try a wider beam" or ""
        check.fail(WHERE, "no path ends in a state that final accepts%s", hint)
      end
    elseif #stage.states == 0 then
      check.fail(WHERE, "no path is left at step %d: no state has an action", t)
    end
    if options.beam and #stage.states > options.beam then
      stage = keep_richest(stage, options.beam)
    end
    room = room - #stage.to
    local arcs = core.matrix { stage.from, stage.to, stage.rewards }
    layers[t] = { arcs = arcs, states = stage.states, actions = stage.actions }
  end
  return layers
end

---@param start kbp.State
---@param layers kbp.Layer[]
---@param choices integer[][] each step's transition, from 0
---@return table
local function decode(start, layers, choices)
  local states, actions, returns = { start }, {}, {}
  for t, layer in ipairs(layers) do
    local arc = choices[t][1] + 1
    states[t + 1] = layer.states[layer.arcs:get(2, arc) + 1]
    actions[t], returns[t] = layer.actions[arc], layer.arcs:get(3, arc)
  end
  return { states = states, actions = actions, returns = returns }
end

---@param given kbp.ProcessOptions
---@return kbp.Problem
function process.new(given)
  local options = check.options(WHERE, given, OPTIONS)
  local layers, stages = unroll(options), {}
  for t, layer in ipairs(layers) do
    stages[t] = layer.arcs
  end
  local trellis =
    space.finish(WHERE, {}, options.source, core.process_trellis(stages))
  local paths = space.new {
    trellis = trellis,
    steps = options.horizon,
    compound = false,
    joint = function()
      return trellis
    end,
    decode = function(choices)
      return decode(options.start, layers, choices)
    end,
  }
  return problem.new(paths, 1)
end

return process
