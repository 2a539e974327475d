local browser = require "spec.report.browser"
local experiments = require "spec.support.experiments"
local kbp = require "kbp"
local markets = require "spec.support.markets"
local source = require "kbp.report.source"
local support = require "spec.support"

local in_browser = browser.path and it or pending

local MARKUP = '<img src=x onerror="errors.push(1)">'
local NAMES = { MARKUP, "=SUM(A1)", "</script>&lt;, é" }

local function columns_of(path)
  local columns = {}
  for line in io.lines(path) do
    local column = 0
    for cell in line:gmatch "[^,]+" do
      column = column + 1
      columns[column] = columns[column] or {}
      table.insert(columns[column], tonumber(cell) or cell)
    end
  end
  for _, column in ipairs(columns) do
    columns[table.remove(column, 1)] = column
  end
  return columns
end

describe("an experiment's report", function()
  local folder, result, page

  setup(function()
    folder = support.scratch()
    local prices = experiments.with(experiments.prices(), { names = NAMES })
    result = experiments.run {
      prices = kbp.series(prices),
      utility = kbp.utility("sortino", { floor = 0.001 }),
      cost = { [NAMES[1]] = 0.001, [NAMES[2]] = 0, [NAMES[3]] = 0.002 },
      seed = 7,
    }
    page = support.read(assert(result:report(folder.root)))
  end)

  teardown(function()
    local _ <close> = folder
  end)

  it("has the result's numbers in its CSV files", function()
    local statistics = columns_of(folder "statistics.csv")
    for name, strategy in pairs(result.strategies) do
      local net = columns_of(folder "returns.csv")
      assert.same(strategy.dates, net.date)
      support.near(strategy.returns, net[name], 1e-14)
      local gross = columns_of(folder "gross_returns.csv")[name]
      support.near(strategy.gross_returns, gross, 1e-14)
      local monthly = columns_of(folder "monthly_returns.csv")[name]
      support.near(strategy.monthly.returns, monthly, 1e-14)
      local held = columns_of(folder("positions_" .. name .. ".csv"))
      support.near(strategy.positions:column(2), held["'=SUM(A1)"], 1e-14)
      for row, statistic in ipairs(statistics.statistic) do
        support.near(strategy.stats[statistic], statistics[name][row], 1e-14)
      end
    end
  end)

  it("has settings that repeat the run exactly", function()
    local options = dofile(folder "repeat.lua")
    options.prices = result.settings.prices
    local again = kbp.experiment(options):run()
    assert.same(result.strategies.kbp.returns, again.strategies.kbp.returns)
    assert.same(result.strategies.kbp.stats, again.strategies.kbp.stats)
    assert.matches("seed = 7,", page, 1, true)
  end)

  it("compounds the months into their year", function()
    local wealth = 1
    for _, value in ipairs(result.strategies.kbp.returns) do
      wealth = wealth * (1 + value)
    end
    local year = ("<td>%.1f%%</td></tr></tbody>"):format(100 * (wealth - 1))
    assert.matches(year, page:match "Monthly returns of.*", 1, true)
  end)

  it("refers to nothing outside itself", function()
    assert.is_nil(
      page:find '<[^>]* src="' or page:find "href=" or page:find "://"
    )
  end)

  in_browser("draws, fits and answers the pointer in Chromium", function()
    local seen = browser.look(folder "report.html", 500)
    assert.same({ {}, 0, false }, { seen.errors, seen.images, seen.overflows })
    for _, name in ipairs(NAMES) do
      assert.matches(name, seen.text, 1, true)
    end
    local count = 0
    for title, chart in pairs(seen.charts) do
      assert(chart.drawn and chart.hover and not chart.crowded, title)
      count = count + 1
    end
    assert.equal(8, count)
    local strategy = result.strategies.kbp
    local last = #strategy.dates
    local held = ("%.1f%%"):format(100 * strategy.positions:get(last, 1))
    local hover = seen.charts["By asset"].hover:gsub("%s+", " ")
    assert.equal(
      table.concat({ strategy.dates[last], MARKUP, held }, " "),
      hover
    )
    local wealth = (1 + kbp.metrics.annual_return(strategy.returns)) ^ last
    local growth = seen.charts["Growth of 1"].hover
    support.near(wealth, tonumber(growth:match "kbp%s+(%S+)"), 1e-3)
  end)
end)

describe("the report of an unusual experiment", function()
  local function page_of(options)
    local folder <close> = support.scratch()
    local path = assert(experiments.run(options):report(folder.root))
    return support.read(path)
  end

  it("has no undefined number when prices never move", function()
    local flat = experiments.alter(experiments.prices(), function()
      return 5
    end)
    local page = page_of { prices = flat, cost = 0 }
    assert.is_nil(page:find "%f[%a]nan%f[%A]" or page:find "%f[%a]inf%f[%A]")
    assert.matches("does not show an edge", page, 1, true)
  end)

  it("is about the first strategy where kbp did not run", function()
    local rising = markets.generate(markets.times(6, markets.noise()), 190, 1)
    rising = experiments.alter(rising, function(price, row)
      return price * 1.02 ^ row
    end)
    local page = page_of { prices = rising, strategies = "buy_and_hold" }
    assert.matches("<h1>buy_and_hold on A, B, C, D and 2 more", page, 1, true)
    assert.matches("evidence of an edge", page, 1, true)
    local long = { prices = rising, model = experiments.spy(1), speed = 1 }
    long.volatility = false
    assert.matches("an edge over holding the assets", page_of(long), 1, true)
    local dear = page_of { cost = 0.5, speed = 1, strategies = "krr_sign" }
    assert.matches("lies below zero", dear, 1, true)
  end)

  it("returns a message where it cannot be written", function()
    local folder <close> = support.scratch()
    assert(require("lfs").mkdir(folder "returns.csv"))
    local path, message = experiments.run({}):report(folder.root)
    assert.is_nil(path)
    assert.matches("returns.csv", message, 1, true)
  end)
end)

describe("settings as source", function()
  local function read(value)
    return assert(
      load(
        "return " .. source.value(value),
        "",
        "t",
        { kbp = kbp, error = error }
      )
    )()
  end

  it("read back as they were", function()
    local value = { 0.1 + 0.2, 'a\n"]]', false, ["end"] = { 1 }, ["a b"] = 2 }
    assert.same(value, read(value))
    assert.same({ { 1, 2 } }, read(kbp.matrix { { 1, 2 } }):totable())
    local model = kbp.krr { sigma = 2 }
    assert.same(model.options, read(model).options)
  end)

  it("refuse to run without what cannot be written", function()
    support.raises("supply the Lua function", read, { kbp.utility(read) })
    support.raises("supply the Lua model", read, experiments.spy())
    support.raises("supply the series", read, experiments.prices())
    support.raises("supply the array", read, markets.dates(501))
  end)
end)
