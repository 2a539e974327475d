-- Each callback of each call, made to misbehave in each way.
local calls = require "spec.boundary.calls"
local trial = require "spec.boundary.trial"

local TOKEN = {}

-- Each way gets the call and its arguments. What it returns, if anything,
-- replaces the callback's results.
local WAYS = {
  raise = function()
    error(TOKEN)
  end,
  yield = function()
    coroutine.yield()
  end,
  collect = function()
    collectgarbage()
  end,
  reenter = function(run)
    pcall(run)
  end,
  close = function(_, arguments)
    pcall(trial.close, arguments[1])
  end,
  finalise = function(_, arguments)
    trial.finalise(arguments)
  end,
}
for _, value in ipairs { 0 / 0, {}, "text", (coroutine.running()) } do
  WAYS["return a " .. type(value)] = function()
    return value, value
  end
end

local HARMLESS = { yield = true, collect = true, reenter = true }

local function to_the_end(run)
  local thread = coroutine.create(run)
  local outcome
  repeat
    outcome = table.pack(coroutine.resume(thread))
  until coroutine.status(thread) == "dead"
  coroutine.close(thread)
  return table.unpack(outcome, 1, outcome.n)
end

local function judge(where, way, expected, ok, result, ...)
  if way == "raise" then
    trial.expect(not ok and result == TOKEN, where, result)
  elseif ok then
    local same = trial.digest(result, ...) == expected
    trial.expect(same or not HARMLESS[way], where, "a changed answer")
  elseif way == "yield" then
    trial.expect(result:find "yield across a C%-call", where, result)
  else
    trial.expect(
      not HARMLESS[way] and trial.is_deliberate(result),
      where,
      result
    )
  end
end

local strikes = 0

local function attempt(call, place, way, expected)
  local run, arguments = trial.prepare(call)
  local holder, key = trial.find(arguments, place)
  local callback, struck = holder[key], false
  holder[key] = function(...)
    if not struck then
      struck = true
      local first, second = WAYS[way](run, arguments)
      if first then
        return first, second
      end
    end
    return callback(...)
  end
  local where = ("%s: %s: %s"):format(call.name, place, way)
  local outcome = table.pack(to_the_end(run))
  if struck then
    judge(where, way, expected, table.unpack(outcome, 1, outcome.n))
    strikes = strikes + 1
  end
  if way == "raise" then
    trial.expect(trial.digest(run()) == expected, where, "no retry")
  end
end

for _, call in ipairs(calls) do
  local expected = trial.answer(call)
  trial.walk(select(2, trial.prepare(call)), function(holder, key, place)
    if type(holder[key]) == "function" then
      for way in pairs(WAYS) do
        attempt(call, place, way, expected)
      end
    end
  end)
end
assert(strikes > 300, "few callbacks were found")
