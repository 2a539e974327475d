-- What the specs share: assertions, seeded inputs, files and the command.
local assert = require "luassert"

local support = {}

-- Asserts that numbers, nested arrays or matrices agree. The tolerance is
-- relative above 1 and absolute below.
function support.near(expected, actual, tolerance, place)
  place = place or "value"
  if type(expected) == "userdata" then
    expected = expected:totable()
  end
  if type(actual) == "userdata" then
    actual = actual:totable()
  end
  if type(expected) == "table" then
    assert.equal(#expected, #actual, "length of " .. place)
    for i, item in ipairs(expected) do
      support.near(item, actual[i], tolerance, place .. "[" .. i .. "]")
    end
  elseif expected ~= actual then
    local gap = math.abs(expected - actual) / math.max(1, math.abs(expected))
    local close = gap <= tolerance -- false for NaN
    if not close then
      error(("%s: expected %.17g, got %.17g"):format(place, expected, actual))
    end
  end
end

-- Asserts that fn(...) raises a message that contains `words`.
function support.raises(words, fn, ...)
  local ok, message = pcall(fn, ...)
  assert.is_false(ok, "expected an error with: " .. words)
  assert.matches(words, tostring(message), 1, true)
end

-- A standard normal draw from math.random.
function support.normal()
  local radius = math.sqrt(-2 * math.log(1 - math.random()))
  return radius * math.cos(2 * math.pi * math.random())
end

function support.shuffle(items)
  for i = #items, 2, -1 do
    local j = math.random(i)
    items[i], items[j] = items[j], items[i]
  end
end

function support.read(path)
  local file <close> = assert(io.open(path, "rb"))
  return file:read "a"
end

function support.write(path, contents)
  local file <close> = assert(io.open(path, "wb"))
  assert(file:write(contents))
  return path
end

function support.files_in(folder, pattern)
  local paths = {}
  for name in require("lfs").dir(folder) do
    paths[#paths + 1] = name:find(pattern) and folder .. "/" .. name or nil
  end
  table.sort(paths)
  return paths
end

-- The manual.
function support.pages()
  return { "README.md", table.unpack(support.files_in("docs", "%.md$")) }
end

-- One word of a shell command.
function support.quote(word)
  return "'" .. tostring(word):gsub("'", [['\'']]) .. "'"
end

-- A scratch folder for a <close> variable; folder(name) is a path in it.
function support.scratch()
  local root = os.tmpname()
  os.remove(root)
  assert(require("lfs").mkdir(root))
  return setmetatable({ root = root }, {
    __call = function(_, name)
      return root .. "/" .. name
    end,
    __close = function()
      os.execute("rm -rf " .. support.quote(root))
    end,
  })
end

-- Runs a program, and returns its output, its errors and its exit status.
function support.run(...)
  local words = {}
  for i, word in ipairs { ... } do
    words[i] = support.quote(word)
  end
  local folder <close> = support.scratch()
  local command = table.concat(words, " ") .. " 2>" .. folder "errors"
  local pipe = assert(io.popen(command))
  local output = pipe:read "a"
  local _, _, status = pipe:close()
  return output, support.read(folder "errors"), status
end

-- The interpreter that runs the specs, and the launcher.
support.lua = arg[-1]
support.launcher = "lua/kbp/cli/kbp"

-- The folder of the build under test, which also holds the C hosts.
support.build = package.searchpath("kbp.core", package.cpath):match "(.*)/kbp/"

-- Runs the kbp command, with the results of support.run.
function support.kbp(...)
  return support.run(support.lua, support.launcher, ...)
end

-- The path of a file under KBP_REFERENCE_DATA, or nil without that folder:
--   local with_data = support.reference "" and it or pending
function support.reference(name)
  local folder = os.getenv "KBP_REFERENCE_DATA"
  return folder and folder .. "/" .. name
end

return support
