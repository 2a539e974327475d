-- Reruns the experiment of Chapados and Bengio over 2003 and 2004, and prints
-- its Table 1 beside theirs.
-- Usage: lua5.4 examples/paper.lua [FUTURES.csv [RATES_IN_PERCENT.csv]]
-- Without a file it takes the example's exchange rates, and k = 1000.
local kbp = require "kbp"
local summary = require "kbp.report.summary"

local WARMUP, TRAIN = 378, 1008

-- The paper's columns, under the names of our strategies.
local PUBLISHED = {
  linear_sign = { -0.14, 2.68, -5.80, 5.15, -0.31, -5.3, 74.7, 499, 48.1 },
  krr_sign = { 0.20, 2.89, -6.21, 6.80, 0.11, 10.8, 73.4, 175, 50.6 },
  kbp = { 0.43, 3.07, -7.14, 6.73, 0.37, 28.3, 59.6, 80, 51.6 },
}

local ROWS = {
  "monthly_mean",
  "monthly_deviation",
  "worst_month",
  "best_month",
  "information_ratio",
  "net_exposure",
  "leverage",
  "monthly_turnover",
  "hit_ratio",
}

local function published(strategy)
  local stats = {}
  for i, name in ipairs(ROWS) do
    stats[name] = PUBLISHED[strategy][i]
      / (name == "information_ratio" and 1 or 100)
  end
  return stats
end

local function last_row_before(prices, date)
  local row = 0
  while prices.dates[row + 1] and prices.dates[row + 1] < date do
    row = row + 1
  end
  return row
end

local function read_rates(path)
  local percent = assert(kbp.read_prices(path))
  local rows = percent.values:totable()
  for _, row in ipairs(rows) do
    row[1] = row[1] / 100
  end
  return kbp.series { dates = percent.dates, values = rows }
end

local all = assert(kbp.read_prices(arg[1] or "examples/data/ecb_rates.csv"))

-- The first decision falls on the last day of 2002.
local decision = last_row_before(all, "2003")
local first = math.max(1, decision - TRAIN - WARMUP)

local result = kbp
  .experiment({
    prices = all:slice(first, last_row_before(all, "2005")),
    preset = "paper",
    features = { 1, 22, 252, WARMUP },
    train = decision - first - WARMUP,
    futures = true,
    risk_free = arg[2] and read_rates(arg[2]),
    k = arg[1] and 1e6 or 1000,
  })
  :run()

local columns, dates = {}, result.strategies.kbp.dates
for _, name in ipairs { "linear_sign", "krr_sign", "kbp" } do
  table.insert(columns, { name = name, stats = result.strategies[name].stats })
  table.insert(columns, { name = "paper", stats = published(name) })
end
print(("%s to %s\n"):format(dates[1], dates[#dates]))
print(summary.table(columns))
