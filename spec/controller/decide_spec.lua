local experiments = require "spec.support.experiments"
local kbp = require "kbp"
local markets = require "spec.support.markets"
local support = require "spec.support"

local prices = experiments.prices()

local function spread(history)
  local last = history.values:row(history.values.rows)
  return math.log(last[1] / last[2])
end

local function age(history)
  return math.sin(history.values.rows)
end

local LUA_FEATURES =
  { 5, { name = "spread", compute = spread, lookback = 0 }, age }

local function train(options)
  return experiments.run(experiments.with({ strategies = "kbp" }, options))
end

describe("a controller trained up to a date", function()
  for name, options in pairs {
    defaults = {},
    ["the paper's preset"] = { preset = "paper", rank = false },
    ["holdings under a lag"] = { holdings = true, lag = 2, speed = 0.3 },
    ["Lua features"] = { features = LUA_FEATURES, warmup = 20 },
    ["no volatility target"] = { volatility = false },
  } do
    it("decides there as the walk-forward did, with " .. name, function()
      local whole = train(options)
      local decided = whole.strategies.kbp.decisions.positions
      for _, row in ipairs { 120, 133, 143, 190 } do
        local history = prices:slice(1, row)
        local settings = experiments.with(whole.settings, { prices = history })
        local trained = kbp.experiment(settings):run().controller
        local loaded =
          assert(kbp.loads(trained:dump(), { features = options.features }))
        local expected, holdings =
          decided:row(row - 110), decided:row(row - 111)
        assert.same(expected, (trained:decide(history, holdings)))
        for _, form in ipairs {
          history,
          history:select { "C", "A", "B" },
          history.values,
          history.values:totable(),
        } do
          assert.same(expected, (loaded:decide(form, holdings)))
        end
      end
    end)
  end
end)

describe("decide", function()
  local controller = train({ speed = 0.25 }).controller
  local position, aim = controller:decide(prices)

  it("moves the share `speed` of the way to its aim", function()
    local moved = controller:decide(prices, { 0.1, -0.2, 0 })
    support.near(-0.2 + (aim[2] + 0.2) / 4, moved[2], 1e-15)
    support.near(aim[2] / 4, position[2], 1e-15)
  end)

  it("reads only the last `history` rows", function()
    local rows = prices.values:totable()
    for row = 1, #rows - controller.history do
      rows[row] = false
    end
    assert.equal(64, controller.history)
    assert.same(position, (controller:decide(rows)))
  end)

  it("finds its assets by name", function()
    assert.same(position, (controller:decide(prices:select { "C", "A", "B" })))
  end)

  it("keeps no memory", function()
    local rows = prices.values:totable()
    local function memory_after(calls)
      for _ = 1, calls do
        controller:decide(rows, position)
      end
      collectgarbage()
      return collectgarbage "count"
    end
    local before = memory_after(10)
    assert.is_true(memory_after(2000) - before < 8)
  end)

  local function last_row(row)
    local rows = prices.values:totable()
    rows[#rows] = row
    return rows
  end

  for words, case in pairs {
    ["trades A, B, C, but the prices lack B"] = { prices:select { "A", "C" } },
    ["needs 64 rows of prices, got 63"] = { prices:slice(1, 63) },
    ["2 columns, for 3 assets"] = { prices.values:select { 1, 2 } },
    ["row 190 must be an array of 3 prices"] = { last_row { 1, 2 } },
    ["row 190, column 2 must be a finite number above zero, got NaN"] = {
      last_row { 1, 0 / 0, 3 },
    },
    ["above zero, got -1"] = { kbp.matrix(last_row { 1, 2, -1 }) },
    ["got a string"] = { last_row { 1, 2, "3" } },
    ["prices must be a series"] = { "prices.csv" },
    ["holdings has 1 numbers, for 3 assets"] = { prices, { 0 } },
    ["holdings must be"] = { prices, { 0, 0, math.huge } },
  } do
    it("names the fault: " .. words, function()
      support.raises(words, controller.decide, controller, table.unpack(case))
      assert.same(position, (controller:decide(prices)))
    end)
  end
end)

describe("a saved controller", function()
  it("says which Lua features it needs", function()
    local trained = train({ features = LUA_FEATURES }).controller
    local loaded, message = kbp.loads(trained:dump())
    assert.is_nil(loaded)
    assert.matches('needs the Lua features "spread", "feature2"', message)
    local by_name = { spread = spread, feature2 = age }
    loaded = assert(kbp.loads(trained:dump(), { features = by_name }))
    assert.same(trained:decide(prices), (loaded:decide(prices)))
  end)

  it("cannot hold a model written in Lua", function()
    local trained = train({ model = experiments.spy() }).controller
    support.raises("written in Lua cannot be saved", trained.dump, trained)
  end)

  it("is refused if its parts do not fit together", function()
    local saved = require "kbp.saved"
    local loaded, message = kbp.loads(saved.dump("controller", { lag = 1 }))
    assert.is_nil(loaded)
    assert.matches("is required", message)
  end)

  it("decides in a new process without io, os or another rock", function()
    local folder <close> = support.scratch()
    local trained = train({}).controller
    assert(trained:save(folder "c.kbp"))
    local host = [[
      local bytes, bars = io.open(arg[1], "rb"):read "a", {}
      for line in io.lines(arg[2]) do
        local cells = line:match "^%d.-,(.*)"
        bars[#bars + 1] = cells and load("return {" .. cells .. "}")()
      end
      io, os, package.loaded.io, package.loaded.os = nil, nil, nil, nil
      table.insert(package.searchers, 1, function(name)
        assert(name:find "^kbp", name)
      end)
      local controller = assert(require("kbp").loads(bytes))
      print(("%a %a %a"):format(table.unpack((controller:decide(bars)))))
    ]]
    local output, errors = support.run(
      support.lua,
      support.write(folder "host.lua", host),
      folder "c.kbp",
      support.write(folder "p.csv", markets.csv(prices))
    )
    assert.equal("", errors)
    assert.equal(
      ("%a %a %a\n"):format(table.unpack((trained:decide(prices)))),
      output
    )
  end)
end)
