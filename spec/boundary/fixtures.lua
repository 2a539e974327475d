-- The smallest objects that the calls can be made on.
local kbp = require "kbp"

local make = {
  X = { { 1.5, 2 }, { 1.25, 2.5 }, { 1.75, 2.25 }, { 2, 2.125 } },
  Y = { 0.5, -0.25, 1, 0.75 },
  RETURNS = { 0.01, -0.02, 0.03, 0.005 },
  GRAPH = { edges = { { 1, 2, 0.5 }, { 2, 1, 1 } }, source = 1, target = 2 },
}

-- Copies plain tables at every depth, and shares all else.
function make.copy(value)
  if type(value) ~= "table" or getmetatable(value) then
    return value
  end
  local copy = {}
  for key, item in pairs(value) do
    copy[key] = make.copy(item)
  end
  return copy
end

local made = {}

local function once(build)
  return function()
    made[build] = made[build] or build()
    return made[build]
  end
end

-- Drops the objects that are shared between calls.
function make.forget()
  made = {}
end

function make.read(path)
  local file <close> = assert(io.open(path))
  return file:read "a"
end

function make.yes()
  return true
end

function make.actions()
  return { 0, 1 }
end

function make.kernel(x, y)
  return 1 / (1 + (x[1] - y[1]) ^ 2)
end

function make.matrix()
  return kbp.matrix(make.X)
end

make.prices = once(function()
  local dates, values = {}, {}
  for row = 1, 64 do
    dates[row] = ("%d-%02d-01"):format(2000 + row // 12, row % 12 + 1)
    values[row] = { 50 + row * 7 % 11 / 4, 30 + row * row % 13 / 8 }
  end
  return kbp.series { dates = dates, names = { "a", "b" }, values = values }
end)

function make.utility()
  return kbp.utility "sharpe"
end

function make.graph()
  return kbp.graph(make.GRAPH)
end

function make.problem(rows)
  local prices = make.prices().values:slice(1, rows or 4)
  return kbp.portfolio { prices = prices, cost = 0.001 }
end

function make.searcher()
  return make.problem():searcher { k = 30 }
end

make.study = once(function()
  return make.problem():diagnose { k = 5, utility = { "sharpe" } }
end)

function make.model()
  return kbp.krr():fit(make.X, make.Y)
end

function make.mean_model()
  return {
    fit = function(self, _, y)
      self.row = y:row(1)
    end,
    predict = function(self, x)
      local rows = {}
      for row = 1, x.rows do
        rows[row] = self.row
      end
      return rows
    end,
  }
end

function make.settings(changes)
  local settings = {
    prices = make.prices(),
    k = 2,
    window = 8,
    stride = 4,
    features = { 1 },
    train = 56,
    kernel = "gaussian",
    structure = "joint",
    volatility = false,
    speed = 0.5,
    strategies = "kbp",
  }
  for name, value in pairs(changes or {}) do
    settings[name] = value
  end
  return settings
end

function make.experiment()
  return kbp.experiment(make.settings())
end

make.result = once(function()
  return make.experiment():run()
end)

function make.controller()
  return make.result().controller
end

function make.sweep()
  return kbp.sweep(make.settings { grid = { lag = { 0 } } })
end

function make.pairs()
  return kbp.envs.pairs { prices = make.prices(), steps = 2, lookback = 9 }
end

function make.estimator()
  return kbp.cvar.estimator("dr", { eta = 0 })
end

return make
