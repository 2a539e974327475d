-- Many states at once, each on its own thread, agree with one state alone.
local CODE = require("spec.boundary.trial").all_but "writes"

local guests, answers = {}, {}
for i = 1, 6 do
  guests[i] = host.start(CODE)
end
for i, guest in ipairs(guests) do
  answers[i] = host.join(guest)
end
local alone = host.join(host.start(CODE))
for _, answer in ipairs(answers) do
  assert(answer == alone, "the states disagree")
end
