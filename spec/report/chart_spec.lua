local axis = require "kbp.report.axis"
local chart = require "kbp.report.chart"
local csv = require "kbp.report.csv"
local format = require "kbp.report.format"
local html = require "kbp.report.html"
local page = require "kbp.report.page"
local support = require "spec.support"

local function labels(scale)
  local shown = {}
  for i, tick in ipairs(scale.ticks) do
    shown[i] = tick[2]
  end
  return table.concat(shown, "|")
end

local function path_of(figure, class)
  return figure.markup:match('class="' .. class .. '[^"]*" d="([^"]*)"')
end

describe("markup", function()
  it("escapes text and attributes", function()
    local node = html.p { title = '"><x', "<b>&", false, { html.i { "a" } } }
    assert.equal(
      '<p title="&quot;&gt;&lt;x">&lt;b&gt;&amp;<i>a</i></p>',
      node.markup
    )
  end)
end)

describe("a number format", function()
  it("groups thousands, and names what is not finite", function()
    assert.equal("-123,456", format.count(-123456))
    assert.equal("1,000,000", format.general(1e6))
    assert.equal("0.1235", format.general(0.123456))
    assert.equal("0.0%", format.percent(1)(-1e-9))
    assert.equal("-inf", format.fixed(2)(-math.huge))
    assert.equal("n/a", format.fixed(2)(0 / 0))
  end)
end)

describe("an axis", function()
  it("has round ticks", function()
    local percent = axis.numbers({ { -0.011, 0.034 } }, { percent = true })
    assert.equal("-1%|0%|1%|2%|3%", labels(percent))
    local log = axis.numbers({ { 1, 2e4 } }, { log = true })
    assert.equal("1|10|100|1k|10k", labels(log))
  end)

  it("has a few distinct ticks on its range, at any scale", function()
    math.randomseed(1)
    for _ = 1, 2000 do
      local low = support.normal() * 10 ^ math.random(-20, 20)
      local span = math.abs(low) * math.random(0, 9) * 10 ^ math.random(-18, 3)
      local scale = axis.numbers { { low, low + span, 0 / 0, math.huge } }
      assert(#scale.ticks >= 2 and #scale.ticks <= 8, labels(scale))
      for i, tick in ipairs(scale.ticks) do
        assert(math.abs(scale.place(tick[1]) - 0.5) < 0.501, labels(scale))
        assert(i == 1 or tick[2] ~= scale.ticks[i - 1][2], labels(scale))
      end
    end
  end)

  it("labels dates by the largest unit that changes often enough", function()
    for expected, template in pairs {
      ["2002|2003|2004"] = "200%d-01-05",
      ["Feb 2003|Mar 2003|Apr 2003"] = "2003-0%d-05",
      ["2 May|3 May|4 May"] = "2003-05-0%d 09:30:00",
      ["09:32|09:33|09:34"] = "2003-05-01 09:3%d:00",
      ["2003-05-01 09:30:01"] = "2003-05-01 09:30:0%d",
    } do
      local dates = {}
      for i = 1, 4 do
        dates[i] = template:format(i)
      end
      assert.equal(expected, labels(axis.dates(dates)))
    end
  end)
end)

describe("a line chart", function()
  it("thins a long series, and keeps its spikes", function()
    local x, values = {}, {}
    for i = 1, 50000 do
      x[i], values[i] = i, math.sin(i)
    end
    values[12345], values[23456] = 77.5, -33.5
    local figure =
      chart.line { x = x, series = { { name = "a", values = values } } }
    assert.is_true(#figure.markup < 40000)
    assert.matches("\t12,345\t77.5\n", figure.markup, 1, true)
    assert.matches("\t23,456\t-33.5\n", figure.markup, 1, true)
    assert.matches(" 494 74 ", path_of(figure, "line"), 1, true)
  end)

  it("breaks where a value is not finite", function()
    local series = { { name = "a", values = { 0, 1, math.huge, 0 / 0, 1 } } }
    local figure = chart.line { x = { 0, 1, 2, 3, 4 }, series = series }
    assert.equal("M0 2000 500 77M2000 77h1", path_of(figure, "line"))
  end)

  it("fills an area to zero, and makes room for its marks", function()
    local figure = chart.area {
      x = { 0, 1 },
      series = { { name = "a", values = { 1, 2 } } },
      marks = { { y = 25, label = "goal" } },
    }
    assert.equal("M0 1923 2000 1846 2000 2000 0 2000Z", path_of(figure, "band"))
    assert.matches("bottom:96.15%;", figure.markup, 1, true)
  end)
end)

describe("a histogram", function()
  it("gives each bin its share, and colours the tail", function()
    local figure = chart.histogram { values = { 0, 0.5, 0.7, 60 }, tail = 60 }
    assert.matches("\t0 to 1\t75.00%\n", figure.markup, 1, true)
    assert.matches("\t59 to 60\t25.00%", figure.markup, 1, true)
    assert.matches(" 1394Z$", path_of(figure, "bars ink2"))
    assert.matches(" 2000Z$", path_of(figure, "bars ink1"))
  end)
end)

describe("a heat map", function()
  it("averages dates into columns", function()
    local dates, values = {}, {}
    for i = 1, 480 do
      dates[i], values[i] = (1500 + i) .. "-01-01", i
    end
    local markup = chart.heatmap {
      names = { "a\tb" },
      dates = dates,
      values = { values },
    }.markup
    assert.matches("Mean of 1501-01-01 to 1502-01-01\t", markup, 1, true)
    assert.matches("\na b\t1.5\t3.5\t", markup, 1, true)
  end)
end)

describe("a table", function()
  it("formats by row, and shades by sign and size", function()
    local markup = chart.table {
      columns = { "", "x", "y" },
      rows = {
        { "a", 0.5, false, format = format.percent(0) },
        { "b", -1, "" },
      },
      shaded = 2,
    }.markup
    assert.matches('--above)/0.30)">50%</td><td></td>', markup, 1, true)
    assert.matches('--below)/0.60)">-1</td>', markup, 1, true)
  end)
end)

describe("CSV text", function()
  it("keeps text from being run or split", function()
    assert.equal(
      '\'=1+1,"a,""b""",\' @x,"\'-a\nb"\n-1.5,,true,\'+1\n',
      csv.rows(
        { "=1+1", 'a,"b"', " @x", "-a\nb" },
        { { -1.5, 0 / 0, true, "+1" } }
      )
    )
    assert.equal(
      "date,'=A\n2003-01-02,-0.25\n",
      csv.dated({ "2003-01-02" }, { "=A" }, { { -0.25 } })
    )
  end)
end)

describe("writing a page", function()
  it("makes the folders, and writes the files beside it", function()
    local folder <close> = support.scratch()
    local path = page.write(
      folder "a/b",
      "p.html",
      { title = "T" },
      { x = "y" }
    )
    assert.equal(folder "a/b/p.html", path)
    assert.matches("<h1>T</h1>", support.read(path))
    assert.equal("y", support.read(folder "a/b/x"))
  end)

  it("names a folder that cannot be made", function()
    local folder <close> = support.scratch()
    local file = support.write(folder "file", "")
    local path, message = page.write(file .. "/a", "p.html", { title = "T" })
    assert.is_nil(path)
    assert.matches("cannot make the folder " .. file, message, 1, true)
    support.raises(
      "the folder must be",
      page.write,
      "",
      "p.html",
      { title = "T" }
    )
  end)
end)
