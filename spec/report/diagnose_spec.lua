local browser = require "spec.report.browser"
local experiments = require "spec.support.experiments"
local kbp = require "kbp"
local markets = require "spec.support.markets"
local support = require "spec.support"

local in_browser = browser.path and it or pending

describe("kbp diagnose", function()
  local prices, folder = experiments.prices(), nil

  before_each(function()
    folder = support.scratch()
    support.write(folder "prices.csv", markets.csv(prices))
  end)

  after_each(function()
    local _ <close> = folder
  end)

  local function diagnose(...)
    local file = folder "prices.csv"
    return support.kbp(
      "diagnose",
      file,
      "-k",
      3000,
      "--report",
      folder.root,
      ...
    )
  end

  it("finds what a search of that window finds", function()
    local window, lots = prices:slice(21, 31), {}
    for i, price in ipairs(window.values:row(1)) do
      lots[i] = 1 / price
    end
    local best, info = kbp
      .portfolio({ prices = window, lot = lots, cost = 0.001 })
      :search { k = 3000 }
    local output, errors = diagnose(
      "--start",
      window.dates[1],
      "--window",
      10,
      "--label-cost",
      0.001,
      "--goal",
      99
    )
    assert.equal("", errors)
    assert.matches(("sharpe +%.4g "):format(best.utility), output)
    assert.matches("\n99 +none +not reached\n", output)
    local table = support.read(folder "diagnose.csv")
    local total, sharpe = table:match "\n3000,([^,]+),([^,]+),[^,]+\n$"
    assert.matches("^rank,profit,sharpe,mean\n", table)
    support.near(
      { info.last_total, best.utility },
      { tonumber(total), tonumber(sharpe) },
      1e-9
    )
  end)

  it("takes the last window, and copes with infinite scores", function()
    local output, errors =
      diagnose("--window", 4, "--utility", "sortino,calmar")
    assert.equal("", errors)
    assert.matches(
      prices.dates[186] .. " to " .. prices.dates[190],
      output,
      1,
      true
    )
    assert.matches("\nsortino +inf ", output)
    assert.matches("no finite score", support.read(folder "diagnose.html"))
  end)

  in_browser("draws the paper's figures in Chromium", function()
    diagnose()
    local seen = browser.look(folder "diagnose.html", 1200)
    assert.same({ {}, false }, { seen.errors, seen.overflows })
    assert.matches("In hindsight", seen.text)
    for _, title in ipairs {
      "Profit",
      "The best sharpe so far",
      "sharpe against profit",
    } do
      assert(seen.charts[title].drawn and not seen.charts[title].crowded, title)
    end
    assert.matches("^3,000%s+profit", seen.charts.Profit.hover)
    assert.matches("of the peak", seen.charts["sharpe against profit"].hover)
  end)

  it("names a mistake in one line", function()
    for words, flags in pairs {
      ["needs 31 rows, and there are 0 from 2030"] = { "--start", "2030" },
      ["write --start as"] = { "--start", "03/02/2000" },
      ["confidence must be"] = { "--confidence", "95" },
      ['did you mean "sharpe"'] = { "--utility", "sharp" },
    } do
      local _, errors, status = diagnose(table.unpack(flags))
      assert.matches(words, errors, 1, true)
      assert.matches("^kbp: [^\n]*\n$", errors)
      assert.equal(1, status)
    end
  end)
end)
