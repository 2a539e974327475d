-- Chooses the columns that hold the prices to use.
local bars = require "kbp.data.reader.bars"
local numbers = require "kbp.data.reader.numbers"
local refusal = require "kbp.data.refusal"
local title = require("kbp.data.reader.sheet").title
local words = require "kbp.data.reader.words"

local columns = {}

local RANK = words.RANK

---@class kbp.Pick
---@field column kbp.Column
---@field name? string nil if the header names no asset
---@field is_required? boolean whether it is an error that it holds no number

---The columns that could hold a price, and a sample of their numbers.
---@class kbp.Candidates
---@field [integer] kbp.Column
---@field sheet kbp.Sheet
---@field numeric kbp.Column[] none if there are too many to be one asset's
---@field values number[][] of those, as bars.lua takes them

---@generic T
---@param items T[]
---@param test fun(item: T): any
---@return T[]
local function filter(items, test)
  local kept = {}
  for _, item in ipairs(items) do
    kept[#kept + 1] = test(item) and item or nil
  end
  return kept
end

---@param candidates kbp.Candidates
---@param cause string
local function ask_for_column(candidates, cause)
  local titles = {}
  for i, column in ipairs(candidates) do
    titles[i] = title(column)
  end
  local option, list = refusal.option "column", refusal.list(titles)
  candidates.sheet:refuse(
    nil,
    "%s; choose with %s among %s",
    cause,
    option,
    list
  )
end

---@param column kbp.Column
---@return string?
local function own_name(column)
  return column.label ~= "" and column.label or nil
end

---The columns that the option names.
---@param sheet kbp.Sheet
---@return kbp.Pick[]
local function pick_given(sheet)
  local given, picks = sheet.options.column, {}
  local wanted = type(given) == "table" and given or { given }
  for _, item in ipairs(wanted) do
    for _, column in ipairs(sheet:find_columns(item)) do
      local is_field = RANK[column.role] or column.role == "bar"
      local name = own_name(column)
      if #wanted == 1 and is_field and not words.is_ticker(column.label) then
        name = column.asset
      elseif column.asset and not column.label:find(column.asset, 1, true) then
        name = column.asset .. (#wanted > 1 and " " .. column.label or "")
      end
      picks[#picks + 1] = { column = column, name = name, is_required = true }
    end
  end
  return picks
end

---@param column kbp.Column
---@return number
local function rank(column)
  local empty = column.kind == "missing" and 10 or 0
  return (RANK[column.role] or math.huge) + empty
end

---The columns with the best kind of closing price.
---@param group kbp.Column[]
---@return kbp.Column[]
local function best_closes(group)
  local least = math.huge
  for _, column in ipairs(group) do
    least = math.min(least, rank(column))
  end
  return filter(group, function(column)
    return least < math.huge and rank(column) == least
  end)
end

---@param column kbp.Column
---@return boolean
local function is_plain(column)
  return column.role ~= nil and not column.asset
end

---The close, or the column that its numbers show to be the adjusted close. It
---takes more to overrule a label than to fill in for one.
---@param candidates kbp.Candidates
---@param close kbp.Column
---@return kbp.Pick[]
local function pick_adjusted(candidates, close)
  local values = {}
  for i, column in ipairs(candidates.numeric) do
    values[column] = candidates.values[i]
  end
  local may_yield = values[close] and close.role ~= "adjusted"
  for _, column in ipairs(may_yield and candidates.numeric or {}) do
    local is_field = is_plain(column) or column.role == "bar"
    if not is_field and bars.moves_with(values[column], values[close]) then
      local is_below, rises = bars.discount(values[column], values[close])
      if
        column.role == "adjusted"
        or rises
        or is_below and not is_plain(close)
      then
        return { { column = column, is_required = true } }
      end
    end
  end
  return { { column = close, is_required = true } }
end

---The close of one asset, by its label. Words such as "Last", "Low" and "Value"
---are also names of assets, so they count only among their kind.
---@param candidates kbp.Candidates
---@return kbp.Pick[]?
local function pick_plain_close(candidates)
  local plain = filter(candidates, is_plain)
  local has_bars = #filter(plain, function(column)
    return column.role == "bar"
  end) >= math.max(2, #candidates / 8)
  local closes = best_closes(plain)
  if not closes[1] and has_bars then
    local described = best_closes(candidates) -- "Close adjusted for splits"
    closes = #described == 1 and described or closes
  end
  local is_sure = closes[1] and words.IS_SURE[closes[1].role]
  local is_one_asset = has_bars or candidates.sheet.symbols
  if not (is_sure or is_one_asset or 2 * #plain > #candidates) then
    return nil
  elseif #closes <= 1 then
    return closes[1] and pick_adjusted(candidates, closes[1])
  end
  local picks = {}
  for i, column in ipairs(closes) do
    local name = column.label:match "%((.+)%)$" or column.label
    picks[i] = { column = column, name = name, is_required = true }
  end
  return picks
end

---The close of each asset, where the header names both.
---@param candidates kbp.Candidates
---@return kbp.Pick[]?
local function pick_asset_closes(candidates)
  local assets, groups, picks, has_bars = {}, {}, {}, false
  for _, column in ipairs(candidates) do
    local asset = column.asset
    if asset then
      assets[#assets + 1] = not groups[asset] and asset or nil
      groups[asset] = groups[asset] or {}
      table.insert(groups[asset], column)
    end
  end
  for _, asset in ipairs(assets) do
    for _, close in ipairs(best_closes(groups[asset])) do
      picks[#picks + 1] = { column = close, name = asset }
      has_bars = has_bars or #groups[asset] > 1
    end
  end
  return (has_bars or #picks == #candidates) and picks or nil
end

---Every column as an asset of its own, but for volumes and the like.
---@param candidates kbp.Candidates
---@return kbp.Pick[]
local function pick_all(candidates)
  local is_volume, has_prices, picks, fields = {}, false, {}, 0
  for i, column in ipairs(candidates.numeric) do
    is_volume[column] = bars.is_volume(candidates.values[i])
    has_prices = has_prices or not is_volume[column]
  end
  for _, column in ipairs(candidates) do
    local is_field = has_prices and is_volume[column]
    if
      is_plain(column) and (column.role == "bar" or column.role == "other")
    then
      fields = fields + 1
      is_field = not words.is_ticker(column.label)
        or words.key(column.label):find "^vol" ~= nil
    end
    if not is_field then
      picks[#picks + 1] = { column = column, name = own_name(column) }
    end
  end
  if #picks == 0 or fields > 1 and fields == #candidates then
    ask_for_column(candidates, "no column is a closing price")
  elseif
    #picks == 1
    and is_plain(picks[1].column)
    and RANK[picks[1].column.role]
  then
    picks[1].name = nil
  end
  return picks
end

---The close, if what look like several assets are the bars of one. Only bars
---with an open overrule a row of tickers.
---@param candidates kbp.Candidates
---@param picks kbp.Pick[]
---@return kbp.Pick[]?
local function pick_by_numbers(candidates, picks)
  local found = bars.find(candidates.values)
  local is_picked, shared, are_tickers = {}, 0, true
  for _, pick in ipairs(picks) do
    is_picked[pick.column] = true
  end
  for index in pairs(found and found.members or {}) do
    local column = candidates.numeric[index]
    shared = shared + (is_picked[column] and 1 or 0)
    are_tickers = are_tickers
      and column.role ~= "bar"
      and words.is_ticker(column.label)
  end
  if not found or shared < 2 then
    return nil
  elseif are_tickers and not (found.has_open and found.close) then
    return nil
  elseif not found.close then
    local cause =
      "the columns may be one asset's bars, but the close is unclear"
    ask_for_column(candidates, cause)
  end
  return pick_adjusted(candidates, candidates.numeric[found.close])
end

---Whether a column numbers the rows.
---@param sheet kbp.Sheet
---@param column kbp.Column
---@param rows integer[]
---@return boolean
local function is_index(sheet, column, rows)
  local is_before = column.number < sheet.date_column.number
  if not (column.role == "index" or column.label == "" or is_before) then
    return false
  end
  for _, row in ipairs(sheet.sample) do
    if not sheet.grid:shape(row, column.number):find "^0+%.?$" then
      return false
    end
  end
  local first = tonumber(sheet.grid:cell(1, column.number)) or math.huge
  local is_id = column.role == "index" and words.key(column.label) ~= "index"
  return is_id
    or is_before and (column.role == "index" or column.label == "")
    or first <= 1 and bars.is_counter(numbers.glance(sheet, column, rows))
end

local KEYS = { date = true, time = true, symbol = true, contract = true }

---Whether a column says which row is which. A ticker such as "DATA" does not.
---@param sheet kbp.Sheet
---@param column kbp.Column
---@return boolean
local function is_key(sheet, column)
  local is_decimal = sheet.grid:shape(1, column.number):find "^0?0?0?0?[.,]"
  return sheet.uses[column] ~= nil
    or KEYS[column.role] and not column.asset and not is_decimal
end

---@param sheet kbp.Sheet
---@param rows integer[]
---@return kbp.Column[]
local function find_usable(sheet, rows)
  local usable = filter(sheet.columns, function(column)
    return not (is_key(sheet, column) or is_index(sheet, column, rows))
  end)
  local function is_labelled(column)
    return column.label ~= "" or not sheet.has_header
  end
  for _, test in ipairs {
    function(column)
      local is_close = is_plain(column) and rank(column) <= RANK.close
      local is_sparse = column.kind == "missing" and not sheet.is_long
      return (column.kind == "number" or is_sparse or is_close)
        and is_labelled(column)
    end,
    function(column)
      return column.kind == "number" or column.kind == "ratio"
    end,
    is_labelled,
  } do
    local passed = filter(usable, test)
    for _, column in ipairs(passed) do
      if column.kind ~= "missing" then
        return passed
      end
    end
  end
  return sheet:refuse(nil, "no column holds prices")
end

---@param sheet kbp.Sheet
---@param rows integer[]
---@return kbp.Pick[]
local function pick_unaided(sheet, rows)
  local candidates = find_usable(sheet, rows) --[[@as kbp.Candidates]]
  local numeric = filter(candidates, function(column)
    return column.kind == "number"
  end)
  candidates.sheet, candidates.values = sheet, {}
  candidates.numeric = #numeric <= bars.MOST_COLUMNS and numeric or {}
  for i, column in ipairs(candidates.numeric) do
    candidates.values[i] = numbers.glance(sheet, column, rows)
  end
  local picks = pick_plain_close(candidates)
  if not picks then
    picks = pick_asset_closes(candidates) or pick_all(candidates)
    picks = pick_by_numbers(candidates, picks) or picks
  end
  if sheet.is_long and #picks > 1 then
    ask_for_column(candidates, "each row has several prices")
  end
  return picks
end

local SIDE_BY_SIDE = "differs from the first date of its row; read tables that "
  .. ("stand side by side one at a time, with %s and %s"):format(
    refusal.option "date_column",
    refusal.option "column"
  )

---Refuses tables that stand side by side, each with dates of its own.
---@param sheet kbp.Sheet
---@param picks kbp.Pick[]
local function check_one_table(sheet, picks)
  local date, grid = sheet.date_column, sheet.grid
  for number = date.number + 1, picks[#picks].column.number - 1 do
    local column = sheet.columns[number]
    local is_twin = column.kind == date.kind and column.role == date.role
    local is_between = number > picks[1].column.number
      or column.label == date.label
    if is_twin and is_between and (date.kind == "date" or date.role) then
      for row = 1, #grid do
        if grid:cell(row, number) ~= grid:cell(row, date.number) then
          sheet:refuse_cell(row, column, SIDE_BY_SIDE)
        end
      end
    end
  end
end

---@param sheet kbp.Sheet
---@param rows integer[] of one asset, in pairs of a row and the next in time
---@return kbp.Pick[]
function columns.pick(sheet, rows)
  local picks = sheet.options.column and pick_given(sheet)
    or pick_unaided(sheet, rows)
  if sheet.is_long and #picks > 1 then
    local option = refusal.option "column"
    sheet:refuse(
      nil,
      "a table of several symbols takes one column in %s",
      option
    )
  end
  check_one_table(sheet, picks)
  return picks
end

return columns
