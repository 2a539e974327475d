-- Usage: lua answers.lua >FILE; then, on another build: lua answers.lua FILE
-- Checks one vector level, compiler or processor against another. Searches and
-- CVaR training must agree to the bit; what goes through exp or the BLAS must
-- agree to 1e-9.
local kbp = require "kbp"
local utility = require "kbp.measure.utility"

local prices = assert(kbp.read_prices "examples/data/ecb_rates.csv")
local others = arg[1] and io.lines(arg[1])
local checked = 0

local function answer(what, tolerance, values)
  for i, value in ipairs(values) do
    if not others then
      print(("%q"):format(value))
    else
      local other = load("return " .. others())()
      if not (other == value or math.abs(other - value) <= tolerance) then
        error(("%s, value %d: %.17g, not %.17g"):format(what, i, value, other))
      end
      checked = checked + 1
    end
  end
end

for i, name in ipairs(utility.names) do
  for _, compound in ipairs { false, true } do
    local problem = kbp.portfolio {
      prices = prices:slice(100 * i, 100 * i + 30),
      lot = { 1, 1, 0.01, 1 },
      cost = 0.002,
      compound = compound,
    }
    local benchmark = name == "information" and problem:paths(1)().returns
    local goal =
      kbp.utility(name, benchmark and { benchmark = benchmark } or nil)
    local best, info = problem:search { k = 20000, utility = goal }
    local uses_exp = compound and (name == "calmar" or name == "annual_return")
    answer(name, 0, { best.rank, best.total, info.last_total })
    answer(name, uses_exp and 1e-9 or 0, { best.utility })
  end
end

local X, Y = prices.values:slice(1, 300), prices.values:slice(2, 301)
for _, kernel in ipairs { "gaussian", "laplacian" } do
  local model = kbp.krr({ kernel = kernel, sigma = 3, lambda = 1 }):fit(X, Y)
  answer(kernel, 1e-9, model:predict(prices.values:slice(290, 320)):column(1))
end

local result = kbp.experiment({ prices = prices:slice(1, 500), k = 1000 }):run()
for _, name in ipairs(result.settings.strategies) do
  local strategy = result.strategies[name]
  answer(name, 1e-9, strategy.returns)
  answer(name, 1e-9, { strategy.stats.information_low })
end

local pair = kbp.envs.pairs { prices = prices:select { "EURUSD", "EURGBP" } }
for _, env in ipairs { kbp.envs.blackjack(), kbp.envs.spread(), pair } do
  local options =
    { env = env, episodes = 3000, batch = 301, test_episodes = 99 }
  for _, run in ipairs(kbp.cvar.compare(options).runs) do
    answer(run.name, 0, { run.test.cvar, table.unpack(run.policy.theta) })
  end
end

if others then
  print(("%d answers agree"):format(checked))
end
