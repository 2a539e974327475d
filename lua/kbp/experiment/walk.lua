-- The walk-forward: one strategy learns and decides, row by row, from what was
-- known at that row.
--
-- The walk starts well before the first decision. That rehearsal trades
-- nothing, but leaves a record of aims out of sample, from which the blend,
-- the speed and the scale are chosen.
local calendar = require "kbp.data.calendar"
local controller = require "kbp.controller"
local core = require "kbp.core"
local member = require "kbp.controller.member"
local tune = require "kbp.experiment.tune"

local walk = {}

local WHERE = "kbp.experiment"

-- Each refit has this many times the rows of the last, so that all of them
-- together cost a fixed multiple of the final one.
local GROWTH = 1.25

-- The rehearsal starts this many refits before the first decision: at about an
-- eighth of the training rows.
local REHEARSALS = 9

---What the strategies of a run share.
---@class kbp.Course
---@field settings kbp.Settings
---@field market kbp.Market
---@field features kbp.Features
---@field inputs number[][] by row, after the warm-up

---A tuning as a result shows it.
---@class kbp.Choice
---@field date string from which it held
---@field speed number
---@field scale number
---@field weights table<string, number> by the member's name

---@class kbp.Walk
---@field course kbp.Course
---@field recipe kbp.Recipe
---@field controller kbp.Controller
---@field learned integer the labels that the models have had
---@field aims number[][] each member's, at scale 1, from row `start`
---@field start? integer
---@field decisions number[][] from the first decision to the last row
---@field choices kbp.Choice[]
local Walk = {}
Walk.__index = Walk

---@param settings kbp.Settings
---@return integer row
function walk.first_decision(settings)
  return settings.warmup + settings.train + 1
end

---@param settings kbp.Settings
---@return table<integer, true> rows
local function refit_rows(settings)
  local rows, length = {}, settings.train
  for _ = 1, REHEARSALS do
    length = math.floor(length / GROWTH)
    rows[settings.warmup + length + 1] = true
  end
  length = settings.train
  while length < settings.prices.values.rows do
    rows[settings.warmup + length + 1] = true
    length = math.floor(length * GROWTH)
  end
  return rows
end

---@param course kbp.Course
---@param recipe kbp.Recipe
---@return kbp.Member[]
local function new_members(course, recipe)
  local owners = course.features:owners(recipe.trading.holdings)
  local members, assets = {}, #course.features.names
  -- With one asset the structures are all the same.
  local structures = assets > 1 and recipe.structures or { "joint" }
  for _, learner in ipairs(recipe.learners) do
    for _, structure in ipairs(structures) do
      members[#members + 1] = member.new(learner, structure, owners, assets)
    end
  end
  return members
end

---@param course kbp.Course
---@param recipe kbp.Recipe
---@return kbp.Controller
local function new_controller(course, recipe)
  local settings, members = course.settings, new_members(course, recipe)
  local dates = settings.prices.dates
  return controller.new {
    names = course.features.names,
    history = math.max(settings.warmup, course.features.span or 0) + 1,
    frequency = calendar.frequency(dates),
    date = dates[#dates],
    lag = settings.lag,
    features = course.features,
    members = members,
    trading = recipe.trading,
    tuning = tune.initial(settings, #members, recipe.speed),
  }
end

---@param method "fit"|"append"
---@param from integer the first label
---@param to integer the last
function Walk:teach(method, from, to)
  local inputs, targets = {}, {}
  for i = from, to do
    local label = self.recipe.labels[i]
    local seen = self.course.inputs[label.row]
    inputs[#inputs + 1] = self.controller:model_inputs(seen, label.holdings)
    targets[#targets + 1] = label.target
  end
  local x, y = core.matrix(inputs), core.matrix(targets)
  for _, one in ipairs(self.controller.members) do
    one[method](one, x, y)
  end
  self.learned = to
end

---Gives the models the labels that have become known by `row`. They start to
---learn at the first refit that has any.
---@param row integer
---@param refit? boolean
function Walk:learn(row, refit)
  local labels, known = self.recipe.labels, self.learned
  while labels[known + 1] and labels[known + 1].known <= row do
    known = known + 1
  end
  if refit and known > 0 then
    self:teach("fit", 1, known)
    self.start = self.start or row
  elseif self.start and known > self.learned then
    self:teach("append", self.learned + 1, known)
  end
end

---Retunes the controller on the periods that have ended by `row`.
---@param row integer
function Walk:retune(row)
  local settings = self.course.settings
  local first = self.start + settings.lag
  local tuning = tune.choose({
    settings = settings,
    market = self.course.market,
    members = self.controller.members,
    aims = core.matrix(self.aims),
    first = first,
    periods = row - first,
  }, self.recipe.speed)
  local weights = {}
  for m, one in ipairs(self.controller.members) do
    weights[one.name] = tuning.weights[m]
  end
  self.controller.tuning = tuning
  self.choices[#self.choices + 1] = {
    date = settings.prices.dates[row],
    speed = tuning.speed,
    scale = tuning.scale,
    weights = weights,
  }
end

---Takes the decision step at `row`, and records each member's aim.
---@param row integer
---@param holdings number[]
---@return number[] position
function Walk:decide(row, holdings)
  local course, deciding = self.course, self.controller
  local recent = course.features:recent(WHERE, course.market.prices, row)
  local position, _, opinions =
    deciding:step(WHERE, course.inputs[row], recent, holdings)
  local lot = deciding:lot(recent, 1)
  for m, opinion in ipairs(opinions) do
    local aims = self.aims[m] or {}
    for _, lots in ipairs(opinion) do
      aims[#aims + 1] = lot * lots
    end
    self.aims[m] = aims
  end
  return position
end

---@param course kbp.Course
---@param recipe kbp.Recipe
---@param progress fun(done: integer, total: integer)
---@return kbp.Walk
function walk.run(course, recipe, progress)
  local self = setmetatable({
    course = course,
    recipe = recipe,
    controller = new_controller(course, recipe),
    learned = 0,
    aims = {},
    decisions = {},
    choices = {},
  }, Walk)
  local settings = course.settings
  local first, last = walk.first_decision(settings), settings.prices.values.rows
  local refits, rehearsed = refit_rows(settings), self.controller:flat()
  for row = settings.warmup + 1, last do
    self:learn(row, refits[row])
    if row >= first then
      if refits[row] then
        self:retune(row)
      end
      local holdings = self.decisions[row - first] or self.controller:flat()
      self.decisions[row - first + 1] = self:decide(row, holdings)
    elseif self.start then
      rehearsed = self:decide(row, rehearsed)
    end
    progress(row, last)
  end
  self.controller:prune()
  return self
end

return walk
