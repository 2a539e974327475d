local calls = require "spec.boundary.calls"
local check = require "kbp.check"
local support = require "spec.support"
local trial = require "spec.boundary.trial"

local pages = {}
for _, path in ipairs(support.pages()) do
  pages[path] = support.read(path)
end

-- Whether the text has the name in code, as a whole word.
local function mentions(text, name)
  local word = "%f[%w_]" .. name:gsub("%p", "%%%0") .. "%f[^%w_]"
  for code in text:gsub("```.-```", ""):gmatch "`([^`]*)`" do
    if code:find(word) then
      return true
    end
  end
  return false
end

describe("the reference", function()
  local reference = pages["docs/reference.md"]

  it("has every public function and method", function()
    for _, call in ipairs(calls) do
      local name = call.name:match "%S+"
      assert(mentions(reference, name), name .. " is missing")
    end
  end)

  it("has every command", function()
    local count = 0
    local help = support.kbp("--help"):match "Commands:(.*)"
    for command in help:gmatch "\n   (%l+)" do
      assert(mentions(reference, "kbp " .. command), command .. " is missing")
      count = count + 1
    end
    assert.is_true(count > 0)
  end)
end)

describe("the manual", function()
  it("has every option", function()
    local options, seen = check.options, {}
    finally(function()
      check.options = options
    end)
    function check.options(where, given, schema)
      for name in pairs(schema) do
        seen[name] = where
      end
      return options(where, given, schema)
    end
    for _, call in ipairs(calls) do
      -- The fields of a saved object are checked as options too.
      local is_saved = call.name:find "^kbp.loads" or call.name:find ":dump"
      if not (call.writes or is_saved) then
        trial.prepare(call)()
      end
    end
    local texts = {}
    for _, text in pairs(pages) do
      texts[#texts + 1] = text
    end
    assert.truthy(seen.max_gross)
    local manual, missing = table.concat(texts), {}
    for name, where in pairs(seen) do
      missing[name] = not mentions(manual, name) and where or nil
    end
    assert.same({}, missing)
  end)

  it("has no broken link", function()
    for path, text in pairs(pages) do
      for file, anchor in text:gmatch "%]%(([%w_./]*)#?([%w_-]*)%)" do
        local target = file == "" and path or path:gsub("[^/]*$", file, 1)
        local found = anchor == ""
        local linked = support.read(target) or "" -- a folder
        for title in ("\n" .. linked):gmatch "\n#+ ([^\n]+)" do
          local slug = title:lower():gsub("[^%w_ -]", ""):gsub(" ", "-")
          found = found or slug == anchor
        end
        assert(found, ("%s links to %s#%s"):format(path, file, anchor))
      end
    end
  end)
end)
