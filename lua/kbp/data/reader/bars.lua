-- Tells from the numbers alone which columns are one asset's bars.
--
-- Every function here takes columns as arrays over a sample of rows in pairs:
-- each odd item is from the row just before that of the next item.
local bars = {}

---More columns than this are not searched.
bars.MOST_COLUMNS = 16

local BOUNDED_SHARE = 0.9 -- real files have some rows that break the bounds
local LEAST_SWING = 0.15
local WIDEST_RANGE = 0.5 -- of the price
local LEAST_VOLUMES, LEAST_VOLUME_JUMP = 16, 0.15

---The mean of term(i) over the pairs, leaving out NaN.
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

---@param inner number[]
---@param high number[]
---@param low number[]
---@return boolean
local function is_bounded(inner, high, low)
  local allowed, counted = (1 - BOUNDED_SHARE) * #inner, 0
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

---@class kbp.Bars
---@field high integer
---@field low integer
---@field inner integer[] the columns between them
---@field width number the range, over the price
---@field swing number the most of an inner column

---@param columns number[][]
---@param high integer
---@param low integer
---@return kbp.Bars?
local function between(columns, high, low)
  local top, bottom = columns[high], columns[low]
  local found = { high = high, low = low, inner = {}, swing = 0 }
  for index, column in ipairs(columns) do
    if index ~= high and index ~= low and is_bounded(column, top, bottom) then
      found.inner[#found.inner + 1] = index
    end
  end
  if #found.inner == 0 then
    return nil
  end
  found.width = mean(top, function(i)
    return top[i] - bottom[i]
  end) / mean(top, function(i)
    return math.abs(top[i])
  end)
  for _, index in ipairs(found.inner) do
    local moves = swing(columns[index], top, bottom)
    found.swing = moves > found.swing and moves or found.swing
  end
  return found.width <= WIDEST_RANGE and found or nil
end

---Those with an open and a close are better, and then the narrowest.
---@param a kbp.Bars
---@param b? kbp.Bars
---@return boolean
local function is_better(a, b)
  if b and (#a.inner > 1) ~= (#b.inner > 1) then
    return #a.inner > 1
  end
  return not b or a.width < b.width
end

---Every high and low that closely bound other columns.
---@param columns number[][]
---@return kbp.Bars[]
local function find_bounds(columns)
  local all = {}
  for high = 1, #columns do
    for low = 1, #columns do
      all[#all + 1] = high ~= low and between(columns, high, low) or nil
    end
  end
  return all
end

---The close is the column that the next open is nearest to.
---@param columns number[][]
---@param inner integer[]
---@return integer? close nil if the open cannot be told from it
local function find_close(columns, inner)
  local function gap(open, close)
    return mean(columns[open], function(before, after)
      return math.abs(columns[open][after] - columns[close][before])
    end)
  end
  local close, least, is_flat = nil, math.huge, true
  for _, a in ipairs(inner) do
    for _, b in ipairs(inner) do
      local forward, backward = gap(a, b), gap(b, a)
      is_flat = is_flat and forward == gap(a, a)
      if forward < 0.9 * backward and forward < least then
        close, least = b, forward
      end
    end
  end
  return is_flat and inner[1] or close
end

---Whether a column is the close scaled down by a factor that seldom changes.
---@param column number[]
---@param close number[]
---@return boolean
local function is_adjusted(column, close)
  local lower = mean(close, function(i)
    return column[i] / close[i]
  end)
  local alike = mean(close, function(before, after)
    local move = close[after] / close[before]
    local apart = math.abs(column[after] / column[before] - move)
    return move ~= move and move or apart <= math.abs(move - 1) / 10 and 1 or 0
  end)
  return lower > 0 and lower < 1 and alike >= 0.7
end

---@param columns number[][]
---@param found kbp.Bars
---@return integer?
local function find_price(columns, found)
  local close = find_close(columns, found.inner)
  for index, column in ipairs(close and columns or {}) do
    local is_bound = index == found.high or index == found.low
    if not is_bound and is_adjusted(column, columns[close]) then
      return index
    end
  end
  return close
end

---@param a kbp.Bars
---@param b kbp.Bars
---@return boolean
local function are_apart(a, b)
  local used = { [a.high] = true, [a.low] = true }
  for _, index in ipairs(a.inner) do
    used[index] = true
  end
  return not (used[b.high] or used[b.low] or used[b.inner[1]])
end

---@class kbp.BarsVerdict
---@field price? integer the adjusted close, else the close; nil if unclear
---@field is_sure boolean false if the columns only lie within each other
---@field is_flat? boolean whether open, high, low and close are all equal

---Looks for bars among the columns.
---@param columns number[][]
---@return kbp.BarsVerdict?
function bars.find(columns)
  local all, best, loose = find_bounds(columns), nil, nil
  for _, found in ipairs(all) do
    if found.swing >= LEAST_SWING or found.width == 0 and #found.inner > 1 then
      best = is_better(found, best) and found or best
    end
    loose = loose or #found.inner > 1 and found.width < 0.1 and found or nil
  end
  if not best then
    return loose and { is_sure = false }
  end
  for _, found in ipairs(all) do
    if
      #found.inner > 1
      and found.swing >= LEAST_SWING
      and are_apart(best, found)
    then
      return { is_sure = true }
    end
  end
  return {
    price = find_price(columns, best),
    is_sure = true,
    is_flat = best.width == 0,
  }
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
