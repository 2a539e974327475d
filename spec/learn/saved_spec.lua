local core = require "kbp.core"
local files = require "kbp.files"
local kbp = require "kbp"
local learn = require "kbp.learn"
local lfs = require "lfs"
local plain = require "spec.learn.support"
local saved = require "kbp.saved"
local support = require "spec.support"

local near, raises = support.near, support.raises

local X, Y, WEIGHTS = plain.examples(1, 40, 3, 2)

local function fails(words, result, message)
  assert.is_nil(result)
  assert.matches(words, message, 1, true)
end

-- A file with a true header and checksum, whatever its body.
local function seal(body)
  local start = saved.dump("", true):sub(1, 12) .. ("<i8"):pack(#body + 24)
  local bytes = start .. body
  return bytes .. ("<I4"):pack(core.checksum(bytes, #bytes))
end

-- The state that some bytes hold, as the module of their kind gets it.
local function state_of(bytes)
  local restore = learn.restore
  learn.restore = function(state)
    return { state }
  end
  local loaded = kbp.loads(bytes)
  learn.restore = restore
  return loaded[1]
end

describe("the saved format", function()
  it("gives back every value to the bit", function()
    local numbers = { -0.0, 5e-324, 0.1, 1 / 0, 0 / 0, 3.0 }
    local state = { true, false, "a\0\255", math.mininteger, deep = { { {} } } }
    local back =
      state_of(saved.dump("model", { state, numbers, kbp.matrix { numbers } }))
    assert.same(state, back[1])
    assert.equal("integer", math.type(back[1][4]))
    assert.equal("float", math.type(back[2][6]))
    local bits = ("dddddd"):pack(table.unpack(numbers))
    assert.equal(bits, ("dddddd"):pack(table.unpack(back[2])))
    assert.equal(bits, ("dddddd"):pack(table.unpack(back[3]:row(1))))
  end)

  it("has the documented layout, with names in byte order", function()
    local body = "\1\0\0\0k"
      .. "t\1\0\0\0\3\0\0\0"
      .. "i\7\0\0\0\0\0\0\0"
      .. "\1\0\0\0Bn"
      .. "\1\0\0\0ay"
      .. "\2\0\0\0abd\0\0\0\0\0\0\240\63"
    local bytes = saved.dump("k", { 7, ab = 1.0, a = true, B = false })
    assert.equal("\137KBP\r\n\26\n\1\0\0\0", bytes:sub(1, 12))
    assert.equal(seal(body), bytes)
    assert.equal(0xCBF43926, core.checksum("123456789", 9))
  end)

  it("refuses to save what is not a tree of data", function()
    local cycle = {}
    cycle[1] = cycle
    for words, state in pairs {
      ["a function is not data"] = { print },
      ["has 0.5 as a key"] = { [0.5] = 1 },
      ["nested more than 32 deep"] = cycle,
      ["must be a matrix"] = { io.stdout },
      ["rows but no columns"] = { kbp.matrix { {} } },
    } do
      raises(words, saved.dump, "model", state)
    end
  end)

  local bytes = kbp.linear():fit(X, Y):dump()

  it("names a file that is cut short, at any length", function()
    fails("it is empty", kbp.loads "")
    for length = 1, #bytes - 1 do
      fails("it is truncated", kbp.loads(bytes:sub(1, length)))
    end
  end)

  it("notices a change of any byte", function()
    for at = 1, #bytes do
      local changed = string.char(bytes:byte(at) ~ 1 << at % 8)
      local altered = bytes:sub(1, at - 1) .. changed .. bytes:sub(at + 1)
      fails(at > 20 and "checksum" or "cannot load", kbp.loads(altered))
    end
  end)

  it("names other faults", function()
    local newer = bytes:sub(1, 8) .. "\2" .. bytes:sub(10)
    fails("format version 2, and this kbp reads version 1", kbp.loads(newer))
    fails("bytes after its end", kbp.loads(bytes .. "\n"))
    fails("copied as text", kbp.loads((bytes:gsub("\r\n", "\n"))))
    fails("not saved by kbp", kbp.loads "return os.exit(1)")
    fails("not saved by kbp", kbp.loads(string.dump(fails)))
    fails('unknown kind of object, "os"', kbp.loads(saved.dump("os", {})))
    raises("the bytes must be a string, got nil", kbp.loads)
    raises("the options must be a table", kbp.loads, bytes, 1)
  end)

  it("refuses false counts and endless nesting at once", function()
    local most = 0xFFFFFFFF
    for _, value in ipairs {
      ("<c1 I4 I4"):pack("t", most, most),
      ("<c1 I4 I4"):pack("m", most, most),
      ("<c1 I4 I4"):pack("m", 1 << 14, 1 << 14),
      ("<c1 I4 I4"):pack("m", most, 0),
      ("<c1 I4"):pack("s", most),
      ("<c1 I4 I4"):pack("t", 1, 0):rep(1e5) .. "y",
      "yy",
      "?",
    } do
      fails("malformed", kbp.loads(seal(("<s4"):pack "model" .. value)))
    end
  end)

  it("survives changes that come with a true checksum", function()
    math.randomseed(1)
    local refused = 0
    for _, model in plain.models() do
      local body = model:fit(X, Y):dump():sub(21, -5)
      for _ = 1, 400 do
        local at = math.random(math.random(#body))
        local byte = string.char(math.random(0, 255) >> math.random(0, 7))
        local loaded =
          kbp.loads(seal(body:sub(1, at - 1) .. byte .. body:sub(at + 1)))
        refused = refused + (loaded and 0 or 1)
        local ok, message = pcall(function()
          return loaded and loaded:append(X[1], Y[1]) and loaded:predict(X)
        end)
        assert(ok or message:find "overflow", message)
      end
    end
    assert.is_true(refused > 200)
  end)
end)

describe("a saved model", function()
  it("predicts to the bit, saves alike, and still learns", function()
    local folder <close> = support.scratch()
    local more, targets = plain.examples(2, 30, 3, 2)
    for _, model in plain.models() do
      model:fit(X, Y, { weights = WEIGHTS }):append(X[1], Y[2])
      assert.is_true(model:save(folder "m.kbp"))
      local loaded = assert(kbp.load(folder "m.kbp"))
      near(model:predict(X), loaded:predict(X), 0)
      assert.equal(model:dump(), loaded:dump())
      for _, each in ipairs { model, loaded } do
        each:append(more[1], targets[1]):append(more, targets)
      end
      near(model:predict(X), loaded:predict(X), 1e-13)
      assert.equal(72, loaded.rows)
    end
  end)

  it("takes room in proportion to its rows, not their square", function()
    local inputs, targets = plain.examples(3, 500, 3, 1)
    assert.is_true(#kbp.krr():fit(inputs, targets):dump() < 500 * 6 * 8 + 500)
  end)

  it("asks for its Lua kernel", function()
    local model = kbp.krr({ kernel = plain.cauchy }):fit(X, Y)
    fails("needs its Lua kernel", kbp.loads(model:dump()))
    local loaded = kbp.loads(model:dump(), { kernel = plain.cauchy })
    near(model:predict(X), loaded:predict(X), 0)
  end)

  it("is refused if its parts do not fit together", function()
    for _, model in plain.models() do
      local bytes = model:fit(X, Y):dump()
      for name, part in pairs(state_of(bytes).parts) do
        for _, wrong in ipairs {
          false,
          kbp.matrix(plain.rows(part.rows + 1, part.cols)),
        } do
          local state = state_of(bytes)
          state.parts[name] = wrong or nil
          fails("do not fit together", kbp.loads(saved.dump("model", state)))
        end
      end
    end
  end)

  it("loads in a process with neither io nor os", function()
    local model = kbp.krr():fit(X, Y)
    local script = ([[
      io, os, package.loaded.io, package.loaded.os = nil
      local kbp = require "kbp"
      local model = kbp.loads(%q)
      print(("%%a"):format(model:predict{ 1, 0, 1 }[2]), kbp.load "m.kbp")
    ]]):format(model:dump())
    local output = support.run(support.lua, "-e", script)
    assert.equal(model:predict({ 1, 0, 1 })[2], tonumber(output:match "%S+"))
    assert.matches("without Lua's io library", output)
  end)

  -- These files are never made anew: every later kbp must read them.
  it("opens from format version 1, and predicts the same bits", function()
    for name, expected in pairs {
      exact = { -0x1.1e14e9f383b99p-2, 0x1.bd012ed7c1954p+0 },
      low_rank = { -0x1.2511db4e670d4p-2, 0x1.ad9523127a5f3p+0 },
      linear = { -0x1.670d94f91a40bp-5, 0x1.9555555555556p+0 },
    } do
      local path = ("spec/learn/fixtures/%s_v1.kbp"):format(name)
      local model = assert(kbp.load(path))
      assert.same(expected, model:predict { 0.25, -1 })
      assert.equal(21, model:append({ 0, 0 }, { 0, 1 }).rows)
    end
  end)
end)

describe("files", function()
  local function names(folder)
    local found = {}
    for name in lfs.dir(folder.root) do
      found[#found + 1] = name:find "[^.]" and name or nil
    end
    table.sort(found)
    return found
  end

  it("are replaced whole, through a link, with their permissions", function()
    local folder <close> = support.scratch()
    local long = ("0123456789"):rep(250000)
    assert(files.write(folder "real", "old"))
    support.run("chmod", "640", folder "real")
    assert(lfs.link(folder "real", folder "link", true))
    assert(files.write(folder "link", long))
    assert.equal(long, files.read(folder "real"))
    assert.equal("rw-r-----", lfs.attributes(folder "real", "permissions"))
    assert.same({ "link", "real" }, names(folder))
  end)

  it("stay whole when a write fails or is killed half way", function()
    local folder <close> = support.scratch()
    support.write(folder "m.kbp", "old")
    local script = ([[
      local files = require "kbp.files"
      print(files.write(%q, ("x"):rep(1e6)))]]):format(folder "m.kbp")
    local function write_capped(setup)
      local command = setup .. 'ulimit -c 0; ulimit -f 400; "$@"'
      return support.run("sh", "-c", command, "sh", support.lua, "-e", script)
    end
    assert.matches("m.kbp: File too large", (write_capped "trap '' XFSZ; "))
    assert.same({ "m.kbp" }, names(folder))
    assert.equal("", (write_capped ""))
    assert.equal("old", support.read(folder "m.kbp"))
  end)

  it("name the path and the cause of a failure", function()
    local folder <close> = support.scratch()
    local model = kbp.linear():fit(X, Y)
    fails("no/m.kbp: No such file", model:save(folder "no/m.kbp"))
    fails("Is a directory", model:save(folder.root))
    fails("/dev/full: No space left on device", model:save "/dev/full")
    fails("m.kbp: No such file", kbp.load(folder "m.kbp"))
    fails("Is a directory", kbp.load(folder.root))
    fails("/dev/zero: it was not saved by kbp", kbp.load "/dev/zero")
    raises("the path must be a file name", model.save, model, "a\0b")
    raises("the path must be a file name, got nil", kbp.load)
  end)
end)
