local check = require "kbp.check"
local raises = require("spec.support").raises

describe("option checks", function()
  local schema = {
    cost = { check.number { min = 0 }, default = 0.5 },
    k = { check.integer { min = 1 }, required = true },
    close = { check.boolean, default = true },
    lot = { check.either(check.number(), check.array(check.number())) },
    target = { check.one_of { "position", "trade" } },
  }
  local function options(given)
    return check.options("f", given, schema)
  end

  it("fills defaults, keeps false and makes counts integers", function()
    local got = options { k = 1e6, close = false, lot = { 1, 2 } }
    assert.same({ k = 1e6, cost = 0.5, close = false, lot = { 1, 2 } }, got)
    assert.equal("integer", math.type(got.k))
  end)

  it("suggests the nearest name", function()
    raises('unknown option "cots"; did you mean "cost"', options, { cots = 1 })
  end)

  it("names the option, what it takes and what it got", function()
    raises("the option k is required", options, {})
    raises("k must be a whole number (at least 1), got 1.5", options, {
      k = 1.5,
    })
    raises("got NaN", options, { k = 1, cost = 0 / 0 })
    raises("got inf", options, { k = 1, cost = math.huge })
    raises('"trade", got "x"', options, { k = 1, target = "x" })
    raises("lot must be", options, { k = 1, lot = { 1, "2" } })
    raises("the options must be a table", options, 3)
  end)
end)
