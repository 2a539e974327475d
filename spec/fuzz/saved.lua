-- Any bytes load as an object that works, or give a message of kbp's own. An
-- input is also tried with its size and checksum made right, as few would
-- otherwise get past them.
local core = require "kbp.core"
local kbp = require "kbp"
local make = require "spec.boundary.fixtures"

local target = {}

local SIZE_AT, HEADER_BYTES, TRAILER_BYTES = 13, 20, 4

local function sealed(bytes)
  local body = bytes:sub(HEADER_BYTES + 1, -TRAILER_BYTES - 1)
  local size = ("<i8"):pack(HEADER_BYTES + #body + TRAILER_BYTES)
  local covered = bytes:sub(1, SIZE_AT - 1) .. size .. body
  return covered .. ("<I4"):pack(core.checksum(covered, #covered))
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
  check_outcome(kbp.loads(bytes))
  load_and_use(sealed(bytes))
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
