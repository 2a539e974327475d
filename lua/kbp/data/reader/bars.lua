-- Tells from the numbers alone which columns are one asset's bars.
--
-- Every function here takes columns as arrays over a sample of rows in pairs,
-- in order of time: each odd item is from the row just before the next item's.
local bars = {}

---More columns than this are not searched.
bars.MOST_COLUMNS = 16

local LEAST_SWING = 0.22 -- a close that fell anywhere in its range gives 1/3
local WIDEST_RANGE = 0.5 -- of the price
local ENOUGH_PAIRS = 20 -- for a column not to swing so by chance
local ROUNDING = 0.001 -- of a ratio of prices
local LEAST_VOLUMES, LEAST_VOLUME_JUMP = 16, 0.15

---The mean of a term over the pairs, leaving out NaN.
---@param column number[]
---@param term fun(before: integer, after: integer): number
---@return number
local function mean(column, term)
  local sum, count = 0, 0
  for before = 1, #column - 1, 2 do
    local value = term(before, before + 1)
    if value == value then
      sum, count = sum + value, count + 1
    end
  end
  return sum / count
end

---Long histories have some rows that break the bounds.
---@param inner number[]
---@param high number[]
---@param low number[]
---@return boolean
local function is_bounded(inner, high, low)
  local allowed, counted = math.max(0, #inner - 2 * ENOUGH_PAIRS) // 10, 0
  for i, value in ipairs(inner) do
    if value > high[i] or value < low[i] then
      allowed = allowed - 1
      if allowed < 0 then
        return false
      end
    elseif value == value then
      counted = counted + 1
    end
  end
  return counted > 0
end

---How far a column's place between two others moves from row to row. A close
---swings between high and low; an asset that lies between two others stays put.
---@param inner number[]
---@param high number[]
---@param low number[]
---@return number NaN if high and low never differ
local function swing(inner, high, low)
  local function place(i)
    return math.min(math.max((inner[i] - low[i]) / (high[i] - low[i]), 0), 1)
  end
  return mean(inner, function(before, after)
    local has_range = high[before] > low[before] and high[after] > low[after]
    return has_range and math.abs(place(after) - place(before)) or 0 / 0
  end)
end

---The close is the column that the next open is nearest to: by far, if there
---are few rows.
---@param columns number[][]
---@param inner integer[]
---@return integer? close nil if the open cannot be told from it
---@return boolean has_open
local function find_close(columns, inner)
  local function gap(open, close)
    return mean(columns[open], function(before, after)
      return math.abs(columns[open][after] - columns[close][before])
    end)
  end
  local margin = math.min(0.8, 0.25 + #columns[1] / (3 * ENOUGH_PAIRS))
  local close, least, are_equal = nil, math.huge, true
  for _, a in ipairs(inner) do
    for _, b in ipairs(inner) do
      local forward = gap(a, b)
      are_equal = are_equal and forward == gap(a, a)
      if forward < margin * gap(b, a) and forward < least then
        close, least = b, forward
      end
    end
  end
  return are_equal and inner[1] or close, close ~= nil
end

---@class kbp.Bars
---@field members table<integer, true> the high, the low and those between
---@field width number the range, over the price
---@field close? integer nil if it is unclear
---@field has_open boolean whether a column follows the last close

---@param columns number[][]
---@param high integer
---@param low integer
---@return kbp.Bars?
local function between(columns, high, low)
  local top, bottom = columns[high], columns[low]
  local members, inner, swings = { [high] = true, [low] = true }, {}, false
  for index, column in ipairs(columns) do
    if not members[index] and is_bounded(column, top, bottom) then
      members[index], inner[#inner + 1] = true, index
      swings = swings or swing(column, top, bottom) >= LEAST_SWING
    end
  end
  if #inner == 0 then
    return nil
  end
  local width = mean(top, function(i)
    return top[i] - bottom[i]
  end) / mean(top, function(i)
    return math.abs(top[i])
  end)
  local is_few = #top < ENOUGH_PAIRS / 2 and width < WIDEST_RANGE / 10
  if
    swings and width <= WIDEST_RANGE or #inner > 1 and (width == 0 or is_few)
  then
    local close, has_open = find_close(columns, inner)
    local is_clear = has_open and swings
      or width == 0
      or #top > 2 * ENOUGH_PAIRS
    close = is_clear and close or nil
    return {
      members = members,
      width = width,
      close = close,
      has_open = has_open,
    }
  end
end

---The likeliest bars among the columns: those with an open, and then the
---narrowest. With the bars of two assets, the close is unclear.
---@param columns number[][]
---@return kbp.Bars?
function bars.find(columns)
  local all, best = {}, nil
  for high = 1, #columns do
    for low = 1, #columns do
      all[#all + 1] = high ~= low and between(columns, high, low) or nil
    end
  end
  for _, found in ipairs(all) do
    if not best or found.has_open and not best.has_open then
      best = found
    elseif found.has_open == best.has_open and found.width < best.width then
      best = found
    end
  end
  for _, found in ipairs(all) do
    if
      found.has_open
      and not (found.members[best.close] or best.members[found.close])
    then
      best.close = nil
    end
  end
  return best
end

---Whether a column is the close times a factor that seldom changes.
---@param column number[]
---@param close number[]
---@return boolean
function bars.moves_with(column, close)
  return mean(close, function(before, after)
    local move = close[after] / close[before]
    local apart = math.abs(column[after] / column[before] - move)
    return move ~= move and move or apart <= math.abs(move - 1) / 5 and 1 or 0
  end) >= 0.7
end

---How a column that is adjusted for dividends stands to its close: below it, by
---a factor that only rises.
---@param column number[]
---@param close number[]
---@return boolean is_below
---@return boolean rises
function bars.discount(column, close)
  local first, top, fall = nil, 0, 0
  for i, value in ipairs(column) do
    local factor = value / close[i]
    if factor > 0 then
      first, top = first or factor, math.max(top, factor)
      fall = math.max(fall, top - factor)
    end
  end
  local is_below = first ~= nil and first < 1 - ROUNDING and top < 1 + ROUNDING
  return is_below, is_below and top - first > 4 * fall
end

---Whether a column behaves as a volume does: whole numbers that jump about, and
---are hardly nearer to the last row's than to those of a distant row.
---@param column number[]
---@return boolean
function bars.is_volume(column)
  local function jump(distance)
    return mean(column, function(before)
      local a, b = column[before], column[(before + distance - 1) % #column + 1]
      return math.abs(a - b) / math.max(math.abs(a), math.abs(b), 1)
    end)
  end
  local fraction = mean(column, function(before, after)
    return column[before] % 1 + column[after] % 1
  end)
  return #column >= LEAST_VOLUMES
    and fraction == 0
    and jump(1) > math.max(LEAST_VOLUME_JUMP, jump(#column // 2) / 3)
end

---Whether a column counts the rows.
---@param column number[]
---@return boolean
function bars.is_counter(column)
  return mean(column, function(before, after)
    local step = math.abs(column[after] - column[before])
    return math.abs(step - 1) + column[before] % 1
  end) == 0
end

return bars
