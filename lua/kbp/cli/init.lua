-- The kbp command: one module per subcommand, and one line per failure.
local argparse = require "argparse"
local kbp = require "kbp"

local cli = {}

---@class kbp.Command
---@field summary string
---@field configure fun(parser: table) declares the arguments to argparse
---@field run fun(arguments: table) raises to fail

---The modules under kbp.cli, in the order that the help lists them.
---@type string[]
local COMMANDS = {
  "run",
  "signal",
  "inspect",
  "sweep",
  "diagnose",
  "cvar",
}

---@param argv string[]
local function dispatch(argv)
  local parser = argparse("kbp", "Trading controllers from the K best paths.")
  parser:command_target "command"
  parser:flag("--version", "Show the version and exit."):action(function()
    print("kbp " .. kbp.version)
    os.exit(0)
  end)
  for _, name in ipairs(COMMANDS) do
    local command = require("kbp.cli." .. name)
    command.configure(parser:command(name, command.summary))
  end
  local parsed, arguments = parser:pparse(#argv > 0 and argv or { "--help" })
  if not parsed then
    error(arguments .. " (see kbp --help)", 0)
  end
  require("kbp.cli." .. arguments.command).run(arguments)
end

---@param argv string[]
---@return integer status
function cli.main(argv)
  local ok, failure = pcall(dispatch, argv)
  if ok then
    return 0
  end
  local message = tostring(failure):gsub("^[^:\n]*%.lua:%d+: ", "")
  io.stderr:write("kbp: ", (message:gsub("%s*\n%s*", " ")), "\n")
  return 1
end

return cli
