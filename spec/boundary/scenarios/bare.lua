-- The calls in a state with no rock but kbp, and no io, os, debug or load.
local CODE = require("spec.boundary.trial").all_but "files"

local STRIP = [[
  local REMOVED = "io os debug coroutine print load loadfile dofile"
  for name in REMOVED:gmatch "%a+" do
    _G[name], package.loaded[name] = nil, nil
  end
  table.insert(package.searchers, 1, function(name)
    assert(name:find "^kbp" or name:find "^spec", name)
  end)
]]

assert(host.join(host.start(STRIP .. CODE)) == host.join(host.start(CODE)))
