-- Looks over a series for what usually means bad data: gaps, and jumps.
local calendar = require "kbp.data.calendar"

local survey = {}

local DAY = calendar.DAY

local LONGEST_BREAK = 5 * DAY -- Easter, from Thursday to Tuesday
local LEAST_JUMP = 1.4
local UNUSUAL = 8 -- times the mean move
local NEAR_SPLIT = 0.06

---@class kbp.Gap
---@field row integer the first after it
---@field seconds number

---Stretches with no row that a night, a weekend or a holiday does not explain.
---@param prices kbp.Series
---@return kbp.Gap[] the longest first
function survey.gaps(prices)
  local column = calendar.column(prices.dates)
  local step, seconds, gaps = calendar.step(column), column:column(1), {}
  local longest = math.max(LONGEST_BREAK + DAY / 2, 1.6 * step)
  for row = 2, #seconds do
    local gap = seconds[row] - seconds[row - 1]
    if gap > longest or gap > 3 * step and seconds[row] % DAY >= gap then
      gaps[#gaps + 1] = { row = row, seconds = gap }
    end
  end
  table.sort(gaps, function(a, b)
    return a.seconds > b.seconds or a.seconds == b.seconds and a.row < b.row
  end)
  return gaps
end

---Such as "2-for-1", if a price that falls to 1 / ratio of itself suggests it.
---@param ratio number
---@return string?
local function name_split(ratio)
  local size = math.max(ratio, 1 / ratio)
  local shares = math.floor(size + 0.5)
  if math.abs(ratio / 1.5 - 1) <= NEAR_SPLIT then
    return "3-for-2"
  elseif math.abs(size / shares - 1) <= NEAR_SPLIT and shares <= 1000 then
    return (ratio > 1 and "%d-for-1" or "1-for-%d"):format(shares)
  end
end

---@class kbp.Jump
---@field row integer
---@field column integer
---@field split? string the split that it looks like

---@param values number[]
---@param column integer
---@param jumps kbp.Jump[] receives them
local function find_jumps(values, column, jumps)
  local large, moved = {}, 0
  for row = 2, #values do
    local ratio = values[row - 1] / values[row]
    local size = ratio < 1 and 1 / ratio or ratio
    if size >= LEAST_JUMP and size < math.huge and values[row] > 0 then
      large[#large + 1], moved = row, moved + (LEAST_JUMP - 1)
    elseif size >= 1 and size < LEAST_JUMP then
      moved = moved + (size - 1)
    end
  end
  local is_calm = UNUSUAL * moved / #values < LEAST_JUMP - 1 or #large == 1
  for _, row in ipairs(is_calm and large or {}) do
    local split = name_split(values[row - 1] / values[row])
    jumps[#jumps + 1] = { row = row, column = column, split = split }
  end
end

---Moves by a factor of 1.4 or more, in an asset that is otherwise far calmer.
---@param prices kbp.Series
---@return kbp.Jump[] by asset and date
function survey.jumps(prices)
  local jumps = {}
  for column = 1, #prices.names do
    find_jumps(prices.values:column(column), column, jumps)
  end
  return jumps
end

return survey
