-- The flags that mirror an experiment's options.
local check = require "kbp.check"
local kbp = require "kbp"
local lfs = require "lfs"
local saved = require "kbp.saved"
local text = require "kbp.text"

local flags = {}

---A word as the value that it spells, or else as itself.
---@param word string
---@return any
local function scalar(word)
  if word == "true" or word == "false" then
    return word == "true"
  end
  return tonumber(word) or word
end

---The value of a flag. Commas make an array, and NAME=VALUE items a table.
---@param word string
---@return any
function flags.value(word)
  if not word:find "[,=]" then
    return scalar(word)
  end
  local items = {}
  for item in (word .. ","):gmatch "%s*(.-)%s*," do
    local name, value = item:match "^(.+)=(.*)$"
    items[name or #items + 1] = scalar(value or item)
  end
  return items
end

---A slip of the arguments must not let --save replace a price file.
---@param path string
function flags.check_save(path)
  if lfs.attributes(path, "mode") == "file" and saved.is_foreign(path) then
    error("--save would replace " .. path .. ", which kbp did not save", 0)
  end
end

---A position as kbp signal takes it.
---@param position number[]
---@return string
function flags.holdings(position)
  local items = {}
  for i, fraction in ipairs(position) do
    items[i] = text.format("%.6f", fraction)
  end
  return "--holdings=" .. table.concat(items, ",")
end

-- Each option, its argument in the help (none for a switch), and its meaning.
local FLAGS = {
  { "preset", "paper", "The paper's literal set-up." },
  { "utility", "NAME", "What the best path maximises (sharpe)." },
  { "k", "N", "Paths rescored in each window (1e6)." },
  { "window", "ROWS", "The length of a labelling window (30)." },
  { "stride", "ROWS", "From one window to the next (8)." },
  { "trim", "ROWS", "Left unlabelled at each end of a window (7)." },
  { "label_cost", "COST", "In the search (0.005; less within the day)." },
  { "max_position", "LOTS", "The largest position in the search (1)." },
  { "max_trade", "LOTS", "The largest trade in the search (1)." },
  { "compound", nil, "Search on compound returns." },
  { "features", "ROWS,...", "Horizons of the returns (1,22,252,378)." },
  { "warmup", "ROWS", "Rows before the first features." },
  { "kernel", "NAME,...", "Kernels to blend (linear,gaussian)." },
  { "structure", "NAME,...", "Structures to blend (shared,separate,joint)." },
  { "sigma", "X", "The kernel's width at 20 inputs (3)." },
  { "lambda", "X", "The ridge penalty (10)." },
  { "rank", "N|false", "Centres of the Gaussian kernel (64); false: exact." },
  {
    "weighted",
    nil,
    "Weight labels by what a wrong one loses; or --no-weighted.",
  },
  { "target", "position|trade", "What is regressed (position)." },
  { "holdings", nil, "Make the current position an input." },
  { "train", "ROWS", "Rows before the first decision (1008)." },
  {
    "cost",
    "COST[,...]",
    "Of a trade (0.0005); or per asset, or NAME=COST,...",
  },
  { "lag", "ROWS", "From the last price seen to the trade (1)." },
  { "speed", "X|auto", "The share of the way traded each row (auto)." },
  { "volatility", "X|false", "The annual volatility target (0.1)." },
  { "max_leverage", "X", "The cap on leverage under that target (4)." },
  { "risk_free", "RATE|FILE", "A fraction a year (0), or a file of them." },
  { "futures", nil, "Positions tie up no capital." },
  { "periods", "N", "Periods a year (from the dates)." },
  { "strategies", "NAME,...", "Which strategies to run (all four)." },
  { "threads", "N", "Threads of the search (every core)." },
  { "seed", "N", "For the kernel's centres and the intervals (1)." },
}

---Adds --script, for the options that are Lua functions or objects.
---@param parser table
function flags.configure_script(parser)
  parser
    :option("--script", "A Lua file that returns a table of options.")
    :argname "FILE"
end

---Runs the file of --script, if there is one.
---@param arguments table
---@return table options
function flags.script(arguments)
  if not arguments.script then
    return {}
  end
  local options = assert(loadfile(arguments.script, "t"))()
  return check.value(arguments.script, "its result", options, check.table)
end

---@param parser table
---@param name string
---@param argument? string
---@param meaning string
local function add_flag(parser, name, argument, meaning)
  local dashed = name:gsub("_", "-")
  if argument then
    local aliases = name == "k" and "-k --k" or "--" .. dashed
    parser:option(aliases, meaning):argname(argument):target(name)
  else
    parser:flag("--" .. dashed, meaning):target(name)
    parser
      :flag("--no-" .. dashed)
      :target(name)
      :action("store_false")
      :hidden(true)
  end
end

---Adds the flags of these options alone.
---@param parser table
---@param names string[]
function flags.configure_some(parser, names)
  for _, name in ipairs(names) do
    for _, flag in ipairs(FLAGS) do
      if flag[1] == name then
        add_flag(parser, name, flag[2], flag[3])
      end
    end
  end
end

---@param parser table
function flags.configure(parser)
  for _, flag in ipairs(FLAGS) do
    add_flag(parser, flag[1], flag[2], flag[3])
  end
  parser:flag("--percent", "The risk-free rate is given in percent.")
  flags.configure_script(parser)
end

---@param word string a rate, or the name of a file of them
---@param unit number
---@return number|kbp.Series
local function risk_free_of(word, unit)
  if tonumber(word) then
    return tonumber(word) / unit
  end
  local published = assert(kbp.read_prices(word))
  local rows = published.values:totable()
  for _, row in ipairs(rows) do
    row[1] = row[1] / unit
  end
  return kbp.series {
    dates = published.dates,
    names = published.names,
    values = rows,
  }
end

---The options that the flags give, over those of the script. `prices` is left
---to the caller.
---@param arguments table
---@return table
function flags.options(arguments)
  local options = flags.script(arguments)
  for _, flag in ipairs(FLAGS) do
    local name, given = flag[1], arguments[flag[1]]
    if name == "risk_free" and given then
      options[name] = risk_free_of(given, arguments.percent and 100 or 1)
    elseif type(given) == "string" then
      options[name] = flags.value(given)
    elseif given ~= nil then
      options[name] = given
    end
  end
  return options
end

return flags
