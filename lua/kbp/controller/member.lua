-- One member of a controller's blend: a kind of model, spread over the assets
-- in one of three structures.
local check = require "kbp.check"
local core = require "kbp.core"
local saved = require "kbp.saved"

local member = {}

---A fitted model and the columns that it works on. Each row of a layout makes
---one of the model's rows from a row of inputs or of targets.
---@class kbp.Unit
---@field inputs kbp.Matrix a layout
---@field targets kbp.Matrix a layout
---@field moments? kbp.Matrix the inputs' centres above their scales
---@field model? any

---@class kbp.Learner
---@field name string
---@field centred boolean whether its inputs have their mean taken off
---@field freedom number how easily it fits noise: 0 for a linear model
---@field make fun(inputs: integer, rows: integer, models: integer): any

---@class kbp.Member
---@field name string
---@field units kbp.Unit[] their outputs, in turn, are the assets in order
---@field learner? kbp.Learner until it is saved
---@field freedom? number likewise: its learner's plus its structure's
local Member = {}
Member.__index = Member

---@param owners integer[]
---@param asset? integer
---@return integer[] columns that describe the asset, or all columns
local function columns_of(owners, asset)
  local columns = {}
  for column, owner in ipairs(owners) do
    if not asset or owner == asset or owner == 0 then
      columns[#columns + 1] = column
    end
  end
  return columns
end

---@param inputs integer[][]
---@param targets integer[][]
---@return kbp.Unit
local function new_unit(inputs, targets)
  return { inputs = core.matrix(inputs), targets = core.matrix(targets) }
end

---@type table<string, fun(owners: integer[], assets: integer): kbp.Unit[]>
local STRUCTURES = {}

function STRUCTURES.joint(owners, assets)
  local all = {}
  for asset = 1, assets do
    all[asset] = asset
  end
  return { new_unit({ columns_of(owners) }, { all }) }
end

function STRUCTURES.separate(owners, assets)
  local units = {}
  for asset = 1, assets do
    units[asset] = new_unit({ columns_of(owners, asset) }, { { asset } })
  end
  return units
end

function STRUCTURES.shared(owners, assets)
  local inputs, targets = {}, {}
  for asset = 1, assets do
    inputs[asset], targets[asset] = columns_of(owners, asset), { asset }
  end
  return { new_unit(inputs, targets) }
end

-- The structures in order of the numbers that they have to learn.
local FREEDOM = { shared = 0, separate = 1, joint = 2 }

member.structures = { "shared", "separate", "joint" }

---@param learner kbp.Learner
---@param structure string
---@param owners integer[] from Features:owners
---@param assets integer
---@return kbp.Member
function member.new(learner, structure, owners, assets)
  return setmetatable({
    name = structure .. " " .. learner.name,
    units = STRUCTURES[structure](owners, assets),
    learner = learner,
    freedom = learner.freedom + FREEDOM[structure],
  }, Member)
end

---A model reports bad luck, such as a singular matrix, by nil and a message.
local function succeed(result, message)
  if not result and message then
    error(message, 0)
  end
end

---Starts afresh: new scaling and new models.
---@param inputs kbp.Matrix
---@param targets kbp.Matrix
function Member:fit(inputs, targets)
  for _, unit in ipairs(self.units) do
    local raw = core.gather(inputs, unit.inputs)
    unit.moments = core.moments(raw, self.learner.centred)
    unit.model = self.learner.make(raw.cols, raw.rows, #self.units)
    local x = core.gather(inputs, unit.inputs, unit.moments)
    succeed(unit.model:fit(x, core.gather(targets, unit.targets)))
  end
end

---Adds rows under the last fit's scaling, to the models that can take them.
---@param inputs kbp.Matrix
---@param targets kbp.Matrix
function Member:append(inputs, targets)
  for _, unit in ipairs(self.units) do
    if unit.model.append then
      local x = core.gather(inputs, unit.inputs, unit.moments)
      succeed(unit.model:append(x, core.gather(targets, unit.targets)))
    end
  end
end

---@param where string
---@param state kbp.Matrix one row of inputs
---@param assets integer
---@return number[] forecast one for each asset
function Member:forecast(where, state, assets)
  local forecast = {}
  for _, unit in ipairs(self.units) do
    local x = core.gather(state, unit.inputs, unit.moments)
    local y = unit.model:predict(x)
    local flat = type(y) == "table" and type(y[1]) == "number"
    core.extend(forecast, flat and { y } or y, "the model's prediction")
  end
  if #forecast ~= assets then
    local template = "the model predicted %d numbers, for %d assets"
    check.fail(where, template, #forecast, assets)
  end
  return forecast
end

---@return table
function Member:state()
  local units = {}
  for i, unit in ipairs(self.units) do
    if not unit.model.dump then
      check.fail("controller:save", "a model written in Lua cannot be saved")
    end
    units[i] = {
      inputs = unit.inputs,
      targets = unit.targets,
      moments = unit.moments,
      model = unit.model:dump(),
    }
  end
  return { name = self.name, units = units }
end

local MATRIX = check.rule("a matrix", function(value)
  return type(value) == "userdata"
end)

---Accepts what Member:state gives.
member.saved = saved.record("a member", {
  name = check.string,
  units = check.array(saved.record("a member's model", {
    inputs = MATRIX,
    targets = MATRIX,
    moments = MATRIX,
    model = check.string,
  })),
})

---@param state table from Member:state
---@param options? table for the models
---@return kbp.Member
function member.restore(state, options)
  for _, unit in ipairs(state.units) do
    local model, message = saved.loads(unit.model, options)
    unit.model = model and model.predict and model
      or error(message or "a member holds no model", 0)
  end
  return setmetatable(state, Member)
end

return member
