local experiments = require "spec.support.experiments"
local kbp = require "kbp"
local markets = require "spec.support.markets"
local support = require "spec.support"

local function noise(dates)
  local prices = markets.generate({ markets.noise() }, #dates, 1)
  return kbp.series { dates = dates, values = prices.values }
end

local function months(count)
  local dates = {}
  for i = 0, count - 1 do
    dates[i + 1] = ("%d-%02d-28"):format(1990 + i // 12, i % 12 + 1)
  end
  return dates
end

local function settings_for(dates)
  return kbp.experiment({ prices = noise(dates) }).settings
end

describe("the defaults", function()
  it("are the paper's on a long daily file", function()
    local s = settings_for(markets.dates(2000))
    assert.same({ 1, 22, 252, 378 }, s.features)
    assert.same(
      { 30, 8, 7, 1008, 252 },
      { s.window, s.stride, s.trim, s.train, s.periods }
    )
  end)

  it("scale to five years of days and twenty of months", function()
    for _, case in ipairs {
      { markets.dates(1260), { 1, 14, 159, 238 }, 635 },
      { months(240), { 1, 2, 12, 18 }, 121 },
    } do
      local result = kbp.experiment({ prices = noise(case[1]), k = 5 }):run()
      assert.same(case[2], result.settings.features)
      assert.equal(case[3], result.settings.train)
      assert.is_true(#result.strategies.kbp.returns > #case[1] / 4)
    end
  end)

  it("fit the training to what a long feature leaves", function()
    local function settle(rows)
      local prices = noise(markets.dates(rows))
      return kbp.experiment({ prices = prices, features = { 252 } }).settings
    end
    support.raises("335 are needed", settle, 334)
    assert.same({ 79, 132 }, { settle(335).train, settle(450).train })
  end)

  it("shrink the labels' cost within the day, so that paths trade", function()
    local bars = noise(markets.dates(780, 78))
    local calm = experiments.alter(bars, function(price)
      return price ^ 0.03
    end)
    local result = kbp.experiment({ prices = calm, k = 5 }):run()
    support.near(0.005 / math.sqrt(78), result.settings.label_cost, 1e-18)
    assert.is_true(result.strategies.kbp.stats.leverage > 0)
    assert.equal(0.005, settings_for(months(240)).label_cost)
  end)

  it("fit any file that is as long as a refusal asks", function()
    support.raises("87 are needed", settings_for, markets.dates(86))
    for rows = 87, 110 do
      assert.equal(79, settings_for(markets.dates(rows)).train)
    end
  end)

  it("count the periods of five-minute bars by trading hours", function()
    assert.equal(19656, settings_for(markets.dates(780, 78)).periods)
  end)
end)

describe("the least that can be run", function()
  it("has two test periods, whatever the lag and the windows", function()
    for _, case in ipairs {
      { train = 76, lag = 0 },
      { train = 526, lag = 150 },
      { train = 243, lag = 1, window = 40, stride = 80, trim = 19 },
      { train = 49, lag = 1, window = 2 },
    } do
      case.prices = experiments.prices(1, 20 + case.train + case.lag + 3)
      for _, strategy in pairs(experiments.run(case).strategies) do
        assert.equal(2, #strategy.returns)
      end
    end
  end)
end)

describe("rank = false", function()
  it("turns to a low rank when exact fits would be too large", function()
    local settings = kbp.experiment({
      prices = experiments.prices(),
      preset = "paper",
    }).settings
    local recipe = require("kbp.experiment.strategies").krr_sign(settings)
    local make = recipe.learners[1].make
    assert.is_nil(make(20, 4000, 1).options.rank)
    assert.equal(512, make(20, 4001, 1).options.rank)
    assert.equal(512, make(4, 2000, 5).options.rank)
  end)
end)

describe("the paper's preset", function()
  it("is literal, and gives way to an option", function()
    local prices = experiments.prices()
    local s =
      kbp.experiment({ prices = prices, preset = "paper", lag = 2 }).settings
    for name, value in pairs {
      structure = { "joint" },
      kernel = { "gaussian" },
      sigma = 3,
      lambda = 10,
      rank = false,
      weighted = false,
      holdings = true,
      target = "trade",
      compound = true,
      speed = 1,
      cost = 0,
      lag = 2,
    } do
      assert.same(value, s[name], name)
    end
  end)
end)

describe("a result's settings", function()
  it("repeat the run, on any number of threads", function()
    local first =
      kbp.experiment({ prices = experiments.prices(), k = 50 }):run()
    local again =
      kbp.experiment(experiments.with(first.settings, { threads = 1 })):run()
    for name, strategy in pairs(first.strategies) do
      assert.same(strategy.returns, again.strategies[name].returns)
      assert.same(strategy.stats, again.strategies[name].stats)
    end
  end)

  it("leave a given model unfitted", function()
    local model = kbp.linear {}
    local result = experiments.run { model = model, structure = "separate" }
    assert.is_nil(model.rows)
    assert.same(
      { ["separate model"] = 1 },
      result.strategies.kbp.choices[1].weights
    )
  end)
end)

describe("progress", function()
  it("is reported for each stage", function()
    local stages = {}
    local function progress(stage, done, total)
      assert.is_true(done <= total)
      stages[#stages + 1] = stage ~= stages[#stages] and stage or nil
    end
    experiments.run(
      { strategies = { "kbp", "krr_sign" } },
      { progress = progress }
    )
    assert.same({ "features", "labels", "kbp", "krr_sign" }, stages)
  end)
end)

describe("bad input", function()
  local prices = experiments.prices()
  local function returning(value)
    return function()
      return value
    end
  end
  local oil = experiments.alter(prices, function(price, row, column)
    return row == 3 and column == 2 and -36.98 or price
  end)
  local late = kbp.series { dates = { "2001-01-01" }, values = { { 0.01 } } }

  for _, case in ipairs {
    { 'did you mean "window"', windw = 20 },
    { "prices must be a series", prices = { { 1, 2 } } },
    { "B is -36.98 on 2000-01-05", prices = oil },
    { "too few rows: 114 are needed", prices = prices:slice(1, 113) },
    { "train must be at least 79", train = 30 },
    { 'did you mean "sharpe"', utility = "sharp" },
    {
      "cannot fit every window",
      utility = kbp.utility("information", { benchmark = { 0, 0 } }),
    },
    {
      'two are named "feature2"',
      features = { { name = "feature2", compute = print }, print },
    },
    { "k must be a whole number", k = 0 / 0 },
    { "trim 15 leaves nothing", trim = 15 },
    { "the features look back 20 rows", warmup = 5 },
    { "features must be", features = { 1, -5 } },
    { 'did you mean "lookback"', features = { compute = print, lookbak = 1 } },
    { "cost has 2 numbers, for 3 assets", cost = { 0.1, 0.1 } },
    { "cost has no number for C", cost = { A = 0, B = 0, c = 0 } },
    { "label_cost of B must be", label_cost = { 0, -1, 0 } },
    { "4 looks like a percentage", risk_free = 4 },
    { "2 rates, for 190 rows", risk_free = { 0.01, 0.01 } },
    { "risk_free starts on 2001-01-01", risk_free = late },
    { "risk_free must have one column", risk_free = prices },
    { "speed must be", speed = 0 },
    { "volatility must be", volatility = 10 },
    { "strategies must be", strategies = { "kbp", "best" } },
    { "model must be", model = {} },
    {
      "needs several models",
      model = experiments.spy(),
      structure = "separate",
    },
    { "what model makes must be", model = returning(3) },
    { "the model's prediction[1] is NaN", model = experiments.spy(0 / 0) },
    {
      "predicted 1 numbers, for 3 assets",
      model = { fit = returning(), predict = returning { 1 } },
    },
    { "feature1 must return a finite number", features = returning "x" },
    { "but gave NaN", features = returning(0 / 0) },
    { "slow must return", features = { name = "slow", compute = returning() } },
    {
      "numbers, but",
      features = function(history)
        return history.values:column(1)
      end,
    },
    { "utility", utility = returning "x" },
  } do
    local words = table.remove(case)
    it("is named: " .. words, function()
      support.raises(words, experiments.run, case)
    end)
  end

  it("past the limit on assets is refused", function()
    local wide = markets.generate(markets.times(501, markets.noise()), 2, 1)
    support.raises("limit of 500 assets", kbp.experiment, { prices = wide })
  end)

  it(
    "from a callback arrives unchanged, and the experiment runs again",
    function()
      local failure, failing = {}, true
      local function utility(returns)
        return failing and error(failure) or kbp.metrics.sharpe(returns)
      end
      local experiment =
        kbp.experiment { prices = prices, k = 5, utility = utility }
      assert.equal(failure, select(2, pcall(experiment.run, experiment)))
      failing = false
      local built_in = kbp.experiment { prices = prices, k = 5 }
      support.near(
        built_in:run().strategies.kbp.returns,
        experiment:run().strategies.kbp.returns,
        1e-12
      )
    end
  )
end)
