-- The choice of blend, speed and scale, by replaying the aims that the members
-- gave on rows that they had not yet been trained on.
local core = require "kbp.core"
local kbp = require "kbp"
local market = require "kbp.experiment.market"
local options = require "kbp.experiment.options"

local tune = {}

-- "auto" chooses among this many speeds, each this share of the one before.
local SPEED_COUNT, SLOWER = 20, 0.7

-- A speed is tried only on a record of this many times 1 / speed periods. On a
-- shorter one the book is still filling, and would get too large a scale.
local SETTLING = 6

-- A member's weight grows as exp(SHARPNESS * t), where t is the t-statistic of
-- its net returns, less HANDICAP for each unit of its freedom: of two members
-- that did about as well, the simpler is more likely to go on doing so.
local SHARPNESS, HANDICAP = 4, 0.5

-- A member with less than this share of the best one's weight gets none.
local NEGLIGIBLE = 0.01

-- A riskless record has an infinite t-statistic.
local LARGEST_T = 100

---@class kbp.Replay
---@field settings kbp.Settings
---@field market kbp.Market
---@field members kbp.Member[]
---@field aims kbp.Matrix a row per member: its aims at scale 1, by period
---@field first integer the price row at which the first aim is traded
---@field periods integer how many have ended

---@param replay kbp.Replay
---@param weights number[]
---@param speed number
---@return number[] returns over the risk-free rate, after costs
---@return kbp.Matrix positions
local function trade(replay, weights, speed)
  local assets = replay.market.prices.cols
  local positions =
    core.follow(replay.aims, weights, speed, replay.periods, assets)
  local ledger = core.simulate(replay.market, replay.first, positions)
  return ledger:column(market.LEDGER.excess), positions
end

---@param count integer
---@param chosen integer
---@param weight number
---@return number[]
local function only(count, chosen, weight)
  local weights = {}
  for m = 1, count do
    weights[m] = m == chosen and weight or 0
  end
  return weights
end

---The t-statistic of one member's net returns, at its best speed.
---@param replay kbp.Replay
---@param chosen integer
---@param speeds number[]
---@return number
local function evidence(replay, chosen, speeds)
  local weights, best = only(replay.aims.rows, chosen, 1), -LARGEST_T
  for _, speed in ipairs(speeds) do
    local returns = trade(replay, weights, speed)
    best = math.max(best, kbp.metrics.sharpe(returns, { periods = #returns }))
  end
  return math.min(best, LARGEST_T)
end

---@param replay kbp.Replay
---@param speeds number[]
---@return number[]
local function blend(replay, speeds)
  if replay.aims.rows == 1 then
    return { 1 }
  end
  local scores, weights, sum = {}, {}, 0
  for m, one in ipairs(replay.members) do
    scores[m] = evidence(replay, m, speeds) - HANDICAP * one.freedom
  end
  local highest = math.max(table.unpack(scores))
  for m, score in ipairs(scores) do
    local weight = math.exp(SHARPNESS * (score - highest))
    weights[m] = weight < NEGLIGIBLE and 0 or weight
    sum = sum + weights[m]
  end
  for m, weight in ipairs(weights) do
    weights[m] = weight / sum
  end
  return weights
end

---The scale that would have met the volatility target in the later half of the
---record, when the models were most like today's.
---@param replay kbp.Replay
---@param weights number[]
---@param speed number
---@return number
local function scale_of(replay, weights, speed)
  local settings = replay.settings
  if not settings.volatility then
    return 1
  end
  local returns, squares = trade(replay, weights, speed), 0
  local from = #returns // 2 + 1
  for i = from, #returns do
    squares = squares + returns[i] ^ 2
  end
  local annual = math.sqrt(settings.periods * squares / (#returns - from + 1))
  return annual > 0 and settings.volatility / annual or 0
end

---The experiment's utility of what a tuning would have earned.
---@param replay kbp.Replay
---@param tuning kbp.Tuning
---@return number
local function utility_of(replay, tuning)
  local scaled = {}
  for m, weight in ipairs(tuning.weights) do
    scaled[m] = weight * tuning.scale
  end
  local returns, positions = trade(replay, scaled, tuning.speed)
  return kbp.utility(replay.settings.utility):score(returns, positions)
end

---@param periods integer in the record
---@return number[]
local function speeds_for(periods)
  local speeds, slower = { 1 }, SLOWER
  while #speeds < SPEED_COUNT and slower * periods >= SETTLING do
    speeds[#speeds + 1], slower = slower, slower * SLOWER
  end
  return speeds
end

---Equal utilities go to the slower speed, which trades less.
---@param replay kbp.Replay
---@param speed number|"auto"
---@return kbp.Tuning
function tune.choose(replay, speed)
  local speeds = type(speed) == "number" and { speed }
    or speeds_for(replay.periods)
  local weights = blend(replay, speeds)
  local best, highest = nil, -math.huge
  for _, candidate in ipairs(speeds) do
    local scale = scale_of(replay, weights, candidate)
    local tuning = { weights = weights, speed = candidate, scale = scale }
    local score = #speeds > 1 and utility_of(replay, tuning) or 0
    score = score == score and score or -math.huge
    if score >= highest then
      best, highest = tuning, score
    end
  end
  return best --[[@as kbp.Tuning]]
end

---The tuning of a controller that has no record yet.
---@param settings kbp.Settings
---@param members integer
---@param speed number|"auto"
---@return kbp.Tuning
function tune.initial(settings, members, speed)
  local weights = {}
  for m = 1, members do
    weights[m] = 1 / members
  end
  return {
    weights = weights,
    speed = type(speed) == "number" and speed or 1,
    scale = options.risk(settings) or 1,
  }
end

return tune
