local experiments = require "spec.support.experiments"
local kbp = require "kbp"
local lfs = require "lfs"
local markets = require "spec.support.markets"
local support = require "spec.support"

local PRICES = experiments.prices()
local SMALL = {
  prices = PRICES,
  k = 20,
  features = { 1, 5, 20 },
  train = 90,
  kernel = "linear",
  structure = "shared",
  grid = { cost = { 0, 0.01 }, lag = { 0, 3 } },
}

local function sweep(options)
  return kbp.sweep(experiments.with(SMALL, options))
end

local function job_files(folder)
  local paths = {}
  for name in lfs.dir(folder.root) do
    paths[#paths + 1] = name:find "^job%-.*%.kbp$" and folder(name) or nil
  end
  return paths
end

describe("a sweep", function()
  it("ranks what each experiment gives, on the dates that all share", function()
    local ranking = sweep({}):run()
    assert.equal(4, #ranking.trials)
    assert.equal(ranking.trials[1], ranking.best)
    for i, trial in ipairs(ranking.trials) do
      local options =
        experiments.with(SMALL, trial.choices, { strategies = "kbp" })
      options.grid = nil
      local alone = kbp.experiment(options):run().strategies.kbp
      assert.same(alone.stats, trial.stats)
      local first = 4 - trial.choices.lag
      assert.same({ table.unpack(alone.dates, first) }, ranking.dates)
      local shared = { table.unpack(alone.excess_returns, first) }
      local ratio =
        kbp.metrics.sharpe(shared, { periods = trial.settings.periods })
      support.near(ratio, trial.information_ratio, 1e-12)
      assert.is_true(i == 1 or ratio <= ranking.trials[i - 1].information_ratio)
      assert.equal(ratio > ranking.luck, trial.deflated > 0.5)
    end
  end)

  it("searches once for all the jobs that can share labels", function()
    local calls = 0
    local function counted(returns)
      calls = calls + 1
      return returns[1]
    end
    local function calls_of(grid)
      calls = 0
      sweep({ utility = counted, speed = 1, grid = grid }):run()
      return calls
    end
    local once = calls_of { window = { 10, 12 } }
    assert.equal(
      once,
      calls_of { cost = { 0, 0.01, 0.02 }, window = { 10, 12 } }
    )
  end)

  it("resumes after a failure, and runs again what was damaged", function()
    local folder <close> = support.scratch()
    local stopped = sweep { folder = folder.root }
    support.raises("stop", stopped.run, stopped, {
      progress = function(done)
        assert(done < 3, "stop")
      end,
    })
    assert.equal(3, #job_files(folder))
    support.write(job_files(folder)[1], "half a file")
    local resumed = sweep { folder = folder.root, threads = 1 }
    assert.matches("2 of 4 jobs have no result", select(2, resumed:merge()))
    assert.same({ ran = 2, kept = 2 }, resumed:run_shard(1, 1))
    assert.equal(tostring(sweep({}):run()), tostring(resumed:merge()))
  end)

  it("keeps a result only for the same prices and options", function()
    local folder <close> = support.scratch()
    local function kept(options)
      local base = { folder = folder.root, grid = { lag = { 1 } } }
      local made = sweep(experiments.with(base, options))
      return made:run_shard(1, 1).kept == 1
    end
    local nudged = experiments.alter(PRICES, function(price, row, column)
      return row == 7 and column == 2 and price * (1 + 2e-16) or price
    end)
    local function with(change)
      return kbp.series(experiments.with(PRICES, change))
    end
    local function rates(rate)
      return kbp.series {
        dates = { "1999-01-01" },
        names = { "r" },
        values = { { rate } },
      }
    end
    for _, options in ipairs {
      {},
      { prices = nudged },
      { prices = with { names = { "A", "B", "Z" } } },
      { prices = with { dates = { table.unpack(markets.dates(191), 2) } } },
      { seed = 2 },
      { utility = kbp.utility("sharpe", { floor = 1 }) },
      { utility = kbp.utility("sharpe", { floor = 2 }) },
      { risk_free = rates(0.01) },
      { risk_free = rates(0.02) },
      { model = kbp.krr { lambda = 1 } },
      { model = kbp.krr { lambda = 2 } },
    } do
      assert.same({ false, true }, { kept(options), kept(options) })
    end
    assert.is_true(kept { grid = { seed = { 2 } } })
  end)

  it("takes no other job's file for its own", function()
    local folder <close> = support.scratch()
    local options = { folder = folder.root, grid = { lag = { 0, 1 } } }
    sweep(options):run()
    local paths = job_files(folder)
    support.write(paths[1], support.read(paths[2]))
    assert.same({ ran = 1, kept = 1 }, sweep(options):run_shard(1, 1))
  end)

  it("resumes jobs with Lua code only under the same revision", function()
    local folder <close> = support.scratch()
    local function step(t)
      return function(returns)
        return returns[t]
      end
    end
    local function counts(revision, ...)
      local grid = { utility = { ... } }
      local made =
        sweep { folder = folder.root, revision = revision, grid = grid }
      return made:run_shard(1, 1)
    end
    support.raises("give revision", counts, nil, step(1))
    assert.same({ ran = 2, kept = 0 }, counts("a", step(1), step(2)))
    assert.same({ ran = 0, kept = 2 }, counts("a", step(1), step(2)))
    assert.same({ ran = 1, kept = 0 }, counts("b", step(1)))
    assert.same({ ran = 1, kept = 0 }, counts("b", step(3)))
    assert.same({ ran = 1, kept = 0 }, counts("a", kbp.metrics.mean))
  end)

  it("prints the best twenty", function()
    local seeds = {}
    for seed = 1, 22 do
      seeds[seed] = seed
    end
    local grid = { seed = seeds, strategies = { "buy_and_hold" } }
    assert.matches(
      "\n20 +buy_and_hold[^\n]*\nand 2 more\n",
      tostring(sweep({ grid = grid }):run())
    )
  end)

  it("returns a message where it cannot write", function()
    local folder <close> = support.scratch()
    local ranking, message =
      sweep({ folder = support.write(folder "f", "") }):run()
    assert.is_nil(ranking)
    assert.matches("cannot make the folder", message)
    ranking, message = sweep({ folder = folder "gone" }):run {
      progress = function()
        lfs.rmdir(folder "gone")
      end,
    }
    assert.is_nil(ranking)
    assert.matches("gone/job%-", message)
  end)

  it("names a mistake before any job runs", function()
    local many = markets.dates(101)
    for words, grid in pairs {
      ['"lga" in grid; did you mean "lag"?'] = { lga = { 1 } },
      ["grid.lag must be an array"] = { lag = 1 },
      ["grid must be a table of options"] = {},
      ["k is fixed"] = { k = { 1, 2 } },
      ["prices is fixed"] = { prices = { PRICES } },
      ["lag must be"] = { lag = { 1, -1 } },
      ["{ lag = 1 } twice"] = { lag = { 1, 1 } },
      ["limit of 10000 jobs"] = { lag = many, seed = many },
      ["one strategy"] = { strategies = { { "kbp", "krr_sign" } } },
    } do
      support.raises(words, sweep, { grid = grid })
    end
    local made = sweep {}
    support.raises("shard must be", made.run_shard, made, 3, 2)
    support.raises("with a colon", made.run)
  end)
end)

describe("kbp sweep", function()
  local _, _, lacks_parallel = support.run("parallel", "--version")
  local with_parallel = lacks_parallel == 0 and it or pending
  local FLAGS = "-k 20 --train 90 --kernel linear --grid features=1:5,20 "
    .. "--grid label-cost=0,0.005 --grid risk-free=-0.5 --percent"

  -- The words of the command, with more after them.
  local function command(folder, more)
    local file = support.write(folder "prices.csv", markets.csv(PRICES))
    local words = { support.lua, support.launcher, "sweep", file }
    for word in (FLAGS .. " " .. more):gmatch "%S+" do
      words[#words + 1] = word
    end
    return table.unpack(words)
  end

  with_parallel(
    "gives the same ranking in shards, under GNU parallel",
    function()
      local folder <close> = support.scratch()
      local whole = support.run(command(folder, "--folder " .. folder "whole"))
      local shards = "--folder " .. folder "shards"
      local output, errors = support.run(
        "env",
        "PARALLEL_HOME=" .. folder.root,
        "parallel",
        "--will-cite",
        "--keep-order",
        command(folder, shards .. " --shard {}/3 ::: 1 2 3")
      )
      assert.equal("", errors)
      assert.matches("run: 1%..*run: 1%..*run: 2%.", output)
      local merged = support.run(command(folder, shards .. " --merge"))
      assert.equal(whole:gsub("Jobs run: 4[^\n]*\n", ""), merged)
      local table = support.read(folder "shards/summary.csv")
      assert.equal(support.read(folder "whole/summary.csv"), table)
      assert.matches("^label_cost,features,risk_free,shared_ratio,", table)
      assert.matches('\n0.005,"{ 1, 5 }",-0.005,', table, 1, true)
    end
  )

  it("names a mistake in one line", function()
    local folder <close> = support.scratch()
    local out = "--folder " .. folder.root
    for words, flags in pairs {
      ["need --folder"] = "--shard 1/2",
      ["write I/N"] = out .. " --shard 1",
      ["4 of 4 jobs have no result"] = out .. " --merge",
      ["write NAME=VALUE"] = "--grid lag",
      ["features is in the grid twice"] = "--grid features=3",
      ['did you mean "lag"'] = "--grid lga=1",
    } do
      local _, errors, status = support.run(command(folder, flags))
      assert.matches(words, errors, 1, true)
      assert.matches("^kbp: [^\n]*\n$", errors)
      assert.equal(1, status)
    end
  end)
end)
