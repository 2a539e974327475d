-- Runs each scenario in a process of its own. One that passes is silent.
local lfs = require "lfs"
local support = require "spec.support"

local ROOT = lfs.currentdir()
local HOST = support.build .. "/host"

local function passes(program, scenario, argument, variable)
  return function()
    local folder <close> = support.scratch()
    support.run("cp", "spec/boundary/prices.csv", folder.root)
    local outcome = {
      support.run(
        "env",
        "--chdir=" .. folder.root,
        "LOCPATH=" .. ROOT .. "/.build/locales",
        "LUA_PATH_5_4=" .. ROOT .. "/?.lua;" .. package.path,
        variable or "SCENARIO=" .. scenario,
        "timeout",
        "--foreground",
        "120",
        program,
        ROOT .. "/spec/boundary/scenarios/" .. scenario .. ".lua",
        argument
      ),
    }
    assert.same({ "", "", 0 }, outcome)
  end
end

-- The sanitizers have their own allocator, and need all the address space.
local unsanitized = os.getenv "KBP_SANITIZED" and pending or it

describe("in a C host, kbp #boundary", function()
  it("serves many states on many threads #threads", passes(HOST, "states"))
  it("is opened and closed a thousand times", passes(HOST, "reopen"))
  it("works on both sides of a fork", passes(HOST, "fork"))
  it("needs no io, os or other rock", passes(HOST, "bare"))
  it("ignores the locale, and changes no setting", passes(HOST, "settings"))
  it("survives each failure of Lua's allocator", passes(HOST, "starve", "lua"))
  it("survives each failure of malloc", passes(HOST, "starve", "core"))
  it("survives callbacks that misbehave", passes(HOST, "callbacks"))
  it("refuses objects that were closed", passes(HOST, "closed"))
  it("refuses wrong types, NaN and absurd sizes", passes(HOST, "spoil"))
  it("refuses them in batches too", passes(HOST, "batch"))
  unsanitized("keeps its memory flat", passes(HOST, "flat"))
  unsanitized(
    "refuses what is past a limit, under a memory cap",
    passes(HOST, "limits", nil, "OPENBLAS_NUM_THREADS=1")
  )
end)

describe("Ctrl-C #boundary", function()
  local JOBS = "search batches paths optimize diagnose interval train evaluate"
  for job in JOBS:gmatch "%a+" do
    it("stops " .. job, passes(support.lua, "interrupt", job))
  end
end)

describe("require", function()
  it("prints nothing, sets no global and loads no part yet", function()
    local script = [[
      setmetatable(_G, { __newindex = function(_, name) error(name) end })
      local kbp = require "kbp"
      assert(not package.loaded["kbp.core"])
      assert(kbp.portfolio and kbp.krr and kbp.experiment and kbp.cvar)]]
    assert.same({ "", "", 0 }, { support.run(support.lua, "-e", script) })
  end)
end)

describe("the boundary's list of calls", function()
  it("has every public function", function()
    local kbp, listed = require "kbp", {}
    for _, call in ipairs(require "spec.boundary.calls") do
      listed[call.name] = true
    end
    local source = support.read "lua/kbp/init.lua"
    for name in source:gmatch '([%w_]+) = { "kbp' do
      local part = kbp[name]
      for field in pairs(type(part) == "table" and part or { [""] = part }) do
        local whole = ("kbp.%s.%s"):format(name, field):gsub("%.$", "")
        assert(listed[whole], whole .. " is missing in spec/boundary/calls.lua")
      end
    end
  end)
end)
