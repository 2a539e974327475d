-- Joins assets on the dates that they all have a price for.
local check = require "kbp.check"
local clock = require "kbp.data.clock"
local core = require "kbp.core"
local refusal = require "kbp.data.refusal"

local join = {}

---One asset's prices.
---@class kbp.Track
---@field name string
---@field clock kbp.Clock
---@field values kbp.Matrix one for each row of the clock; NaN is missing
---@field rolls? number[] by row; the rows are then in date order
---@field holding? fun(row: integer): kbp.Holding

---@alias kbp.Holding { contract: string, price: number }

---What became of the rows that a series was made from.
---@class kbp.Reading
---@field dropped integer dates on which some asset has no price
---@field missing table<string, integer> how many each asset lacks
---@field held table<string, kbp.Holding> after the last row, if rolled
---@field files? kbp.FileReading[]

---Refuses two rows that give one date different prices.
---@param place kbp.Clock
---@param name string
---@param values kbp.Matrix
---@param first integer
---@param second integer
function join.refuse_repeat(place, name, values, first, second)
  local line_of = place.line_of
  local lines = line_of
      and (", lines %d and %d"):format(line_of(first), line_of(second))
    or ""
  refusal.raise(
    "%s%s: %s has two prices on %s, %s and %s%s",
    place.path,
    lines,
    name,
    core.date_texts(place.seconds:slice(first, first))[1],
    check.show(values:get(first, 1)),
    check.show(values:get(second, 1)),
    place.hint or ""
  )
end

---@param clocks kbp.Clock[]
local function check_overlap(clocks)
  local early, late = clocks[1].axis, clocks[1].axis
  local paths = {}
  for _, one in ipairs(clocks) do
    local axis = one.axis
    early = axis:get(axis.rows, 1) < early:get(early.rows, 1) and axis or early
    late = axis:get(1, 1) > late:get(1, 1) and axis or late
    paths[axis] = one.path
  end
  local ends = { early:get(early.rows, 1), late:get(1, 1) }
  if ends[1] < ends[2] and paths[early] ~= paths[late] then
    local dates = core.date_texts(ends)
    local template = "%s ends on %s, before %s starts on %s"
    refusal.raise(template, paths[early], dates[1], paths[late], dates[2])
  end
end

local RENAMED = '. If the names in %s of %s are of one asset, set %s to "none"'

---The assets with the fewest prices are the likely cause.
---@param tracks kbp.Track[]
---@param priced integer[]
local function refuse_as_disjoint(tracks, priced)
  local order, counts = {}, {}
  for i = 1, #tracks do
    order[i] = i
  end
  table.sort(order, function(a, b)
    return priced[a] < priced[b] or priced[a] == priced[b] and a < b
  end)
  for place, i in ipairs(order) do
    counts[place] = ("%s has %d"):format(tracks[i].name, priced[i])
  end
  local template = "no date has a price for every asset (%s); choose with %s%s"
  local place = tracks[order[1]].clock
  local hint = place.split_by
    and RENAMED:format(
      place.split_by,
      place.path,
      refusal.option "symbol_column"
    )
  refusal.raise(
    template,
    refusal.list(counts),
    refusal.option "assets",
    hint or ""
  )
end

---@param tracks kbp.Track[]
local function check_names(tracks)
  local seen = {}
  for _, track in ipairs(tracks) do
    if seen[track.name] then
      refusal.raise("the asset %s is given twice", check.show(track.name))
    end
    seen[track.name] = true
  end
end

---Each track's aligned clock, and all their dates.
---@param tracks kbp.Track[]
---@return kbp.Clock[]
---@return kbp.Matrix axis
local function align(tracks)
  local distinct, places = {}, {}
  for _, track in ipairs(tracks) do
    if not places[track.clock] then
      distinct[#distinct + 1] = track.clock
      places[track.clock] = #distinct
    end
  end
  local aligned, axes, clocks = clock.align(distinct), {}, {}
  for i, one in ipairs(aligned) do
    axes[i] = one.axis
  end
  for i, track in ipairs(tracks) do
    clocks[i] = aligned[places[track.clock]]
  end
  return clocks, #axes == 1 and axes[1] or core.distinct_dates(axes)
end

---A roll on a dropped date still costs its trades, on the next date kept.
---@param tracks kbp.Track[]
---@param clocks kbp.Clock[]
---@param common number[]
---@return kbp.Matrix
local function join_rolls(tracks, clocks, common)
  local rows = {}
  for row = 1, #common do
    rows[row] = {}
    for column = 1, #tracks do
      rows[row][column] = 0
    end
  end
  for column, track in ipairs(tracks) do
    local row = 1
    for own, flag in ipairs(track.rolls or {}) do
      local date = flag == 1 and clocks[column].seconds:get(own, 1)
      while date and row <= #common and common[row] < date do
        row = row + 1
      end
      if date and date >= common[1] and rows[row] then
        rows[row][column] = 1
      end
    end
  end
  return core.matrix(rows)
end

---@param track kbp.Track
---@param seconds kbp.Matrix its aligned dates
---@param common kbp.Matrix
---@return kbp.Holding?
local function last_holding(track, seconds, common)
  local last = common:get(common.rows, 1)
  for row = track.holding and seconds.rows or 0, 1, -1 do
    local value = track.values:get(row, 1)
    if seconds:get(row, 1) == last and value == value then
      return track.holding(row)
    end
  end
end

---The parts of a series of the tracks.
---@param tracks kbp.Track[]
---@return table parts
---@return kbp.Matrix seconds
function join.tracks(tracks)
  check_names(tracks)
  local clocks, axis = align(tracks)
  local seconds, prices, names, has_rolls = {}, {}, {}, false
  for i, track in ipairs(tracks) do
    seconds[i], prices[i], names[i] =
      clocks[i].seconds, track.values, track.name
    has_rolls = has_rolls or track.rolls ~= nil
  end
  local common, values, priced, second = core.join(axis, seconds, prices)
  if not common then
    join.refuse_repeat(
      clocks[values],
      names[values],
      prices[values],
      priced,
      second
    )
  elseif common.rows == 0 then
    check_overlap(clocks)
    refuse_as_disjoint(tracks, priced)
  end
  local reading = { dropped = axis.rows - common.rows, missing = {}, held = {} }
  for i, name in ipairs(names) do
    reading.missing[name] = axis.rows - priced[i]
    reading.held[name] = last_holding(tracks[i], seconds[i], common)
  end
  return {
    names = names,
    values = values,
    rolls = has_rolls and join_rolls(tracks, clocks, common:column(1)) or nil,
    reading = reading,
  },
    common
end

return join
