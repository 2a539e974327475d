-- Timing and printing for the benchmarks.
local core = require "kbp.core"

local harness = {}

local BUDGET_SECONDS, MOST_RUNS = 0.5, 50

-- The least wall time of fn(), over as many runs as fit in half a second.
function harness.time(fn)
  local least, spent = math.huge, 0
  for _ = 1, MOST_RUNS do
    collectgarbage()
    local start = core.seconds()
    fn()
    local elapsed = core.seconds() - start
    least, spent = math.min(least, elapsed), spent + elapsed
    if spent > BUDGET_SECONDS then
      break
    end
  end
  return least
end

function harness.duration(seconds)
  for _, unit in ipairs { { 1, "s" }, { 1e-3, "ms" }, { 1e-6, "us" } } do
    if seconds >= unit[1] then
      return ("%.3g %s"):format(seconds / unit[1], unit[2])
    end
  end
  return ("%.3g ns"):format(seconds * 1e9)
end

-- One line of results; with a peer, also how many times as fast kbp is.
function harness.row(what, seconds, peer, peer_seconds)
  local line = ("  %-50s %9s"):format(what, harness.duration(seconds))
  if peer_seconds then
    local theirs = harness.duration(peer_seconds)
    local ratio = peer_seconds / seconds
    line = ("%s %8.2fx %s (%s)"):format(line, ratio, peer, theirs)
  end
  print(line)
end

function harness.note(template, ...)
  print("  " .. template:format(...))
end

-- Runs Lua source in a new process, with `kbp` and a clock `now`. Returns its
-- peak memory in megabytes, and what it printed.
function harness.isolated(source)
  local support = require "spec.support"
  local peak = [[
    print(io.open "/proc/self/status":read "a":match "VmHWM:%s*(%d+)")]]
  local start = 'local kbp, now = require "kbp", require("kbp.core").seconds\n'
  local script = start .. source .. "\n" .. peak
  local output, errors, status = support.run(support.lua, "-e", script)
  assert(status == 0, errors)
  local printed, kilobytes = output:match "^(.-)(%d+)\n$"
  return kilobytes / 1024, printed
end

return harness
