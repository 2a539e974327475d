-- Each argument and option of each call, replaced by each hostile value.
local calls = require "spec.boundary.calls"
local check = require "kbp.check"
local trial = require "spec.boundary.trial"

local MILLISECONDS = 20 -- some huge values are legal, and mean a long job

local HOSTILE = table.pack(trial.hostile())

-- The places that may hold anything.
local FREE = { ["kbp.matrix: argument 1 1 1"] = true }

-- The option names that the call's tables could have had, by their place.
local function unused_options(call)
  local run, arguments = trial.prepare(call)
  local schemas, options, names = {}, check.options, {}
  function check.options(where, given, schema)
    schemas[given or {}] = schema
    return options(where, given, schema)
  end
  run()
  check.options = options
  trial.walk(arguments, function(holder, key, place)
    for name in pairs(schemas[holder[key]] or {}) do
      names[#names + 1] = holder[key][name] == nil and { place, name } or nil
    end
  end)
  return names
end

local function attempt(call, place, option, value)
  local run, arguments = trial.prepare(call)
  local holder, key = trial.find(arguments, place)
  if option then
    holder, key, place = holder[key], option, place .. " " .. option
  end
  holder[key] = value
  place = call.name .. ": " .. place
  local ok, result = host.within(MILLISECONDS, run)
  if ok and result ~= nil and not FREE[place] then
    local never = value ~= value or type(value) == "thread" or io.type(value)
    trial.expect(not never, place, value, "accepted")
  end
  trial.expect(ok or trial.is_deliberate(result), place, value, result)
end

for _, call in ipairs(calls) do
  local expected, targets = trial.answer(call), unused_options(call)
  trial.walk(select(2, trial.prepare(call)), function(_, _, place)
    targets[#targets + 1] = { place }
  end)
  for _, target in ipairs(targets) do
    for i = 1, HOSTILE.n do
      attempt(call, target[1], target[2], HOSTILE[i])
    end
  end
  trial.expect(trial.answer(call) == expected, call.name, "a changed answer")
end
