-- Any file gives a sound series or a message. The first byte of an input picks
-- the function and its options, and the rest is the file.
local calendar = require "kbp.data.calendar"
local kbp = require "kbp"
local survey = require "kbp.data.survey"

local target = {}

local path = ".build/fuzz/input.csv"

local CALLS = {
  { kbp.read_prices, path },
  { kbp.roll, path },
  { kbp.roll, path, { adjust = "difference", lead = 40 } },
  { kbp.read_prices, { path, "spec/boundary/prices.csv" } },
  { kbp.read_prices, path, { encoding = "UTF-16" } },
  { kbp.read_prices, path, { column = { 2, "close" }, utc_offset = -5 } },
  { kbp.read_prices, path, { date_column = 2, symbol_column = 1 } },
  { kbp.read_prices, path, { date_order = "dmy", decimal = "," } },
  { kbp.read_prices, path, { delimiter = ";", assets = { "A" } } },
}

function target.try(bytes)
  local file = assert(io.open(path, "wb"))
  assert(file:write(bytes:sub(2)))
  file:close()
  local call = CALLS[(bytes:byte() or 0) % #CALLS + 1]
  local prices, message = call[1](call[2], call[3])
  if not prices then
    assert(utf8.len(message), message)
    return
  end
  local names, dates = prices.names, prices.dates
  kbp.series { names = names, dates = dates, values = prices.values }
  assert(utf8.len(table.concat(names, " ")))
  assert(calendar.periods(dates) > 0)
  survey.gaps(prices)
  survey.jumps(prices)
end

local CONTRACTS = [[
date,symbol,contract,price
2024-01-30,CL,CLG24,70
2024-02-01,CL,Feb 2024,72
2024-02-01,CL,202403,75
2024-02-02,CL,2024-03-20,76
]]

function target.seeds()
  local rewrite = require "spec.data.rewrite"
  local seeds = { "\1" .. CONTRACTS, "\2" .. CONTRACTS }
  for seed = 1, 90 do
    math.randomseed(seed)
    local text = rewrite.random(seed % 9 == 0 and 24 or 3).text
    seeds[#seeds + 1] = string.char(seed > 60 and seed or 0) .. text
  end
  return seeds
end

return target
