-- Usage: lua annotations.lua FILE...
-- Runs lua-language-server over lua/, which it must see whole, and prints its
-- findings in the files given.
local json = require "dkjson"
local lfs = require "lfs"

local root = lfs.currentdir()
local work = root .. "/.build/annotations"
local command = ([[
  rm -f 'WORK/check.json'
  lua-language-server --check=lua --checklevel=Warning --check_format=json \
    --configpath='ROOT/.luarc.json' --logpath='WORK' --metapath='WORK/meta' \
    >/dev/null]]):gsub("%u%u%u%u", { ROOT = root, WORK = work })
os.execute(command)

local report <close> = assert(io.open(work .. "/check.json"))
local findings = {}
for uri, found in pairs(json.decode(report:read "a")) do
  findings[uri:match ".*/(lua/kbp/.*)"] = found
end

local clean = true
for _, file in ipairs(arg) do
  for _, finding in ipairs(findings[file] or {}) do
    local line = finding.range.start.line + 1
    print(("%s:%d: %s [%s]"):format(file, line, finding.message, finding.code))
    clean = false
  end
end
os.exit(clean)
