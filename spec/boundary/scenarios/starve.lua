-- Each call with each of its allocations failing in turn: one alone, the next
-- with all the later ones. Usage: starve.lua lua|core [TURNS_OF_A_SLOW_CALL]
local calls = require "spec.boundary.calls"
local trial = require "spec.boundary.trial"

local allocator, slow_turns = ...
slow_turns = tonumber(slow_turns) or 16

-- Lua collects its garbage and asks again before it gives up.
local ALONE, FOR_GOOD = allocator == "lua" and 1 or 0, 1 << 40

local refusals = 0

local function attempt(call, expected, turn, more)
  local run = trial.prepare(call)
  local outcome = table.pack(host.starve(allocator, turn, turn + more, run))
  local ok, result, message = table.unpack(outcome, 2)
  if ok and trial.digest(table.unpack(outcome, 3, outcome.n)) == expected then
    return
  end
  refusals, message = refusals + 1, tostring(ok and message or result)
  local named = message:find "not enough memory"
    or message:find "stack overflow"
  trial.expect(named and not (ok and result), call.name, turn, message)
  if more == ALONE and not call.spends then
    trial.expect(trial.digest(run()) == expected, call.name, turn, "no retry")
  end
end

for _, call in ipairs(calls) do
  local expected = trial.answer(call)
  local turns = host.starve(allocator, 0, 0, (trial.prepare(call)))
  local stride = call.slow and turns // slow_turns + 1 or 1
  for turn = 1, turns, stride do
    attempt(call, expected, turn, turn // stride % 2 == 0 and ALONE or FOR_GOOD)
  end
  collectgarbage()
end
assert(refusals > 1000, "the allocator hardly failed")
