local data = require "spec.data.support"

-- A file of these prices, on days from the 13th.
local function file(cells, delimiter, date)
  local rows = { "date" .. (delimiter or "\t") .. "A" }
  for i, cell in ipairs(cells) do
    local day = (date or "2024-01-%02d"):format(12 + i)
    rows[i + 1] = day .. (delimiter or "\t") .. cell
  end
  return table.concat(rows, "\n")
end

local function read(text, options)
  return assert(data.read(text, options)).values:column(1)
end

describe("a number", function()
  for expected, forms in pairs {
    [1234.5] = "1,234.5|1.234,5|1'234.50|1’234,5|1 234,5|1\u{A0}234.5|+1234.5|"
      .. "1\u{202F}234,5|$1,234.50|1.234,50 €|US$ 1234.5|CHF 1'234.50|"
      .. "1234,5 zł|1.2345E+03|12345e-1|123450%|001234.500",
    [-1234.5] = "-1234.5|−1 234,5|(1,234.5)|-$1,234.5|$-1234.5|($1234.5)|"
      .. "$ (1,234.50)|1234,5-",
    [1234567] = "1,234,567|1.234.567|12,34,567|₹1234567|1234567.",
    [0.125] = ".125|0,125|0.125|,125",
  } do
    it("reads as " .. expected, function()
      for form in forms:gmatch "[^|]+" do
        assert.same({ expected }, read(file { form }), form)
      end
    end)
  end

  it("may be missing", function()
    local marks =
      "|.|-|--|NA|n/a|NaN|null|None|#N/A N/A|#DIV/0!|ND|$ -|—|<NA>|"
    for mark in marks:gmatch "([^|]*)|" do
      local series = assert(data.read(file { "1.5", mark, "2.5" }))
      assert.same({ "2024-01-13", "2024-01-15" }, series.dates, mark)
      assert.equal(1, series.reading.dropped)
    end
  end)

  it("is refused, with its line, if it is anything else", function()
    for _, cell in ipairs {
      "about 3",
      "inf",
      "1.2.3",
      "1,23,4",
      "1.5K",
      "110'16",
      "１２",
    } do
      data.refuses(('line 3: "%s"'):format(cell), file { "1.5", cell, "2.5" })
    end
    data.refuses("too large", file { "1e999" })
    data.refuses("is not a price", file { "1.5", ("1"):rep(65) })
  end)

  it("is the double nearest to its digits", function()
    math.randomseed(1)
    local rows, expected = {}, {}
    for i = 1, 3000 do
      local x = math.random() * 10 ^ math.random(-30, 30)
      x = i % 2 == 0 and math.random() * 10 ^ math.random(-3, 17) or x
      local forms = { "%.17g", "%.16g", "%.19g", "%.25g", "%.4f", "%.8e" }
      local cell = forms[math.random(#forms)]:format(x)
      rows[i], expected[i] = ("%d,%s"):format(1e9 + i, cell), tonumber(cell)
    end
    rows[3001], expected[3001] = "1000003001,9007199254740993", 2 ^ 53
    rows[3002], expected[3002] = "1000003002,9007199254740993.01", 2 ^ 53 + 2
    assert.same(expected, read("time,A\n" .. table.concat(rows, "\n")))
  end)
end)

describe("the decimal mark", function()
  it("is decided by any row of the column", function()
    assert.same({ 1.234, 1.25 }, read(file { "1,234", "1,25" }))
    assert.same({ 1234, 999.5 }, read(file { "1,234", "999.5" }))
    assert.same({ 1234, 999.5 }, read(file { "1.234", "999,5" }))
    assert.same({ 1.004, 0.998 }, read(file { "1,004", "0,998" }))
  end)

  it("is decided by the whole numbers among them", function()
    assert.same({ 998, 1004 }, read(file({ "998", "1.004" }, ";")))
    assert.same({ 5, 5.004 }, read(file { "5", "5,004" }))
  end)

  it("is decided by other columns", function()
    local head = "Date,Price,Change %\n"
    assert.same({ 38000 }, read(head .. '2024-01-13,"38,000",1.5%'))
    assert.same({ 38 }, read(head .. '2024-01-13,"38,000","1,5%"'))
  end)

  it("is otherwise the usual one of such a file", function()
    assert.same({ 5.27 }, read(file({ "5.270" }, ",")))
    assert.same({ 5.27 }, read(file { "5.270" }))
    assert.same({ 5.27 }, read(file({ "5,270" }, ";")))
  end)

  it("is asked for when it is in doubt", function()
    local german, quoted =
      file({ "5.270" }, ";", "%02d.01.2024"), file({ '"5,270"' }, ",")
    data.refuses("option decimal", german)
    data.refuses("option decimal", quoted)
    assert.same({ 5270 }, read(german, { decimal = "," }))
    assert.same({ 5270 }, read(quoted, { decimal = "." }))
  end)

  it("must be the same down a column", function()
    data.refuses('line 3: "1,6"', file { "1.5", "1,6" })
    data.refuses('line 3: "1,625"', file { "1.5", "1,625", "1.75" })
    data.refuses('line 2: "1.5"', file { "1.5" }, { decimal = "," })
  end)
end)
