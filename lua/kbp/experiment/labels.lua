-- Hindsight labels: the best path through each window of the prices, and the
-- training rows that the paths give.
local kbp = require "kbp"
local options = require "kbp.experiment.options"
local text = require "kbp.text"

local labels = {}

---One row of training data.
---@class kbp.Label
---@field row integer whose features it goes with
---@field known integer the last row that it depends on
---@field target number[]
---@field holdings? number[] the lots before it

---The table of paths, by their first row, that these settings share with all
---others that would search alike.
---@param settings kbp.Settings
---@param cache table
---@return table<integer, number[][]>
local function shelf_of(settings, cache)
  local words = {
    settings.k,
    settings.window,
    settings.max_position,
    settings.max_trade,
    tostring(settings.compound),
  }
  for _, cost in ipairs(options.costs(settings, "label_cost")) do
    words[#words + 1] = text.number(cost)
  end
  local search = table.concat(words, " ")
  for _, key in ipairs { settings.prices.values, settings.utility, search } do
    cache[key] = cache[key] or {}
    cache = cache[key]
  end
  return cache
end

---The problem of trading through a window, with lots that start at value 1.
---@param settings kbp.Settings
---@param first integer the window's first row
---@return kbp.Problem
function labels.problem(settings, first)
  local prices = settings.prices.values:slice(first, first + settings.window)
  local lots = prices:row(1)
  for i, price in ipairs(lots) do
    lots[i] = 1 / price
  end
  return kbp.portfolio {
    prices = prices,
    lot = lots,
    cost = options.costs(settings, "label_cost"),
    max_position = settings.max_position,
    max_trade = settings.max_trade,
    compound = settings.compound,
  }
end

---@param settings kbp.Settings
---@param first integer
---@return number[][] positions
local function best_path(settings, first)
  return labels.problem(settings, first):search({
    k = settings.k,
    utility = settings.utility,
    threads = settings.threads,
  }).positions
end

---The steps, from 1, that a window labels: those that are more central in it
---than in its neighbours, and not trimmed.
---@param settings kbp.Settings
---@param first integer the window's first row
---@return integer from
---@return integer to
local function own_steps(settings, first)
  local window, stride, trim = settings.window, settings.stride, settings.trim
  local before = (window - stride) // 2
  local from = first == 1 and trim or math.max(trim, before)
  return from + 1, math.min(window - trim, before + stride)
end

---Each asset's return in each step, in units of its mean size in the window.
---@param settings kbp.Settings
---@param first integer
---@return number[][] by asset
local function relative_moves(settings, first)
  local prices = settings.prices.values:slice(first, first + settings.window)
  local moves = {}
  for asset = 1, prices.cols do
    local column, sum = prices:column(asset), 0
    moves[asset] = {}
    for step = 1, settings.window do
      moves[asset][step] = column[step + 1] / column[step] - 1
      sum = sum + math.abs(moves[asset][step])
    end
    for step, move in ipairs(moves[asset]) do
      moves[asset][step] = sum > 0 and move * settings.window / sum or 0
    end
  end
  return moves
end

---What is regressed at one step of a path. Weighted, each asset's target
---counts for what the opposite choice would have lost in that step.
---@param settings kbp.Settings
---@param held number[]
---@param before number[]
---@param moves number[][]
---@param step integer
---@return number[]
local function target_of(settings, held, before, moves, step)
  local target = {}
  for asset, lots in ipairs(held) do
    local choice = settings.target == "trade" and lots - before[asset] or lots
    local move = moves[asset][step]
    local weight = choice * move > 0 and math.abs(move) or 0
    target[asset] = settings.weighted and choice * weight or choice
  end
  return target
end

---@param settings kbp.Settings
---@param first integer
---@param path number[][]
---@param found kbp.Label[] to add to
local function add_labels(settings, first, path, found)
  local moves, flat = relative_moves(settings, first), {}
  for asset = 1, #moves do
    flat[asset] = 0
  end
  local from, to = own_steps(settings, first)
  for step = from, to do
    local row, before = first + step - 1 - settings.lag, path[step - 1] or flat
    if row > settings.warmup then
      found[#found + 1] = {
        row = row,
        known = first + settings.window,
        target = target_of(settings, path[step], before, moves, step),
        holdings = before,
      }
    end
  end
end

---The labels of the best paths, in the order in which they become known.
---@param settings kbp.Settings
---@param cache table
---@param progress fun(done: integer, total: integer)
---@return kbp.Label[]
function labels.best_paths(settings, cache, progress)
  local shelf, found = shelf_of(settings, cache), {}
  local last = settings.prices.values.rows - settings.window
  for first = 1, last, settings.stride do
    local _, to = own_steps(settings, first)
    if first + to - 1 - settings.lag > settings.warmup then
      shelf[first] = shelf[first] or best_path(settings, first)
      add_labels(settings, first, shelf[first], found)
      progress(first, last)
    end
  end
  return found
end

---The benchmarks' labels. They are released when windows close, so that every
---strategy learns at the same rows.
---@param settings kbp.Settings
---@return kbp.Label[]
function labels.signs(settings)
  local prices, found = settings.prices.values, {}
  local ahead, rows = options.SIGN.ahead, options.SIGN.rows
  for row = math.max(settings.warmup, rows - ahead) + 1, prices.rows - ahead do
    local last = row + ahead
    local target, earlier = prices:row(last), prices:row(last - rows)
    for asset, price in ipairs(target) do
      local change = price - earlier[asset]
      target[asset] = change > 0 and 1 or change < 0 and -1 or 0
    end
    local known = last + (1 + settings.window - last) % settings.stride
    found[#found + 1] = { row = row, known = known, target = target }
  end
  return found
end

return labels
