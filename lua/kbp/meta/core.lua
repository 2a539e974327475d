---@meta kbp.core
-- The C module: matrices and the platform. The files beside this one describe
-- its other parts.

---A table of doubles that cannot be changed. Rows and columns count from 1.
---@class kbp.Matrix
---@field rows integer
---@field cols integer
local Matrix = {}

---@param row integer
---@param column integer
---@return number
function Matrix:get(row, column) end

---@param row integer
---@return number[]
function Matrix:row(row) end

---@param column integer
---@return number[]
function Matrix:column(column) end

---@return number[][] rows
function Matrix:totable() end

---@param first integer
---@param last? integer the last row by default
---@return kbp.Matrix
function Matrix:slice(first, last) end

---@param columns integer[]
---@return kbp.Matrix
function Matrix:select(columns) end

---@class kbp.core
---@field max_threads integer
local core = {}

---@param rows number[][]|kbp.Matrix|kbp.Series
---@param name? string how a message refers to it
---@return kbp.Matrix
function core.matrix(rows, name) end

---@return integer cores those that this process may run on
function core.cores() end

---@return number seconds on a clock that never steps back
function core.seconds() end

---@return boolean # whether standard error is a terminal
function core.has_terminal() end

return core
