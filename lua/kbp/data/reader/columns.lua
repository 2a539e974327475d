-- Chooses the columns that hold the prices to use.
local bars = require "kbp.data.reader.bars"
local layout = require "kbp.data.reader.layout"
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

---@param sheet kbp.Sheet
---@param cause string
---@param candidates kbp.Column[]
local function ask_for_column(sheet, cause, candidates)
  local titles = {}
  for i, column in ipairs(candidates) do
    titles[i] = title(column)
  end
  local option, list = refusal.option "column", refusal.list(titles)
  sheet:refuse(nil, "%s; choose with %s among %s", cause, option, list)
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
    for _, column in ipairs(layout.find_columns(sheet, item)) do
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

---@param closes kbp.Column[]
---@return kbp.Pick[]
local function pick_closes(closes)
  local picks = {}
  for i, column in ipairs(closes) do
    local name = #closes > 1 and (column.label:match "%((.+)%)$" or column.label) or nil
    picks[i] = { column = column, name = name, is_required = true }
  end
  return picks
end

---The close of a file of one asset's bars. Words such as "Last", "Low" and
---"Value" are also names of assets, so they count only among their kind.
---@param candidates kbp.Column[]
---@return kbp.Pick[]?
local function pick_plain_close(candidates)
  local plain = filter(candidates, function(column)
    return column.role and not column.asset
  end)
  local has_bars = #filter(plain, function(column)
    return column.role == "bar"
  end) >= math.max(2, #candidates / 8)
  local closes = best_closes(plain)
  local is_sure = closes[1] and RANK[closes[1].role] <= words.SURE
  if is_sure or has_bars then
    local described = best_closes(candidates) -- such as "Split Adjusted Close"
    closes = #described == 1 and described or closes
  elseif 2 * #plain <= #candidates then
    return nil
  end
  return closes[1] and pick_closes(closes)
end

---The close of each asset, where the header names both.
---@param candidates kbp.Column[]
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

---The close of bars that are labelled o, h, l and c.
---@param candidates kbp.Column[]
---@return kbp.Pick[]?
local function pick_initial(candidates)
  local by_key = {}
  for _, column in ipairs(#candidates <= 10 and candidates or {}) do
    by_key[words.key(column.label)] = column
  end
  return by_key.o
    and by_key.h
    and by_key.l
    and by_key.c
    and pick_closes { by_key.c }
end

local FEW_ROWS = 20 -- too few for the numbers to overrule a row of tickers

---@class kbp.Evidence
---@field columns kbp.Column[] those with numbers
---@field values number[][] theirs, on rows in pairs
---@field are_tickers boolean whether the labels look like names of assets
---@field is_short boolean

---@param sheet kbp.Sheet
---@param candidates kbp.Column[]
---@param rows integer[]
---@return kbp.Evidence
local function gather(sheet, candidates, rows)
  local evidence = { values = {}, are_tickers = true }
  evidence.is_short = #rows < 2 * FEW_ROWS
  evidence.columns = filter(candidates, function(column)
    return column.kind == "number"
  end)
  for i, column in
    ipairs(#evidence.columns <= bars.MOST_COLUMNS and evidence.columns or {})
  do
    evidence.values[i] = numbers.glance(sheet, column, rows)
  end
  for _, column in ipairs(evidence.columns) do
    evidence.are_tickers = evidence.are_tickers
      and words.is_ticker(column.label)
  end
  return evidence
end

---The close of bars under labels that are not known, or under none.
---@param sheet kbp.Sheet
---@param evidence kbp.Evidence
---@return kbp.Pick[]?
local function pick_by_numbers(sheet, evidence)
  local verdict = bars.find(evidence.values)
  if not verdict or not (verdict.is_sure or evidence.is_short) then
    return nil
  elseif evidence.are_tickers and (evidence.is_short or verdict.is_flat) then
    return nil
  elseif not verdict.price then
    local cause =
      "the columns look like bars, but which is the close is unclear"
    ask_for_column(sheet, cause, evidence.columns)
  end
  return pick_closes { evidence.columns[verdict.price] }
end

---Every column as an asset of its own, but for volumes and the like.
---@param sheet kbp.Sheet
---@param candidates kbp.Column[]
---@param evidence kbp.Evidence
---@return kbp.Pick[]
local function pick_all(sheet, candidates, evidence)
  local is_volume, picks, fields = {}, {}, 0
  for i, values in ipairs(evidence.are_tickers and {} or evidence.values) do
    is_volume[evidence.columns[i]] = #evidence.values > 1
      and bars.is_volume(values)
  end
  for _, column in ipairs(candidates) do
    local is_field = column.role == "bar" or column.role == "other"
    if is_field and not column.asset then
      fields = fields + 1
      is_field = not words.is_ticker(column.label)
        or words.key(column.label):find "^vol"
    else
      is_field = is_volume[column]
    end
    if not is_field then
      picks[#picks + 1] = { column = column, name = own_name(column) }
    end
  end
  if #picks == 0 or fields > 1 and fields == #candidates then
    ask_for_column(sheet, "no column is a closing price", candidates)
  elseif
    #picks == 1
    and RANK[picks[1].column.role]
    and not picks[1].column.asset
  then
    picks[1].name = nil
  end
  return picks
end

local NO_PRICES = { date = true, time = true, symbol = true, contract = true }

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
  local counts = bars.is_counter(numbers.glance(sheet, column, rows))
  return column.role == "index"
    or column.label == "" and is_before
    or counts and first <= 1
end

---The columns that could hold a price.
---@param sheet kbp.Sheet
---@param keys table<kbp.Column, true> those that hold symbols or contracts
---@param rows integer[]
---@return kbp.Column[]
local function find_candidates(sheet, keys, rows)
  local usable = filter(sheet.columns, function(column)
    local is_taken = column == sheet.date_column or column == sheet.time_column
    return not (
        is_taken
        or keys[column]
        or NO_PRICES[column.role]
          and not column.asset
          and not (column.kind == "number" and sheet.grid
            :shape(1, column.number)
            :find "^0?0?0?0?[.,]")
      ) and not is_index(sheet, column, rows)
  end)
  local function is_labelled(column)
    return column.label ~= "" or not sheet.has_header
  end
  local function is_numeric(column)
    local is_sure = not column.asset and rank(column) <= words.SURE
    return column.kind == "number" or column.kind == "missing" or is_sure
  end
  for _, test in ipairs {
    function(column)
      return is_numeric(column) and is_labelled(column)
    end,
    function(column)
      return column.kind == "number" or column.kind == "ratio"
    end,
    is_labelled,
  } do
    local candidates = filter(usable, test)
    for _, column in ipairs(candidates) do
      if column.kind ~= "missing" then
        return candidates
      end
    end
  end
  sheet:refuse(nil, "no column holds prices")
  return {}
end

---Refuses tables that stand side by side, each with dates of its own.
---@param sheet kbp.Sheet
---@param picks kbp.Pick[]
local function check_one_table(sheet, picks)
  local date, grid = sheet.date_column, sheet.grid
  local last = picks[#picks].column.number
  for number = date.number + 1, last - 1 do
    local column = sheet.columns[number]
    local is_twin = column.kind == date.kind and column.role == date.role
    local is_between = number > picks[1].column.number
      or column.label == date.label
    if is_twin and is_between and (date.kind == "date" or date.role) then
      for row = 1, #grid do
        if grid:cell(row, number) ~= grid:cell(row, date.number) then
          local fault = "differs from the first date of its row; read tables "
            .. "that stand side by side one at a time, with %s and %s"
          local options =
            { refusal.option "date_column", refusal.option "column" }
          sheet:refuse_cell(row, column, fault:format(table.unpack(options)))
        end
      end
    end
  end
end

---@param sheet kbp.Sheet
---@param keys table<kbp.Column, true> the columns of symbols or contracts
---@param rows integer[] of one asset, in pairs of a row and the next in time
---@return kbp.Pick[]
function columns.pick(sheet, keys, rows)
  local picks = sheet.options.column and pick_given(sheet)
  if not picks then
    local candidates = find_candidates(sheet, keys, rows)
    picks = pick_plain_close(candidates)
      or pick_asset_closes(candidates)
      or pick_initial(candidates)
    if not picks then
      local evidence = gather(sheet, candidates, rows)
      picks = pick_by_numbers(sheet, evidence)
        or pick_all(sheet, candidates, evidence)
    end
  end
  if sheet.is_long and #picks > 1 then
    local candidates = {}
    for i, pick in ipairs(picks) do
      candidates[i] = pick.column
    end
    ask_for_column(sheet, "each row has several prices", candidates)
  end
  check_one_table(sheet, picks)
  return picks
end

return columns
