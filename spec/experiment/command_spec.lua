local experiments = require "spec.support.experiments"
local flags = require "kbp.cli.flags"
local kbp = require "kbp"
local markets = require "spec.support.markets"
local options = require "kbp.experiment.options"
local support = require "spec.support"

local prices = experiments.prices()

local function parse(...)
  local parser = require "argparse"()
  flags.configure(parser)
  return flags.options(parser:parse { ... }), parser
end

-- Asserts that the command fails with one line that holds `words`.
local function fails(words, ...)
  local _, errors, status = support.kbp(...)
  assert.equal(1, status)
  assert.matches("^kbp: [^\n]*\n$", errors)
  assert.matches(words, errors, 1, true)
end

describe("the flags", function()
  it("mirror every option that is plain data", function()
    local help = select(2, parse()):get_help()
    for name in pairs(options.schema) do
      if name ~= "prices" and name ~= "model" then
        assert.matches("--" .. name:gsub("_", "-"), help, 1, true)
      end
    end
  end)

  it("read numbers, lists, names and switches", function()
    assert.same(
      {
        k = 1e4,
        features = { 1, 5 },
        cost = { A = 0.1, B = 0 },
        volatility = false,
        weighted = false,
        futures = true,
        risk_free = 0.04,
      },
      (
        parse(
          "-k",
          "1e4",
          "--features=1,5",
          "--cost=A=0.1,B=0",
          "--volatility=false",
          "--no-weighted",
          "--futures",
          "--risk-free=4",
          "--percent"
        )
      )
    )
  end)

  it("take rates from a file, and other options from a script", function()
    local folder <close> = support.scratch()
    local rates = "date,rate\n2000-01-03,5\n2000-01-04,4\n"
    local given = parse(
      "--risk-free=" .. support.write(folder "rates.csv", rates),
      "--percent",
      "--lag=2",
      "--script="
        .. support.write(
          folder "s.lua",
          "return { utility = math.abs, lag = 5 }"
        )
    )
    assert.same({ 0.05, 0.04 }, given.risk_free.values:column(1))
    assert.same({ math.abs, 2 }, { given.utility, given.lag })
  end)
end)

describe("the command", function()
  local folder, file, saved, output, result

  setup(function()
    folder = support.scratch()
    file, saved =
      support.write(folder "p.csv", markets.csv(prices)), folder "c.kbp"
    output = support.kbp("run", file, "-k", 30, "--speed", 0.5, "--save", saved)
    result = kbp.experiment({ prices = prices, k = 30, speed = 0.5 }):run()
  end)

  teardown(function()
    local _ <close> = folder
  end)

  it("run prints each strategy's statistics", function()
    assert.matches(tostring(result), output, 1, true)
    assert.matches("kbp +krr_sign +linear_sign +buy_and_hold", output)
    local ratio = ("%.2f"):format(result.strategies.kbp.stats.information_ratio)
    assert.equal(ratio, output:match "Information ratio +(%S+)")
  end)

  it("run writes a report", function()
    local printed = support.kbp("run", file, "-k", 1, "--report", folder "out")
    assert.matches(folder "out/report.html", printed, 1, true)
    assert.matches("buy_and_hold", support.read(folder "out/report.html"))
  end)

  it("signal keeps an asset's name as JSON text", function()
    local names = { "A\\1", "B", "é" }
    local odd = kbp.series(experiments.with(prices, { names = names }))
    assert(experiments.run({ prices = odd }).controller:save(folder "odd.kbp"))
    local csv = support.write(folder "odd.csv", markets.csv(odd))
    local json = support.kbp("signal", folder "odd.kbp", csv, "--json")
    local assets = require("dkjson").decode(json).assets
    assert.same(names, { assets[1].name, assets[2].name, assets[3].name })
  end)

  it("signal decides as the walk-forward did", function()
    local decided = result.strategies.kbp.decisions.positions
    local holdings = ("--holdings=%.17g,%.17g,%.17g"):format(
      table.unpack(decided:row(decided.rows - 1))
    )
    local json = support.kbp(
      "signal",
      saved,
      file,
      holdings,
      "--json",
      "--capital=1e6",
      "--lot=10"
    )
    local asset = 0
    for position, lots in json:gmatch '"position": (.-),.-"lots": (.-)}' do
      asset = asset + 1
      assert.equal(decided:get(decided.rows, asset), tonumber(position))
      local exact = position * 1e6 / (10 * prices.values:get(190, asset))
      assert.is_true(math.abs(exact - math.tointeger(lots)) <= 0.5)
    end
    assert.equal(3, asset)
  end)

  it("signal starts from a flat book by default", function()
    local position, aim = result.controller:decide(prices)
    local row = ("0.0000 +%.4f +%.4f\n")
      :format(position[1], aim[1])
      :gsub("%-", "%%-")
    assert.matches(row, (support.kbp("signal", saved, file)))
  end)

  it("signal counts lots at the price of the contract held", function()
    local lines = { "date,contract,price" }
    for row, date in ipairs(prices.dates) do
      local price = prices.values:get(row, 1)
      lines[#lines + 1] = ("%s,200006,%.2f"):format(date, price)
      lines[#lines + 1] = ("%s,200103,%.2f"):format(date, 2 * price)
    end
    local path = support.write(folder "OIL.csv", table.concat(lines, "\n"))
    local rolled = experiments.run { prices = assert(kbp.roll(path)) }
    assert(rolled.controller:save(folder "oil.kbp"))
    local json = support.kbp(
      "signal",
      folder "oil.kbp",
      path,
      "--roll",
      "--capital=1e9",
      "--json"
    )
    local oil = require("dkjson").decode(json).assets[1]
    assert.matches("^2001%-?03$", oil.contract)
    support.near(2 * prices.values:get(190, 1), oil.price, 0.005)
    assert.is_true(math.abs(oil.position * 1e9 / oil.price - oil.lots) <= 0.5)
  end)

  it("signal takes a Lua kernel and features from the run's script", function()
    local script = "--script="
      .. support.write(
        folder "own.lua",
        [[return {
          features = { 5, function(past) return past.values.rows % 3 end },
          model = require("kbp").krr {
            kernel = function(x, y) return x[1] * y[1] end,
          },
          k = 1, strategies = "kbp",
        }]]
      )
    support.kbp("run", file, script, "--save", folder "own.kbp")
    fails("needs the Lua features", "signal", folder "own.kbp", file)
    local printed = support.kbp("signal", folder "own.kbp", file, script)
    assert.matches(
      "^Decided on " .. prices.dates[190]:gsub("-", "%%-"),
      printed
    )
  end)

  it("run does not save over a file of the user's", function()
    fails("which kbp did not save", "run", file, "--save", file)
    assert.equal(markets.csv(prices), support.read(file))
  end)

  it("fails if its output finds the disk full", function()
    local commands = { 'run "$1" -k 1', 'inspect "$1"', "cvar blackjack" }
    for _, words in ipairs(commands) do
      local script = '"$0" lua/kbp/cli/kbp ' .. words .. " >/dev/full"
      local _, errors, status =
        support.run("sh", "-c", script, support.lua, file)
      assert.equal(1, status)
      assert.matches("standard output: No space left", errors)
    end
  end)

  it("fails in one line that names the cause", function()
    local function written(series)
      return support.write(folder "other.csv", markets.csv(series))
    end
    local bars =
      kbp.series(experiments.with(prices, { dates = markets.dates(190, 78) }))
    fails("k must be a whole number", "run", file, "-k", "many")
    fails("too few rows", "run", written(prices:slice(1, 50)))
    fails("missing.csv", "run", folder "missing.csv")
    fails("nowhere", "run", file, "-k", 1, "--save", folder "nowhere/c.kbp")
    fails(
      "--save needs kbp",
      "run",
      file,
      "--strategies=krr_sign",
      "--save",
      saved
    )
    fails(
      "the prices lack C",
      "signal",
      saved,
      written(prices:select { "A", "B" })
    )
    fails("needs 64 rows", "signal", saved, written(prices:slice(1, 40)))
    fails(
      "daily prices, but these are 5-minute",
      "signal",
      saved,
      written(bars)
    )
    fails("--holdings has 1 numbers", "signal", saved, file, "--holdings=0.1")
    fails("--lot needs --capital", "signal", saved, file, "--lot=5")
    fails("not saved by kbp", "signal", file, file)
    fails(
      "truncated",
      "signal",
      support.write(folder "cut.kbp", support.read(saved):sub(1, 500)),
      file
    )
    assert(kbp.linear({}):fit({ { 1 }, { 2 } }, { 1, 2 }):save(folder "m.kbp"))
    fails("is not a controller", "signal", folder "m.kbp", file)
  end)
end)
