-- kbp cvar: trains policies for the worst episodes, and judges them.
local check = require "kbp.check"
local estimator = require "kbp.cvar.estimator"
local flags = require "kbp.cli.flags"
local format = require "kbp.report.format"
local kbp = require "kbp"
local prices = require "kbp.cli.prices"
local progress = require "kbp.cli.progress"
local say = require "kbp.cli.say"

local cvar = { summary = "Train a policy for its worst episodes (CVaR)." }

local WHERE = "cvar"
local BUILT_IN = { "blackjack", "spread", "pairs" }
local MOST_SHOWN_PARAMETERS = 12

-- Each option, its argument in the help (none for a switch), and its meaning.
local TRAINING = {
  { "q", "X", "The share of episodes in the tail (0.1)." },
  { "episodes", "N", "To train on (1250 batches; at least 20000)." },
  { "test_episodes", "N", "To judge on (1e5; 2e4 for a Lua file)." },
  { "batch", "N", "Episodes in each step of training (from q)." },
  { "rate", "X", "The learning rate (the policy's own)." },
  { "max_steps", "N", "The longest episode of a Lua file (10000)." },
  { "seed", "N", "For training and judging (1)." },
  { "threads", "N", "For large batches, and judging (every core)." },
}

local POLICY = {
  { "theta", "X,...", "Where training starts." },
  { "linear", nil, "Be linear in the state, in a built-in environment too." },
  { "sees_cost", nil, "Be linear in the step and the cost so far as well." },
}

local PAIRS = {
  { "steps", "ROWS", "In an episode (50)." },
  { "lookback", "ROWS", "For the hedge ratio and the z-score (100)." },
  { "lag", "ROWS", "From the last price seen to the trade (1)." },
  { "cost", "COST", "As a fraction of the value traded (0.0005)." },
  { "split", "X", "The share of the rows to train on (0.7)." },
}

---@param parser table
---@param title string
---@param list string[][]
local function add_group(parser, title, list)
  local added = {}
  for i, flag in ipairs(list) do
    local name = flag[1] == "q" and "-q --q" or "--" .. flag[1]:gsub("_", "-")
    added[i] = flag[2] and parser:option(name, flag[3]):argname(flag[2])
      or parser:flag(name, flag[3])
  end
  parser:group(title, table.unpack(added))
end

---@param parser table
function cvar.configure(parser)
  parser
    :argument(
      "env",
      "blackjack, spread, pairs, or a Lua file that returns one."
    )
    :argname "ENV"
  parser
    :option(
      "--estimator",
      "dr (usual), pcvar, pcvar_plain, ncvar, gcvar, mean; or all."
    )
    :argname "NAME,..."
  parser:option("--report", "Write an HTML report and CSV files."):argname "DIR"
  parser:option("--save", "Save the first estimator's policy."):argname "FILE"
  flags.configure_script(parser)
  add_group(parser, "Training", TRAINING)
  add_group(parser, "The policy", POLICY)
  add_group(parser, "Pairs, which takes files of two prices", PAIRS)
  prices.configure(parser, true)
end

---Copies to `options` those of the list that were given.
---@param arguments table
---@param list string[][]
---@param options table
---@return table options
local function given(arguments, list, options)
  for _, flag in ipairs(list) do
    local value = arguments[flag[1]]
    if value then
      options[flag[1]] = value == true or flags.value(value)
    end
  end
  return options
end

---@param arguments table
---@param market table the options of pairs
---@return kbp.Env env
---@return kbp.Env test_env
local function pairs_of(arguments, market)
  if #arguments.files == 0 then
    check.fail(WHERE, "pairs needs a file of prices")
  end
  local split = market.split
  market.prices, market.split = prices.read(arguments), nil
  say(prices.summary(market.prices))
  if #market.prices.names > 2 then
    check.fail(WHERE, "pairs trades two assets; give --assets once for each")
  end
  return kbp.envs.pairs(market):split(split)
end

---@param arguments table
---@return kbp.Env env
---@return kbp.Env? test_env
local function environment_of(arguments)
  local name, market = arguments.env, given(arguments, PAIRS, {})
  if name == "pairs" then
    return pairs_of(arguments, market)
  elseif next(market) or arguments.files[1] then
    local stray = arguments.files[1] or ("--" .. check.keys(market)[1])
    check.fail(WHERE, "%s is for pairs alone", stray)
  elseif name:find "%.lua$" then
    local env = assert(loadfile(name, "t"))()
    return check.value(name, "its result", env, check.table)
  elseif not kbp.envs[name] then
    local template = "%s is neither an environment nor a .lua file%s"
    check.fail(WHERE, template, check.show(name), check.suggest(name, BUILT_IN))
  end
  return kbp.envs[name]()
end

---@param word string
---@return string[]
local function estimators_of(word)
  if word == "all" then
    return estimator.NAMES
  end
  local names = {}
  for name in (word .. ","):gmatch "(.-)," do
    names[#names + 1] = check.value(WHERE, "--estimator", name, estimator.name)
  end
  return names
end

---@param arguments table
---@return table
local function options_of(arguments)
  local options = given(arguments, TRAINING, flags.script(arguments))
  if next(given(arguments, POLICY, {})) then
    local policy = options.policy or {}
    check.value(WHERE, "policy", policy, check.table)
    options.policy = given(arguments, POLICY, policy)
  end
  if arguments.estimator or not options.estimators then
    options.estimators = estimators_of(arguments.estimator or "dr")
  end
  return options
end

---@param options table
---@return kbp.Comparison
local function compare_with_progress(options)
  local line <close> = progress.line()
  function options.progress(stage, done, total)
    line:update(stage, done, total)
  end
  return kbp.cvar.compare(options)
end

---@param run kbp.Contender
local function print_theta(run)
  local shown = {}
  for i, parameter in ipairs(run.policy.theta) do
    shown[i] = format.general(parameter)
  end
  if #shown <= MOST_SHOWN_PARAMETERS then
    say(("theta with %s: %s"):format(run.name, table.concat(shown, " ")))
  end
end

---@param arguments table
function cvar.run(arguments)
  if arguments.save then
    flags.check_save(arguments.save)
  end
  local options = options_of(arguments)
  local env, test_env = environment_of(arguments)
  options.env, options.test_env = env, test_env or options.test_env
  local comparison = compare_with_progress(options)
  say(tostring(comparison) .. "\n")
  for _, run in ipairs(comparison.runs) do
    print_theta(run)
  end
  if arguments.save then
    assert(comparison.runs[1].policy:save(arguments.save))
    say("Policy saved to " .. arguments.save)
  end
  if arguments.report then
    local title = arguments.env:match "[^/]*%.lua$"
    local path = assert(comparison:report(arguments.report, title))
    say("Report written to " .. path)
  end
end

return cvar
