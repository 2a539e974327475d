-- Small experiments, for specs that run many of them.
local kbp = require "kbp"
local markets = require "spec.support.markets"

local experiments = {}

-- A copy of the first table, with the fields of the others laid over it.
experiments.with = require("kbp.check").merge

-- Three assets, each with a rule of its own.
function experiments.prices(seed, rows)
  local rules = { markets.trend(), markets.revert(), markets.noise() }
  return markets.generate(rules, rows or 190, seed or 1)
end

-- With these, the first decision is at row 111.
local SMALL = { k = 20, features = { 1, 5, 20 }, train = 90, rank = 8 }

function experiments.run(options, run_options)
  local defaults = { prices = options.prices or experiments.prices() }
  local all = experiments.with(SMALL, defaults, options)
  return kbp.experiment(all):run(run_options)
end

-- The same prices after change(price, row, column).
function experiments.alter(prices, change)
  local values = prices.values:totable()
  for row, cells in ipairs(values) do
    for column, price in ipairs(cells) do
      cells[column] = change(price, row, column)
    end
  end
  return kbp.series(experiments.with(prices, { values = values }))
end

-- A model that keeps what it is given in `calls`, and always predicts `value`.
function experiments.spy(value)
  local spy = { calls = {} }
  function spy:fit(x, y)
    self.calls[#self.calls + 1] = { x = x, y = y }
  end
  function spy:predict(x)
    local y, rows = self.calls[#self.calls].y, {}
    for row = 1, x.rows do
      rows[row] = {}
      for column = 1, y.cols do
        rows[row][column] = value or 0
      end
    end
    return rows
  end
  return spy
end

return experiments
