-- A progress line on a terminal; nothing when standard error is redirected.
local core = require "kbp.core"

local progress = {}

local REDRAW_SECONDS = 0.1
local CLEAR_LINE = "\r\27[K"

---@class kbp.ProgressLine
---@field private due number when the line may be redrawn
local Line = {}
Line.__index = Line

---@param stage string
---@param done number
---@param total number
function Line:update(stage, done, total)
  if core.seconds() >= self.due and core.has_terminal() then
    self.due = core.seconds() + REDRAW_SECONDS
    local percent = math.floor(100 * done / math.max(total, 1))
    io.stderr:write(CLEAR_LINE, ("%s %3d%%"):format(stage, percent))
  end
end

function Line:__close()
  if self.due > 0 then
    io.stderr:write(CLEAR_LINE)
  end
end

---Hold it in a <close> variable, so that an error finds the line cleared.
---@return kbp.ProgressLine
function progress.line()
  return setmetatable({ due = 0 }, Line)
end

return progress
