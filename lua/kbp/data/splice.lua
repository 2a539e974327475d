-- One continuous price from the quotes of an asset's futures contracts.
--
-- Each row rests on the quotes up to its date alone: levels are adjusted
-- forward, and nothing asks whether a contract will still be quoted tomorrow.
local calendar = require "kbp.data.calendar"
local check = require "kbp.check"
local clock = require "kbp.data.clock"
local core = require "kbp.core"
local join = require "kbp.data.join"
local refusal = require "kbp.data.refusal"

local splice = {}

---@class kbp.Quotes
---@field name string
---@field clock kbp.Clock
---@field values kbp.Matrix one for each row of the clock; NaN is missing
---@field contracts kbp.Delivery[] likewise; one table for each contract

---@alias kbp.Board table<kbp.Delivery, number> the prices of one date

---@param quotes kbp.Quotes
---@return table<number, kbp.Board> by seconds
local function boards_by_date(quotes)
  local seconds, values =
    quotes.clock.seconds:column(1), quotes.values:column(1)
  local boards, contracts = {}, quotes.contracts
  for row, price in ipairs(values) do
    local date, contract = seconds[row], contracts[row]
    local board = boards[date] or {}
    boards[date] = board
    if price == price and (board[contract] or price) ~= price then
      local first = row - 1
      while
        seconds[first] ~= date
        or contracts[first] ~= contract
        or values[first] ~= board[contract]
      do
        first = first - 1
      end
      local name = quotes.name .. " " .. contract.label
      join.refuse_repeat(quotes.clock, name, quotes.values, first, row)
    end
    board[contract] = price == price and price or board[contract]
  end
  return boards
end

---The nearest contract after `held` that passes a test.
---@param board kbp.Board
---@param held? kbp.Delivery
---@param test fun(contract: kbp.Delivery): any
---@return kbp.Delivery?
local function nearest(board, held, test)
  local best
  for contract in pairs(board) do
    local is_later = not held or contract.order > held.order
    if
      is_later
      and (not best or contract.order < best.order)
      and test(contract)
    then
      best = contract
    end
  end
  return best
end

---The position of one contract, as it moves from each to the next.
---@class kbp.Holder
---@field quotes kbp.Quotes
---@field lead number seconds
---@field by_ratio boolean
---@field held? kbp.Delivery
---@field board kbp.Board of the last date that had a price
---@field date number that date
---@field scale number
---@field shift number
local Holder = {}
Holder.__index = Holder

---@param contract kbp.Delivery
---@param board kbp.Board
---@param date number
function Holder:check_price(contract, board, date)
  if self.by_ratio and board[contract] <= 0 then
    refusal.raise(
      '%s: %s %s is %s on %s; such prices need adjust = "difference"',
      self.quotes.clock.path,
      self.quotes.name,
      contract.label,
      check.show(board[contract]),
      core.date_texts({ date })[1]
    )
  end
end

---Changes contract at the last prices seen, with no jump in the level.
---@param contract kbp.Delivery
function Holder:switch(contract)
  self:check_price(contract, self.board, self.date)
  local old, new = self.board[self.held], self.board[contract]
  if self.by_ratio then
    self.scale = self.scale * (old / new)
  else
    self.shift = self.shift + (old - new)
  end
  self.held = contract
end

---@param board kbp.Board
---@param date number
---@return kbp.Delivery?
function Holder:nearest_not_due(board, date)
  return nearest(board, self.held, function(contract)
    return date < contract.month - self.lead
  end)
end

local function always()
  return true
end

---Finds a contract with prices both now and at the last date: the one held,
---or, if that has stopped trading, the next.
---@param board kbp.Board
---@param date number
---@return boolean
function Holder:carry(board, date)
  if not self.held then
    self.held = self:nearest_not_due(board, date) or nearest(board, nil, always)
  elseif not board[self.held] then
    local bridge = nearest(board, self.held, function(contract)
      return self.board[contract]
    end)
    if bridge then
      self:switch(bridge)
    end
  end
  return board[self.held] ~= nil
end

---@param board kbp.Board
---@param date number
---@return number level NaN if no contract bridges the last date and this one
---@return boolean is_rolled
function Holder:step(board, date)
  local before = self.held
  if not self:carry(board, date) then
    return 0 / 0, false
  end
  self:check_price(self.held, board, date)
  self.board, self.date = board, date
  local level = board[self.held] * self.scale + self.shift
  local is_due = date >= self.held.month - self.lead
  local successor = is_due and self:nearest_not_due(board, date)
  if successor then
    self:switch(successor)
  end
  return level, before ~= nil and self.held ~= before
end

---Refuses quotes that go on after the last contract that could be reached.
---@param final kbp.Board
function Holder:check_end(final)
  local path, name = self.quotes.clock.path, self.quotes.name
  if not self.held then
    refusal.raise("%s: every price of %s is missing", path, name)
  end
  local stranded = not final[self.held] and nearest(final, self.held, always)
  if stranded and self.board ~= final then
    refusal.raise(
      "%s: %s %s ends on %s, when no later contract has a price to roll into",
      path,
      name,
      self.held.label,
      core.date_texts({ self.date })[1]
    )
  end
end

---@param quotes kbp.Quotes
---@param options { lead?: number, adjust?: string }
---@return kbp.Track
function splice.track(quotes, options)
  local holder = setmetatable({
    quotes = quotes,
    lead = (options.lead or 0) * calendar.DAY,
    by_ratio = options.adjust ~= "difference",
    scale = 1,
    shift = 0,
  }, Holder)
  local boards, dates = boards_by_date(quotes), quotes.clock.axis:column(1)
  local levels, rolls, held, prices = {}, {}, {}, {}
  for row, date in ipairs(dates) do
    local level, is_rolled = holder:step(boards[date], date)
    if math.abs(level) == math.huge then
      refusal.raise("%s: %s grows too large", quotes.clock.path, quotes.name)
    end
    levels[row], rolls[row] = level, is_rolled and 1 or 0
    held[row], prices[row] = holder.held, boards[date][holder.held]
  end
  holder:check_end(boards[dates[#dates]])
  local dated = clock.new(quotes.clock.axis, quotes.clock)
  dated.line_of = nil
  return {
    name = quotes.name,
    clock = dated,
    values = core.column(levels),
    rolls = rolls,
    holding = function(row)
      return { contract = held[row].label, price = prices[row] }
    end,
  }
end

return splice
