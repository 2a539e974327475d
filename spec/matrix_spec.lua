local kbp = require "kbp"
local raises = require("spec.support").raises

describe("kbp.matrix", function()
  local m = kbp.matrix { { 1, 2 }, { 3, 4 }, { 5, 6 } }

  it("gives back its numbers", function()
    assert.same({ 3, 2, 4 }, { m.rows, m.cols, m:get(2, 2) })
    assert.same({ 5, 6 }, m:row(3))
    assert.same({ 2, 4, 6 }, m:column(2))
    assert.same({ { 3, 4 }, { 5, 6 } }, m:slice(2):totable())
    assert.same({ { 2 }, { 4 } }, m:slice(1, 2):select({ 2 }):totable())
    assert.equal("kbp.matrix (3 by 2)", tostring(m))
  end)

  it("names what is wrong", function()
    raises("row 2 has 1 values but row 1", kbp.matrix, { { 1, 2 }, { 3 } })
    raises("row 1, column 2 must be a number", kbp.matrix, { { 1, "2" } })
    raises("row 1 must be an array", kbp.matrix, { 1, 2 })
    raises("must be a matrix or an array of rows, got nil", kbp.matrix)
    raises("row must be a whole number from 1 to 3, got 4", m.get, m, 4, 1)
  end)
end)
