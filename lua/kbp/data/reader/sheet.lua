-- A price file while it is being read: its cells, and what is known so far.
local check = require "kbp.check"
local core = require "kbp.core"
local date_forms = require "kbp.data.reader.date_forms"
local number_forms = require "kbp.data.reader.number_forms"
local refusal = require "kbp.data.refusal"
local text = require "kbp.text"
local words = require "kbp.data.reader.words"

local sheet = {}

---@alias kbp.CellKind
---| "missing"
---| "date"
---| "time"
---| "number"
---| "text"
---| "ratio" # a percentage, or a rounded amount such as 1.2M

---@class kbp.Column
---@field number integer from 1
---@field label string its header, or ""
---@field kind kbp.CellKind of most of its cells that are not missing
---@field role? kbp.Role
---@field asset? string the asset that the header says it belongs to

---@alias kbp.ColumnUse "date"|"time"|"symbol"|"contract"|"price"

---@class kbp.Sheet
---@field path string
---@field options table
---@field grid kbp.Grid
---@field kinds table<string, kbp.CellKind> by shape
---@field forms table<string, table<string, string?>> of numbers, by shape
---@field delimiter string
---@field columns kbp.Column[]
---@field has_header boolean
---@field has_row_names? boolean whether the header lacks its first cell
---@field other_rows integer titles, headers and notes
---@field sample integer[] rows from all over the table
---@field date_column kbp.Column
---@field time_column? kbp.Column
---@field date_order? string if the dates could be written in several
---@field decimal? string|false the mark that its sample needs, if any
---@field uses table<kbp.Column, kbp.ColumnUse>
---@field symbols? kbp.Groups
---@field contracts? kbp.Groups
---@field is_long? boolean whether rows belong to several assets
local Sheet = {}
Sheet.__index = Sheet

---Refuses the file.
---@param line? integer
---@param template string
---@param ... any
function Sheet:refuse_at_line(line, template, ...)
  local place = line and line > 0 and (", line %d"):format(line) or ""
  refusal.raise("%s%s: %s", self.path, place, text.format(template, ...))
end

---@param row? integer
---@param template string
---@param ... any
---@return any # never returns
function Sheet:refuse(row, template, ...)
  self:refuse_at_line(row and self.grid:line(row), template, ...)
end

local NOT_UTF8 = "is not UTF-8 text; name the file's encoding with "
  .. refusal.option "encoding"
  .. ', such as "windows-1252"'

---Refuses text that needs decoding.
---@param row? integer
---@param cell string
---@return string cell
function Sheet:check_text(row, cell)
  if not utf8.len(cell) then
    local shown = check.show((cell:gsub("[\x80-\xFF]", "?")))
    self:refuse(row, "%s %s", shown, NOT_UTF8)
  end
  return cell
end

---Refuses the file because of one cell.
---@param row integer
---@param column kbp.Column
---@param fault string completes a sentence about the cell
function Sheet:refuse_cell(row, column, fault)
  local cell = self:check_text(row, self.grid:cell(row, column.number))
  self:refuse(row, "%s in %s %s", check.show(cell), sheet.title(column), fault)
end

---A column as a message names it.
---@param column kbp.Column
---@return string
function sheet.title(column)
  if column.label == "" or not utf8.len(column.label) then
    return "column " .. column.number
  end
  return ("column %d (%s)"):format(column.number, check.show(column.label))
end

local LIMITS = {
  bytes = "the file is past the limit of %d bytes",
  line = "the line is past the limit of %d bytes",
  columns = "the line is past the limit of %d columns",
}

---Refuses the file unless a method of its grid went well.
---@param ok boolean?
---@param cause? string
---@param line? integer
function Sheet:check_outcome(ok, cause, line)
  if cause == "encoding" then
    local template = line == 0 and "the encoding %s is not known"
      or "the text is not in the encoding %s"
    self:refuse_at_line(line, template, check.show(self.options.encoding))
  elseif not ok then
    self:refuse_at_line(line, LIMITS[cause], core.grid_limits[cause])
  end
end

---@param shape string
---@return boolean
local function is_date(shape)
  local form = date_forms.evident(shape)
  for _, order in ipairs(date_forms.ORDERS) do
    form = form or date_forms.ordered(shape, order)
  end
  return form ~= nil
end

---Digits with no letters count as a number even if they are a garbled one, so
---that their column is refused and not passed over.
---@param shape string
---@return kbp.CellKind
local function kind_of(shape)
  if not shape:find("0", 1, true) then
    return number_forms.is_missing(shape) and "missing" or "text"
  end
  local form = select(2, next(number_forms.of(shape)))
  if form then
    return form:find "[%%K]" and "ratio" or "number"
  elseif number_forms.is_missing(shape) then
    return "missing"
  elseif is_date(shape) then
    return "date"
  elseif date_forms.time(shape) then
    return "time"
  end
  local has_word = shape:find "[A-Za-z]" or shape:find(("[\x80-\xFF]"):rep(5))
  return has_word and "text" or "number"
end

---@param row integer
---@param column integer
---@return kbp.CellKind
function Sheet:kind(row, column)
  local shape = self.grid:shape(row, column)
  local kind = self.kinds[shape]
  if not kind then
    kind = kind_of(shape)
    self.kinds[shape] = kind
  end
  return kind
end

---A cell as a name: on one line, and with no control character.
---@param row integer
---@param column integer
---@return string
function Sheet:label(row, column)
  local cell = self.grid:cell(row, column):gsub("^\u{FEFF}", "")
  return (cell:gsub('""', '"'):gsub("[\0- \127]+", " "))
end

---The columns that an option names, by label or by number.
---@param wanted string|integer
---@return kbp.Column[]
function Sheet:find_columns(wanted)
  local found, labels, written = {}, {}, tostring(wanted)
  local is_label = type(wanted) == "string" and not written:find "^#%d+$"
  local key = is_label and words.key(written)
  for _, column in ipairs(self.columns) do
    if column.label ~= "" then
      labels[#labels + 1] = utf8.len(column.label) and column.label or nil
      found[#found + 1] = words.key(column.label) == key and column or nil
    end
  end
  local number = tonumber(written:match "^#?(%d+)$" or "")
  found[1] = found[1] or self.columns[number]
  if not found[1] then
    local hint = number and "" or check.suggest(wanted, labels)
    self:refuse(nil, "there is no column %s%s", check.show(wanted), hint)
  end
  return found
end

-- What people download by mistake, by its first bytes.
local FOREIGN = {
  { "^PK\3\4", "a workbook or a zip archive; save or unpack it as CSV" },
  { "^\xD0\xCF\x11\xE0", "an Excel workbook; save it as CSV" },
  { "^%%PDF", "a PDF document, not a table of prices" },
  { "^\x1F\x8B", "compressed with gzip; unpack it" },
  { "^PAR1", "a Parquet file; save it as CSV" },
  { "^%s*<[!?]", "an HTML or XML page, not a table of prices" },
  { "^%s*<[Hh][Tt][Mm][Ll]", "an HTML page, not a table of prices" },
  { "^%s*<table", "an HTML page, not a table of prices" },
  { '^%s*%[?%s?[{%[]%s*["%d]', "JSON, not a table of prices" },
}

local CHUNK, SIGNATURE = 1 << 18, 512
local EARLY_PIECE, EARLY_ROWS = 8, 4 -- of a first look at a large file

-- The comma is last, as it also occurs within numbers.
local DELIMITERS = { "\t", ";", "|", "," }

---The delimiters that the file may have.
---@return string[]
function Sheet:delimiters()
  return self.options.delimiter and { self.options.delimiter } or DELIMITERS
end

---@param self kbp.Sheet
---@param head string
local function check_signature(self, head)
  head = head:sub(1, SIGNATURE):gsub("^\u{FEFF}", "")
  for _, foreign in ipairs(FOREIGN) do
    if head:find(foreign[1]) then
      self:refuse(nil, "the file is %s", foreign[2])
    end
  end
  if head:find("\0", 1, true) and not self.options.encoding then
    local template = 'the file is binary, or UTF-16 text that needs %s "UTF-16"'
    self:refuse(nil, template, refusal.option "encoding")
  end
end

---Reads in pieces, so that a file past a limit is never held whole.
---@param self kbp.Sheet
local function load(self)
  local file <close>, cause = io.open(self.path, "rb")
  if not file then
    return refusal.raise("%s", cause)
  end
  for piece = 1, math.huge do
    local chunk, failure = file:read(CHUNK)
    if failure then
      self:refuse(nil, "%s", failure)
    elseif not chunk then
      break
    elseif piece == 1 then
      check_signature(self, chunk)
    end
    self:check_outcome(self.grid:append(chunk))
    if piece == EARLY_PIECE then
      for _, delimiter in ipairs(self:delimiters()) do
        self:check_outcome(self.grid:split(delimiter, EARLY_ROWS))
      end
    end
  end
  if self.options.encoding then
    self:check_outcome(self.grid:decode(self.options.encoding))
  end
end

---Loads a file and returns what `use` makes of it, then frees its text.
---@generic T
---@param path string
---@param options table
---@param use fun(self: kbp.Sheet): T
---@return T
function sheet.with(path, options, use)
  local grid <close> = core.grid()
  local self = { path = path, options = options, grid = grid }
  self.kinds, self.forms, self.uses = {}, {}, {}
  load(setmetatable(self, Sheet))
  return (use(self))
end

return sheet
