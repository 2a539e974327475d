-- Policies: a softmax over discrete actions or Gaussians over continuous ones,
-- linear in features of the step.
local check = require "kbp.check"
local core = require "kbp.core"
local families = require "kbp.cvar.families"
local game = require "kbp.cvar.game"
local rules = require "kbp.cvar.rules"

local policy = {}

---@class kbp.Policy: kbp.Spaces
---@field theta number[]
---@field sees_cost boolean
---@field features? fun(state: number[], cost?: number, step?: integer): table
---@field derived? integer how many numbers `features` gives
---@field family? string the built-in environment whose policy this is
---@field ties? kbp.Matrix
---@field adds_size? boolean
local Policy = {}
Policy.__index = Policy

local SELF = check.rule("a policy (call it with a colon)", function(value)
  return getmetatable(value) == Policy
end)

local SOFTMAX_RATE, GAUSSIAN_RATE = 0.2, 0.05

-- A control's deviation starts at the first share of its range, and stays
-- between the other two.
local DEVIATION, LEAST_DEVIATION, MOST_DEVIATION = 0.25, 1e-3, 1

---@type table<string, kbp.Option>
policy.OPTIONS = {
  theta = { rules.numbers },
  features = { check.func },
  sees_cost = { check.boolean, default = false },
  linear = { check.boolean, default = false },
}

---Lists a value for each parameter of a linear policy.
---@param self kbp.Policy
---@param weight number for every weight but a Gaussian's intercept
---@param deviation number as a share of the control's range
---@param centred? boolean whether that intercept is the middle of the range
---@return number[]
local function list_parameters(self, weight, deviation, centred)
  local features = self.derived or self.inputs + (self.sees_cost and 2 or 0)
  local list, size = {}, features + 1
  for i = 1, self.outputs * size do
    list[i] = weight
  end
  for i, low in ipairs(self.low or {}) do
    list[#list + 1] = math.log(deviation * (self.high[i] - low))
    if centred then
      list[(i - 1) * size + 1] = (low + self.high[i]) / 2
    end
  end
  return list
end

---@param where string
---@param spaces kbp.Spaces
---@param design table theta, sees_cost, features, derived and family
---@return kbp.Policy
local function build(where, spaces, design)
  local family = families[design.family] or {}
  local self = setmetatable({
    inputs = spaces.inputs,
    outputs = spaces.outputs,
    form = spaces.form,
    low = spaces.low,
    high = spaces.high,
    sees_cost = design.sees_cost,
    features = design.features,
    derived = design.derived,
    family = design.family,
    ties = family.ties,
    adds_size = family.adds_size,
  }, Policy)
  local start = family.theta or list_parameters(self, 0.0, DEVIATION, true)
  local theta = design.theta or start
  if #theta ~= #start then
    local template = "theta must have %d numbers for this policy, got %d"
    check.fail(where, template, #start, #theta)
  end
  self.theta = table.move(theta, 1, #theta, 1, {})
  return self
end

---A fresh policy for a game.
---@param where string
---@param opened kbp.Game
---@param options table checked against policy.OPTIONS
---@return kbp.Policy
function policy.new(where, opened, options)
  if options.features then
    local seen = options.sees_cost and { 0.0, 1 } or {}
    local state = table.move(opened.state, 1, opened.spaces.inputs, 1, {})
    options.derived = rawlen(
      game.first_array(
        where .. ": episode 1, step 1",
        "features",
        "the result of features",
        options.features,
        state,
        table.unpack(seen)
      )
    )
  elseif not options.sees_cost and not options.linear then
    options.family = families[opened.env.kind] and opened.env.kind
  end
  return build(where, opened.spaces, options)
end

---@param spaces kbp.Spaces|kbp.PolicyFamily
---@return string
local function describe(spaces)
  local actions = spaces.outputs .. " actions"
  if spaces.low then
    local ranges = {}
    for i, low in ipairs(spaces.low) do
      ranges[i] = check.show(low) .. " to " .. check.show(spaces.high[i])
    end
    local noun = spaces.form == "control" and "a control " or "controls "
    actions = noun .. "from " .. table.concat(ranges, ", ")
  end
  return ("states of length %d and %s"):format(spaces.inputs, actions)
end

---The policy that a `policy` option stands for: a policy that fits the game,
---the options of a fresh one, or nil for the game's default.
---@param where string
---@param opened kbp.Game
---@param given? table
---@return kbp.Policy
function policy.resolve(where, opened, given)
  if getmetatable(given) ~= Policy then
    local options = check.options(where .. ": policy", given, policy.OPTIONS)
    return policy.new(where, opened, options)
  end
  ---@cast given kbp.Policy
  local own, needed = describe(given), describe(opened.spaces)
  if own ~= needed then
    local template = "the policy is for %s, but the environment has %s"
    check.fail(where, template, own, needed)
  end
  check.value(where, "policy.theta", given.theta, check.array(rules.number))
  return build(where, given, given)
end

---The bounds on each parameter, and the usual learning rate.
---@param self kbp.Policy
---@return number[] lower
---@return number[] upper
---@return number rate
function policy.training(self)
  local family = families[self.family]
  if family then
    return family.lower, family.upper, family.rate
  end
  return list_parameters(self, -math.huge, LEAST_DEVIATION),
    list_parameters(self, math.huge, MOST_DEVIATION),
    self.low and GAUSSIAN_RATE or SOFTMAX_RATE
end

---@param where string
---@param self kbp.Policy
---@param state number[]
---@param cost? number
---@param step? integer
---@param rng? kbp.Rng
---@return any
local function decide(where, self, state, cost, step, rng)
  if self.sees_cost and not (cost and step) then
    check.fail(where, "this policy also needs the cost so far and the step")
  end
  return core.cvar_decide(where, self, state, cost or 0, step or 1, rng)
end

---A softmax's probability of each action.
---@param state number[]
---@param cost? number so far, for a policy that sees it
---@param step? integer from 1, likewise
---@return number[]
function Policy:probabilities(state, cost, step)
  local where = "policy:probabilities"
  check.value(where, "self", self, SELF)
  if self.form ~= "discrete" then
    check.fail(where, "the actions are continuous; call policy:distribution")
  end
  return decide(where, self, state, cost, step)
end

---A Gaussian's mean and standard deviation, before clipping: numbers, or
---arrays if the action is one.
---@param state number[]
---@param cost? number
---@param step? integer
---@return number|number[] mean
---@return number|number[] deviation
function Policy:distribution(state, cost, step)
  local where = "policy:distribution"
  check.value(where, "self", self, SELF)
  if self.form == "discrete" then
    check.fail(where, "the actions are discrete; call policy:probabilities")
  end
  local means, deviations = decide(where, self, state, cost, step), {}
  for i = 1, self.outputs do
    deviations[i] = math.exp(self.theta[#self.theta - self.outputs + i])
  end
  if self.form == "control" then
    return means[1], deviations[1]
  end
  return means, deviations
end

---Draws an action.
---@param state number[]
---@param rng kbp.Rng
---@param cost? number
---@param step? integer
---@return integer|number|number[]
function Policy:act(state, rng, cost, step)
  check.value("policy:act", "self", self, SELF)
  if rng == nil then
    check.fail("policy:act", "the second argument must be a kbp.cvar.rng")
  end
  return decide("policy:act", self, state, cost, step, rng)
end

local SAVED = {
  actions = { check.any, required = true },
  inputs = {
    check.integer { min = 0, max = rules.limits.inputs },
    required = true,
  },
  derived = { check.integer { min = 0, max = rules.limits.inputs } },
  family = { check.one_of(check.keys(families)) },
  sees_cost = { check.boolean, required = true },
  theta = { rules.numbers, required = true },
}

---@param self kbp.Policy
---@return table
local function saved_state(self)
  check.value("policy:save", "self", self, SELF)
  local actions = {
    discrete = self.outputs,
    control = self.low and { low = self.low[1], high = self.high[1] },
    controls = { low = self.low, high = self.high },
  }
  local state = { actions = actions[self.form] }
  for name in pairs(SAVED) do
    state[name] = state[name] or self[name]
  end
  return check.options("policy:save", state, SAVED)
end

---@param path string
---@return true? done
---@return string? message
function Policy:save(path)
  return require("kbp.saved").write(path, "policy", saved_state(self))
end

---@return string bytes for kbp.loads
function Policy:dump()
  return require("kbp.saved").dump("policy", saved_state(self))
end

---@param state any
---@param options table
---@return kbp.Policy
function policy.restore(state, options)
  local where = "the saved policy"
  local design = check.options(where, state, SAVED)
  local given =
    check.options("kbp.load", options, { features = { check.func } })
  if design.derived and not given.features then
    check.fail(where, "it has Lua features; pass them as { features = ... }")
  end
  design.features = design.derived and given.features
  local spaces = game.spaces(where, design.actions, design.inputs)
  local family = families[design.family]
  local linear = design.sees_cost or design.derived
  if family and (linear or describe(family) ~= describe(spaces)) then
    check.fail(where, "it is not a policy for %s", design.family)
  end
  return build(where, spaces, design)
end

return policy
