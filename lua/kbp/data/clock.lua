-- The dates of an asset's rows, and how those of several are made comparable.
local calendar = require "kbp.data.calendar"
local core = require "kbp.core"
local refusal = require "kbp.data.refusal"

local clock = {}

local DAY, HOUR = calendar.DAY, 3600

---@class kbp.Clock
---@field seconds kbp.Matrix one for each row, in any order
---@field axis kbp.Matrix the distinct ones, ascending
---@field step integer the usual seconds from one to the next
---@field is_utc? boolean
---@field zone_names? table<string, true> such as "EST", as the rows give them
---@field path string where the rows came from
---@field line_of? fun(row: integer): number a row's line in that file
---@field split_by? string the column that parts the assets of a long table
---@field hint? string ends the message about a repeated date

---@param seconds kbp.Matrix
---@param like? kbp.Clock gives the fields that do not follow from the seconds
---@return kbp.Clock
function clock.new(seconds, like)
  local self = {}
  for field, value in pairs(like or {}) do
    self[field] = value
  end
  self.seconds, self.axis = seconds, core.distinct_dates { seconds }
  self.step = calendar.step(self.axis)
  return self
end

---The clock of some rows.
---@param whole kbp.Clock
---@param rows kbp.Matrix
---@return kbp.Clock
function clock.take(whole, rows)
  local part = clock.new(core.take(whole.seconds, rows), whole)
  local line_of = whole.line_of
  part.line_of = line_of
    and function(row)
      return line_of(rows:get(row, 1) --[[@as integer]])
    end
  return part
end

---@param self kbp.Clock
---@return boolean
local function is_daily(self)
  return self.step >= calendar.SHORTEST_DAY
end

---@param self kbp.Clock
---@return boolean
local function has_times(self)
  for step in pairs(core.count_steps(self.axis)) do
    if step % DAY ~= 0 then
      return true
    end
  end
  return self.axis:get(1, 1) % DAY ~= 0
end

local LATE = 13 * HOUR -- midnight in Auckland and Sydney, in UTC
local EVENING = 17 * HOUR -- when currencies and futures open in America

---Whether rows are stamped on the eve of their trading day, as a bar that opens
---at midnight in Tokyo is in UTC: Sundays are there, and Fridays are not. The
---close of a market that trades on Sundays is earlier, or is not on the hour.
---@param seconds number[]
---@param is_utc? boolean
---@return boolean
local function is_stamped_on_eve(seconds, is_utc)
  local from, round, late = EVENING, HOUR, {}
  if is_utc then
    from, round = LATE, HOUR // 2
  end
  for _, stamp in ipairs(seconds) do
    if stamp % DAY >= from and stamp % round == 0 then
      late[calendar.weekday(stamp)] = true
    end
  end
  return late[7] and not late[5] and not late[6]
end

---@param self kbp.Clock
---@return kbp.Clock
local function by_calendar_day(self)
  if not has_times(self) then
    return self
  end
  local seconds = self.seconds:column(1)
  local shift = is_stamped_on_eve(seconds, self.is_utc) and DAY - LATE or 0
  for row, stamp in ipairs(seconds) do
    seconds[row] = (stamp + shift) // DAY * DAY
  end
  return clock.new(core.column(seconds), self)
end

local ENOUGH_ROWS = 10 -- to tell a slower frequency from missing rows

---A bar may be stamped at its start, so one that is joined to shorter bars
---would bring its close from the future.
---@param fast kbp.Clock
---@param slow kbp.Clock
local function check_frequencies(fast, slow)
  local rows = math.min(fast.axis.rows, slow.axis.rows)
  local differ = rows >= ENOUGH_ROWS and slow.step >= 2 * fast.step
    or is_daily(slow)
      and not is_daily(fast)
      and not has_times(slow)
      and rows > 1
  if differ and fast.path ~= slow.path then
    refusal.raise(
      "%s is %s but %s is %s; joined, their prices would not be of one moment",
      fast.path,
      calendar.name(fast.step),
      slow.path,
      calendar.name(slow.step)
    )
  end
end

---Whether the times of both are in UTC, or else may be by one local clock.
---@param a kbp.Clock
---@param b kbp.Clock
---@return boolean
local function share_zone(a, b)
  if a.is_utc or b.is_utc then
    return a.is_utc == b.is_utc
  end
  local ours, theirs = a.zone_names or {}, b.zone_names or {}
  for name in pairs(ours) do
    if theirs[name] then
      return true
    end
  end
  return not (next(ours) and next(theirs))
end

---@param clocks kbp.Clock[]
local function check_zones(clocks)
  for _, one in ipairs(clocks) do
    if not share_zone(clocks[1], one) then
      local bare, other = one, clocks[1]
      if one.is_utc then
        bare, other = other, bare
      end
      refusal.raise(
        "the times in %s need an offset from UTC to be joined to those in %s; "
          .. "give it with %s",
        bare.path,
        other.path,
        refusal.option "utc_offset"
      )
    end
  end
end

---Clocks whose equal seconds mean the same: the same calendar day for daily
---and slower rows, and the same instant for faster ones.
---@param clocks kbp.Clock[]
---@return kbp.Clock[]
function clock.align(clocks)
  local fast, slow = clocks[1], clocks[1]
  for _, one in ipairs(clocks) do
    fast = one.step < fast.step and one or fast
    slow = one.step > slow.step and one or slow
  end
  check_frequencies(fast, slow)
  if #clocks == 1 or not is_daily(fast) then
    check_zones(clocks)
    return clocks
  end
  local aligned = {}
  for i, one in ipairs(clocks) do
    aligned[i] = by_calendar_day(one)
  end
  return aligned
end

return clock
