-- Runs every spec/bench/*_bench.lua, or those that the arguments name.
local lfs = require "lfs"

local names = { ... }
if #names == 0 then
  for file in lfs.dir "spec/bench" do
    names[#names + 1] = file:match "^(.+)_bench%.lua$"
  end
  table.sort(names)
end

io.stdout:setvbuf "line"
for _, name in ipairs(names) do
  print(name)
  require("spec.bench." .. name .. "_bench")
end
