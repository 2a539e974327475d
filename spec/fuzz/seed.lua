-- Usage: lua seed.lua TARGET FOLDER
-- Writes a target's first inputs into its corpus.
local name, folder = ...

for i, bytes in ipairs(require("spec.fuzz." .. name).seeds()) do
  local file <close> = assert(io.open(("%s/seed%d"):format(folder, i), "wb"))
  assert(file:write(bytes))
end
