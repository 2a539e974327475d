---As print, but raises if the line cannot be written, as on a full disk.
---@param value any
return function(value)
  local done, cause = io.stdout:write(tostring(value), "\n")
  if done then
    done, cause = io.stdout:flush()
  end
  if not done then
    error("cannot write to standard output: " .. cause, 0)
  end
end
