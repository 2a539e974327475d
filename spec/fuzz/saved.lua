-- Any bytes load as an object that works, or give a message of kbp's own. Few
-- inputs would get past the size and the checksums, so those are made right.
local core = require "kbp.core"
local kbp = require "kbp"
local make = require "spec.boundary.fixtures"

local target = {}

local checksum = core.checksum

local function trust_checksum(bytes, covered)
  local sum = checksum(bytes, covered)
  return #bytes > covered and ("<I4"):unpack(bytes, covered + 1) or sum
end

local function with_size(bytes)
  return bytes:sub(1, 12) .. ("<i8"):pack(#bytes) .. bytes:sub(21)
end

-- Only an error that Lua itself raises has a place in the source.
local function check_outcome(ok, message)
  assert(ok or not message:find "%.lua:%d+:", message)
end

local USES = {
  { "predict", make.X },
  { "append", make.X, make.Y },
  { "decide", make.prices() },
  { "probabilities", { 0.5, 1 } },
  { "dump" },
}

local function load_and_use(bytes)
  local object, message = kbp.loads(bytes)
  check_outcome(object, message)
  for _, use in ipairs(object and USES or {}) do
    if object[use[1]] then
      check_outcome(pcall(object[use[1]], object, table.unpack(use, 2)))
    end
  end
end

function target.try(bytes)
  core.checksum = checksum
  check_outcome(kbp.loads(bytes))
  core.checksum = trust_checksum
  load_and_use(with_size(bytes))
end

function target.seeds()
  local blend = { kernel = "linear", structure = "shared", volatility = 0.1 }
  local env = {
    actions = 2,
    reset = function(rng)
      return { rng:uniform(), 1 }
    end,
    step = function(state, action)
      return state, action, true
    end,
  }
  return {
    make.model():dump(),
    kbp.krr({ rank = 2, kernel = "laplacian" }):fit(make.X, make.Y):dump(),
    kbp.krr({ kernel = "polynomial" }):fit(make.X, make.Y):dump(),
    kbp.linear():fit(make.X, make.Y):dump(),
    make.controller():dump(),
    kbp.experiment(make.settings(blend)):run().controller:dump(),
    kbp.cvar.train({ env = env, episodes = 40 }).policy:dump(),
    kbp.cvar.train({ env = make.pairs(), episodes = 40 }).policy:dump(),
  }
end

return target
