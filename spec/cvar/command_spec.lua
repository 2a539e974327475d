local browser = require "spec.report.browser"
local kbp = require "kbp"
local support = require "spec.support"

local PRICES = "examples/data/ecb_rates.csv"

local ENVIRONMENT = [[
return {
  actions = 2,
  reset = function() return { 0 } end,
  step = function(state, action, rng)
    return state, rng:uniform() < 0.5 and 7 or action, true
  end,
}]]

local function command(...)
  local output, errors, status =
    support.kbp("cvar", "--episodes=2000", "--test-episodes=3000", ...)
  assert.same({ "", 0 }, { errors, status })
  return output
end

describe("kbp.cvar.compare", function()
  it("gives what train and evaluate give", function()
    local env, stages = kbp.envs.blackjack(), {}
    local comparison = kbp.cvar.compare {
      env = env,
      estimators = { "ncvar", "mean" },
      q = 0.2,
      episodes = 500,
      test_episodes = 1000,
      seed = 4,
      progress = function(stage)
        stages[stage] = true
      end,
    }
    local run = kbp.cvar.train {
      env = env,
      estimator = "mean",
      q = 0.2,
      episodes = 500,
      seed = 4,
    }
    local test = kbp.cvar.evaluate {
      env = env,
      policy = run.policy,
      q = 0.2,
      episodes = 1000,
      seed = 4,
    }
    assert.same(run.policy.theta, comparison.runs[2].policy.theta)
    assert.same(test.cvar_interval, comparison.runs[2].test.cvar_interval)
    assert.is_true(stages["training ncvar"] and stages["judging mean"])
  end)

  it("judges real prices on later rows", function()
    local prices = assert(kbp.read_prices(PRICES)):select { "EURUSD", "EURGBP" }
    local comparison = kbp.cvar.compare {
      env = kbp.envs.pairs { prices = prices.values },
      estimators = { "dr" },
      episodes = 100,
      test_episodes = 100,
    }
    assert.matches(
      "from rows 101 to 2228, and judged on rows 2228 to 3140",
      tostring(comparison)
    )
  end)
end)

describe("kbp cvar", function()
  it("does not save over a price file", function()
    local folder <close> = support.scratch()
    local file = support.write(folder "prices.csv", support.read(PRICES))
    local _, errors, status = support.kbp("cvar", "blackjack", "--save", file)
    assert.matches("which kbp did not save", errors)
    assert.same({ 1, support.read(PRICES) }, { status, support.read(file) })
  end)

  it("trains as the library does, and saves the policy", function()
    local folder <close> = support.scratch()
    local output = command(
      "blackjack",
      "-q",
      0.2,
      "--theta=12",
      "--seed=3",
      "--save",
      folder "policy.kbp"
    )
    local run = kbp.cvar.train {
      env = kbp.envs.blackjack(),
      q = 0.2,
      policy = { theta = 12 },
      seed = 3,
      episodes = 2000,
    }
    assert.same(run.policy.theta, assert(kbp.load(folder "policy.kbp")).theta)
    assert.matches("worst 20%%", output)
    assert.matches(("theta with dr: %.4g"):format(run.policy.theta[1]), output)
  end)

  it("takes a Lua file, and a script of options", function()
    local folder <close> = support.scratch()
    local output = command(
      support.write(folder "<b>.lua", ENVIRONMENT),
      "--sees-cost",
      "--script",
      support.write(folder "more.lua", 'return { estimators = { "gcvar" } }'),
      "--report",
      folder "out"
    )
    assert.matches("Warning, gcvar: the tail gives no gradient", output)
    local page = support.read(folder "out/cvar.html")
    assert.matches("for &lt;b&gt;.lua", page, 1, true)
    assert.matches("the tail gives no gradient", page)
  end)

  describe("on a pair", function()
    local folder, output
    setup(function()
      folder = support.scratch()
      output = command(
        "pairs",
        PRICES,
        "--assets=EURUSD",
        "--assets=EURGBP",
        "--estimator=all",
        "--steps=20",
        "--split=0.5",
        "--report",
        folder.root
      )
    end)
    teardown(function()
      local _ <close> = folder
    end)

    it("prints and writes each estimator's results", function()
      assert.matches("from 2000%-05%-25 to 2006%-.*judged on 2006%-", output)
      local results = support.read(folder "cvar.csv")
      local cvar = results:match "\npcvar_plain,([^,]+)"
      assert.matches(("pcvar_plain +%.3f%%%%"):format(100 * cvar), output)
      local history = support.read(folder "cvar_history.csv")
      assert.matches("^estimator,episodes,mean,var,cvar,theta_1,", history)
      assert.matches("\nmean,2000,", history)
    end)

    local with_browser = browser.path and it or pending
    with_browser("draws its page", function()
      local seen = browser.look(folder "cvar.html", 500)
      assert.same({ {}, false }, { seen.errors, seen.overflows })
      assert.matches("EURUSD against EURGBP", seen.text)
      for _, title in ipairs { "CVaR", "CVaR in training", "dr" } do
        assert.is_true(seen.charts[title].drawn, title)
        assert.is_false(seen.charts[title].crowded, title)
      end
    end)
  end)

  it("says in one line what is wrong", function()
    for words, arguments in pairs {
      ['did you mean "blackjack"'] = { "blakjack" },
      ["--lag is for pairs alone"] = { "spread", "--lag=2" },
      ["pairs needs a file"] = { "pairs" },
      ["give --assets once for each"] = { "pairs", PRICES },
      ["--estimator must be one of"] = { "spread", "--estimator=dr,plain" },
      ["q must be"] = { "spread", "-q", "2" },
      ["cannot open none.lua"] = { "none.lua" },
    } do
      local _, errors, status = support.kbp("cvar", table.unpack(arguments))
      assert.equal(1, status)
      assert.matches("^kbp: [^\n]*\n$", errors)
      assert.matches(words, errors, 1, true)
    end
  end)
end)
