---@meta
-- The C functions behind the saved format.

---@class kbp.core
local core = {}

---@param bytes string
---@param length integer
---@return integer crc the CRC-32 of the first `length` bytes
function core.checksum(bytes, length) end

---@param matrix kbp.Matrix
---@return string bytes little-endian doubles, row by row
function core.matrix_bytes(matrix) end

---@param bytes string
---@param position integer of the first cell
---@param rows integer
---@param cols integer
---@return kbp.Matrix
function core.bytes_matrix(bytes, position, rows, cols) end

---Writes beside the file, flushes to disk and renames.
---@param path string
---@param contents string
---@return true? done
---@return string? message
function core.replace_file(path, contents) end
