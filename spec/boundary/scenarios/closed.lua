-- Each method after its object was closed, and after the collector finalised
-- the userdata inside it, which is how an owner's own __gc may find them.
local calls = require "spec.boundary.calls"
local make = require "spec.boundary.fixtures"
local trial = require "spec.boundary.trial"

local refusals = 0
for _, call in ipairs(calls) do
  local expected = trial.answer(call)
  for _, ending in ipairs { "close", "finalise" } do
    local run, arguments = trial.prepare(call)
    trial[ending](arguments[1])
    trial[ending](arguments[1])
    local outcome = table.pack(pcall(run))
    local ok, message = outcome[1], outcome[2]
    local sound = ok
      and trial.digest(table.unpack(outcome, 2, outcome.n)) == expected
    trial.expect(
      sound or trial.is_deliberate(message),
      call.name,
      ending,
      message
    )
    refusals = refusals + (ok and 0 or 1)
    make.forget()
  end
end
assert(refusals > 20, "hardly anything was closed")
