-- kbp sweep: experiments over a grid of options, whole or a shard at a time.
local check = require "kbp.check"
local flags = require "kbp.cli.flags"
local kbp = require "kbp"
local prices = require "kbp.cli.prices"
local progress = require "kbp.cli.progress"
local say = require "kbp.cli.say"

local sweep = { summary = "Run and rank experiments over a grid of options." }

---@param parser table
function sweep.configure(parser)
  prices.configure(parser)
  parser
    :option(
      "--grid",
      "Values to try, as in lag=0,1. A list takes colons: features=1:5,1:22."
    )
    :argname("NAME=VALUE,...")
    :count "*"
  parser
    :option("--folder", "Keep each job's result here, and resume from it.")
    :argname "DIR"
  parser:mutex(
    parser
      :option("--shard", "Run only part I of N, and rank nothing.")
      :argname "I/N",
    parser:flag("--merge", "Rank the shards' results, and run nothing.")
  )
  parser
    :option("--revision", "Names the version of the script's functions.")
    :argname "TEXT"
  flags.configure(parser)
end

---Adds one --grid to the grid. Its values are read as that option's flag is.
---@param grid table<string, any[]>
---@param word string
---@param percent? boolean
local function add_axis(grid, word, percent)
  local dashed, list = word:match "^([^=]+)=(.+)$"
  if not dashed then
    check.fail("--grid", "write NAME=VALUE,..., not %s", check.show(word))
  end
  local name, values = dashed:gsub("-", "_"), {}
  if grid[name] then
    check.fail("--grid", "%s is in the grid twice", name)
  end
  for item in (list .. ","):gmatch "%s*(.-)%s*," do
    local given = item:gsub(":", ",")
    local read = flags.options { [name] = given, percent = percent }
    values[#values + 1] = read[name] == nil and given or read[name]
  end
  grid[name] = values
end

---@param arguments table
---@return kbp.Sweep
local function sweep_of(arguments)
  local options = flags.options(arguments)
  for _, word in ipairs(arguments.grid) do
    options.grid = options.grid or {}
    add_axis(options.grid, word, arguments.percent)
  end
  options.folder = arguments.folder or options.folder
  options.revision = arguments.revision or options.revision
  if (arguments.shard or arguments.merge) and not options.folder then
    error("--shard and --merge need --folder", 0)
  end
  options.prices = prices.read(arguments)
  return kbp.sweep(options)
end

---@param made kbp.Sweep
---@param part string "I/N"
---@return { ran: integer, kept: integer }
local function run_shard(made, part)
  local shard, shards = part:match "^(%d+)/(%d+)$"
  if not shard then
    check.fail("--shard", "write I/N, such as 1/4, not %s", check.show(part))
  end
  local line <close> = progress.line()
  local counts, message = made:run_shard(
    tonumber(shard) --[[@as integer]],
    tonumber(shards) --[[@as integer]],
    {
      progress = function(done, total)
        line:update("jobs", done, total)
      end,
    }
  )
  return assert(counts, message)
end

---@param arguments table
function sweep.run(arguments)
  local made = sweep_of(arguments)
  if not arguments.shard then
    say(prices.summary(made.fixed.prices))
  end
  if not arguments.merge then
    local counts = run_shard(made, arguments.shard or "1/1")
    say(
      ("Jobs run: %d. Results kept from before: %d."):format(
        counts.ran,
        counts.kept
      )
    )
  end
  if not arguments.shard then
    say(assert(made:merge()))
  end
end

return sweep
