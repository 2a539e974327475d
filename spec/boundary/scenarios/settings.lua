-- The calls in a host with its own locale and rounding mode. They give the same
-- answers under that locale, and change nothing that is the host's.
local trial = require "spec.boundary.trial"

local function describe_host()
  local shared = { getmetatable "", getmetatable(0), debug.gethook() }
  for name, value in pairs(_G) do
    shared[name] = name ~= "_G" and name ~= "package" and value
  end
  local collector = collectgarbage "generational"
  return table.concat({
    host.settings(),
    trial.digest(shared, package.path, package.cpath),
    collector,
    tostring(collectgarbage "isrunning"),
  }, "\n")
end

local function answers()
  for name in pairs(package.loaded) do -- so that kbp loads in this host too
    if name:find "^kbp" or name:find "^spec.boundary.[cf]" then
      package.loaded[name] = nil
    end
  end
  math.randomseed(1)
  local draw, before, found = math.random(0), describe_host(), {}
  math.randomseed(1)
  for _, call in ipairs(require "spec.boundary.calls") do
    found[call.name] = trial.answer(call)
  end
  trial.expect(describe_host() == before, before, describe_host())
  trial.expect(math.random(0) == draw, "math.random was used")
  return found
end

collectgarbage "generational"
local usual = answers()

-- Turkish has a decimal comma, and its capital of "i" is not "I".
assert(os.setlocale "tr_TR")
assert(tostring(0.5) == "0,5")
for name, answer in pairs(answers()) do
  trial.expect(answer == usual[name], name, "depends on the locale")
end

host.round_upward()
collectgarbage "stop"
answers()
