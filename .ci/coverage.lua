-- Usage: gcov --stdout ... | lua coverage.lua LEAST LINE_LOG LUA_FILE...
-- Prints the line coverage of csrc and of lua, with the lines that never ran,
-- and fails if either is under LEAST percent.
local least, line_log = tonumber(arg[1]), arg[2]

-- Each reader gives { [file] = { [line] = whether it ran } }.
local function read_gcov()
  local files, lines = {}, {}
  for row in io.lines() do
    local name = row:match "^ *%-: *0:Source:(.*)"
    local count, line = row:match "^ *([%d#]+)%*?: *(%d+):"
    if name then
      lines = files[name] or {}
      files[name] = name:find "^csrc/" and lines or nil
    elseif count then
      lines[tonumber(line)] = lines[tonumber(line)] or tonumber(count) ~= nil
    end
  end
  return files
end

-- The lines with instructions, less those that Lua adds to a function: its
-- last return, and the set-up of "...", which no hook sees.
local function executable_lines(file)
  local lines = {}
  local listing <close> = assert(io.popen("luac5.4 -p -l " .. file))
  for body in (listing:read "a" .. "\n"):gmatch "(.-)\n\n" do
    for line, operation in body:gmatch "\t%[(%d+)%]\t(%w+)[^\n]*\n" do
      if operation ~= "VARARGPREP" then
        lines[tonumber(line)] = false
      end
    end
  end
  return lines
end

local function read_line_log()
  local files = {}
  for i = 3, #arg do
    files[arg[i]] = executable_lines(arg[i])
  end
  for row in io.lines(line_log) do
    local file, line = row:match "^(%S+) (%d+)$"
    if files[file] and files[file][tonumber(line)] == false then
      files[file][tonumber(line)] = true
    end
  end
  return files
end

local function sorted_keys(map)
  local keys = {}
  for key in pairs(map) do
    keys[#keys + 1] = key
  end
  table.sort(keys)
  return keys
end

local function summarise(part, files)
  local total, missed = 0, 0
  for _, file in ipairs(sorted_keys(files)) do
    local unrun = {}
    for _, line in ipairs(sorted_keys(files[file])) do
      total = total + 1
      unrun[#unrun + 1] = not files[file][line] and line or nil
    end
    missed = missed + #unrun
    if #unrun > 0 then
      print(("  %s: %s"):format(file, table.concat(unrun, " ")))
    end
  end
  local percent = 100 * (total - missed) / total
  print(("%s: %.1f%% of %d lines ran"):format(part, percent, total))
  return percent >= least
end

print "Lines that never ran:"
local c_passes = summarise("csrc", read_gcov())
local lua_passes = summarise("lua", read_line_log())
if not (c_passes and lua_passes) then
  print(("Coverage must be at least %d%%."):format(least))
  os.exit(1)
end
