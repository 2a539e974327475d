---@meta
-- The C side of the price reader. Rows and columns count from 1, and seconds
-- from 1970-01-01.

---@alias kbp.Numbers kbp.Matrix|number[] a matrix of one column, or an array

---Gives the form of a shape (see csrc/series/form.h): "" for a missing value,
---and nil to stop the scan. `row` is the first with that shape.
---@alias kbp.FormOf fun(shape: string, row: integer): string?

---The text of a file, cut into rows of cells. `#grid` counts the rows, and a
---cell outside them is empty. The methods that change the text or its cells
---return true, or else nil, a cause and a line.
---@class kbp.Grid
---@operator len: integer
local Grid = {}

---@alias kbp.GridFault "bytes"|"line"|"columns"|"encoding"

---@param text string
---@return true?, kbp.GridFault?, integer?
function Grid:append(text) end

---@param encoding string
---@return true?, kbp.GridFault?, integer?
function Grid:decode(encoding) end

---@param delimiter string
---@param most? integer rows
---@return true?, kbp.GridFault?, integer?
function Grid:split(delimiter, most) end

---@param row integer
---@return integer cells
function Grid:width(row) end

---@param row integer
---@return integer line of the file
function Grid:line(row) end

---@return kbp.Matrix lines of every row
function Grid:lines() end

---@param row integer
---@param column integer
---@return string text less the spaces and quotes around it
function Grid:cell(row, column) end

---@param row integer
---@param column integer
---@return boolean
function Grid:is_quoted(row, column) end

---@param row integer
---@param column integer
---@return string text with every digit as 0
function Grid:shape(row, column) end

---The first row from `row` on that has fewer than `least` cells, text beyond
---`most`, or no digit in `column`.
---@param row integer
---@param column integer
---@param least integer
---@param most integer
---@return integer?
function Grid:find_odd(row, column, least, most) end

---Drops every row outside a range, and the unwanted ones within it.
---@param first integer
---@param last integer
---@param unwanted? integer[] ascending
function Grid:keep(first, last, unwanted) end

---@param column integer
---@return string[] texts in order of appearance
---@return table<string, kbp.Matrix> rows by text
function Grid:groups(column) end

---@param columns integer[]
---@param form_of kbp.FormOf
---@param rows? integer[] all by default
---@return kbp.Matrix[] values of each column; nil on failure
---@return integer? failed_row
function Grid:numbers(columns, form_of, rows) end

---@param columns integer[]
---@param form_of kbp.FormOf
---@param rows? integer[] all by default
---@param latest_year integer that two digits can mean
---@return kbp.Matrix[] seconds of each column; nil on failure
---@return integer? failed_row
function Grid:dates(columns, form_of, rows, latest_year) end

---@class kbp.core
---@field grid_limits table<kbp.GridFault, integer>
local core = {}

---@return kbp.Grid
function core.grid() end

---@param date any
---@return integer? seconds nil for anything but a date of a series
function core.date_seconds(date) end

---@param dates string[]
---@return kbp.Matrix? seconds
---@return integer? row the first with no date
function core.date_column(dates) end

---@param seconds kbp.Numbers
---@return string[] dates with times, unless all are at midnight
function core.date_texts(seconds) end

---@param seconds kbp.Numbers
---@return table<integer, integer> counts of each step from a row to the next
function core.count_steps(seconds) end

---@param values number[]
---@return kbp.Matrix
function core.column(values) end

---@param column kbp.Numbers
---@param rows kbp.Numbers
---@return kbp.Matrix
function core.take(column, rows) end

---@param seconds kbp.Matrix
---@param more kbp.Matrix|number
---@return kbp.Matrix
function core.add_seconds(seconds, more) end

---@param columns kbp.Matrix[]
---@return kbp.Matrix axis every date in any of them, ascending
function core.distinct_dates(columns) end

---Brings assets onto the dates that all have a price for. If one has two prices
---on a date, returns nil, that asset and the two rows.
---@param axis kbp.Matrix
---@param seconds kbp.Matrix[] for each asset
---@param values kbp.Matrix[] likewise
---@return kbp.Matrix common nil on failure
---@return any values a matrix
---@return any priced how many dates each asset has a price for
---@return integer
function core.join(axis, seconds, values) end
