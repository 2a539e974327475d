-- Whole files. A failure returns nil and a message that names the path.
local check = require "kbp.check"
local core = require "kbp.core"

local files = {}

local PIECE_BYTES = 1 << 20

files.path = check.rule("a file name", function(value)
  return type(value) == "string" and value ~= "" and not value:find "\0"
end)

---Reads a file. `wanted`, if given, sees the file's start and says how many
---bytes are worth having; reading stops soon after that many.
---@param path string
---@param wanted? fun(start: string): number
---@return string? contents
---@return string? message
function files.read(path, wanted)
  check.value("reading a file", "the path", path, files.path)
  if not io then
    return nil, path .. ": cannot be read without Lua's io library"
  end
  local file <close>, message = io.open(path, "rb")
  if not file then
    return nil, message
  end
  local pieces = {}
  repeat
    local piece, failure = file:read(PIECE_BYTES)
    if failure then
      return nil, path .. ": " .. failure
    end
    pieces[#pieces + 1] = piece
  until not piece or wanted and #pieces * PIECE_BYTES > wanted(pieces[1])
  return table.concat(pieces)
end

---Replaces a file in one step: a crash or a full disk leaves the old one whole.
---@param path string
---@param contents string
---@return true? done
---@return string? message
function files.write(path, contents)
  check.value("writing a file", "the path", path, files.path)
  check.value("writing a file", "the contents", contents, check.string)
  local done, message = core.replace_file(path, contents)
  return done, message
end

---Makes a folder and its parents, as far as they are missing.
---@param folder string
---@return true? done
---@return string? message
function files.make_folder(folder)
  local hosts_own = rawget(_G, "lfs") -- which the rock replaces as it loads
  local lfs = require "lfs"
  rawset(_G, "lfs", hosts_own)
  for stop in folder:gmatch "[^/]+()" do
    local path = folder:sub(1, stop - 1)
    local made, cause = lfs.mkdir(path)
    if not made and lfs.attributes(path, "mode") ~= "directory" then
      return nil, ("cannot make the folder %s: %s"):format(path, cause)
    end
  end
  return true
end

return files
