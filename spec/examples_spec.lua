local experiments = require "spec.support.experiments"
local support = require "spec.support"

-- A page's blocks in one language, each line where it stands on the page.
local function code_of(page, language)
  local lines, inside = {}, false
  for line in io.lines(page) do
    local fence = line:match "^%s*```(.*)"
    lines[#lines + 1] = inside and not fence and line or ""
    if fence then
      inside = fence == language
    end
  end
  return table.concat(lines, "\n")
end

describe("the example #examples", function()
  for _, example in ipairs(support.files_in("examples", "%.lua$")) do
    it(example .. " runs and prints", function()
      local output, errors, status = support.run(support.lua, example)
      assert.same({ "", 0 }, { errors, status })
      assert.matches("%S", output)
    end)
  end
end)

describe("the example C host", function()
  local function embed(controller, bars)
    local folder <close> = support.scratch()
    return support.run(
      "sh",
      "-c",
      '"$0" "$1" <"$2"',
      support.build .. "/embed",
      support.write(folder "controller", controller),
      support.write(folder "bars", bars)
    )
  end

  it("prints what decide gives, bar by bar", function()
    local prices = experiments.prices()
    local controller = experiments.run({ prices = prices }).controller
    local bars, lines, position = {}, {}, nil
    for row = 1, controller.history + 5 do
      bars[row] = ("%a %a %a\n"):format(table.unpack(prices.values:row(row)))
      if row >= controller.history then
        position = controller:decide(prices:slice(1, row), position)
        lines[#lines + 1] = ("%.6f %.6f %.6f\n"):format(table.unpack(position))
      end
    end
    local outcome = { embed(controller:dump(), table.concat(bars)) }
    assert.same({ table.concat(lines), "", 0 }, outcome)
    assert.are_not.equal(lines[1], lines[2])
  end)

  it("reports a file that is no controller", function()
    local _, errors, status = embed("text", "")
    assert.matches("not saved by kbp", errors)
    assert.equal(1, status)
  end)
end)

describe("the code on the page #examples", function()
  for _, page in ipairs(support.pages()) do
    local code = code_of(page, "lua")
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

describe("the kbp commands on the page #examples", function()
  local launcher = require("lfs").currentdir() .. "/" .. support.launcher
  local rates = support.read "examples/data/ecb_rates.csv"
  for _, page in ipairs { "README.md", "docs/tutorial.md", "docs/sweeps.md" } do
    it(page .. " run", function()
      local folder <close> = support.scratch()
      support.write(folder "prices.csv", rates:match "^(.-\n)2001%-07")
      local script =
        { ('cd "$0"; kbp() { "%s" "%s" "$@"; }'):format(support.lua, launcher) }
      for command in code_of(page, "sh"):gmatch "\n(kbp [^\n]*)" do
        script[#script + 1] = command
      end
      local output, errors, status =
        support.run("sh", "-ec", table.concat(script, "\n"), folder.root)
      assert.same({ "", 0 }, { errors, status })
      assert.matches("%S", output)
    end)
  end
end)
