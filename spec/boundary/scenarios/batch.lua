-- Each method and operator of a batch, given each hostile value, and used after
-- the call that it came from.
local kbp = require "kbp"
local make = require "spec.boundary.fixtures"
local trial = require "spec.boundary.trial"

local function inside(fn)
  local function utility(returns)
    fn(returns)
    return returns:mean()
  end
  make
    .problem()
    :search { k = 3, utility = kbp.utility(utility, { batch = true }) }
end

local stale
inside(function(returns)
  stale = returns
end)

local metatable = getmetatable(stale)
local functions = make.copy(select(2, debug.getupvalue(metatable.__index, 1)))
for name, fn in pairs(metatable) do
  functions[name] = type(fn) == "function" and fn or nil
end
assert(functions.mean and functions.__add)

for name, fn in pairs(functions) do
  trial.expect(not pcall(fn, stale, 1, 1), name, "took a stale batch")
  inside(function(returns)
    local values = table.pack(returns, returns:mean(), stale, trial.hostile())
    for i = 1, values.n do
      for j = 1, values.n do
        local ok, message = pcall(fn, values[i], values[j], values[j])
        trial.expect(ok or trial.is_deliberate(message), name, message)
      end
    end
  end)
end
