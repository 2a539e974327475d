local lfs = require "lfs"
local support = require "spec.support"

local function files_in(folder, pattern)
  local paths = {}
  for name in lfs.dir(folder) do
    paths[#paths + 1] = name:find(pattern) and folder .. "/" .. name or nil
  end
  table.sort(paths)
  return paths
end

-- A page's Lua blocks as one chunk, each line where it stands on the page.
local function code_of(page)
  local lines, inside = {}, false
  for line in io.lines(page) do
    local fence = line:match "^%s*```(.*)"
    lines[#lines + 1] = inside and not fence and line or ""
    if fence then
      inside = fence == "lua"
    end
  end
  return table.concat(lines, "\n")
end

describe("the example", function()
  for _, example in ipairs(files_in("examples", "%.lua$")) do
    it(example .. " runs and prints", function()
      local output, errors, status = support.run(support.lua, example)
      assert.same({ "", 0 }, { errors, status })
      assert.matches("%S", output)
    end)
  end
end)

describe("the code on the page", function()
  local pages = files_in("docs", "%.md$")
  table.move(files_in(".", "^README%.md$"), 1, 1, #pages + 1, pages)
  for _, page in ipairs(pages) do
    local code = code_of(page)
    if code:find "%S" then
      it(page .. " runs", function()
        local folder <close> = support.scratch()
        support.run("cp", "-r", "examples", folder.root)
        support.run("cp", "examples/data/ecb_rates.csv", folder "prices.csv")
        local script = support.write(folder(page:match "[^/]+$"), code)
        local _, errors, status =
          support.run("env", "-C", folder.root, support.lua, script)
        assert.same({ "", 0 }, { errors, status })
      end)
    end
  end
end)
