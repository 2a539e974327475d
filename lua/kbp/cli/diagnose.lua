-- kbp diagnose: how the best path of one window improves as k grows.
local calendar = require "kbp.data.calendar"
local check = require "kbp.check"
local flags = require "kbp.cli.flags"
local labels = require "kbp.experiment.labels"
local options = require "kbp.experiment.options"
local prices = require "kbp.cli.prices"
local progress = require "kbp.cli.progress"
local report = require "kbp.report.study"
local say = require "kbp.cli.say"
local series = require "kbp.data.series"

local diagnose = { summary = "Show how large k should be, on one window." }

local WHERE = "diagnose"

-- The options of `kbp run` that shape a window's search.
local SHARED =
  { "k", "window", "label_cost", "max_position", "max_trade", "compound" }

---@param parser table
function diagnose.configure(parser)
  prices.configure(parser)
  parser
    :option("--start", "The window's first date (the last window).")
    :argname "DATE"
  parser
    :option("--utility", "The target utilities (sharpe and mean).")
    :argname "NAME,..."
  flags.configure_some(parser, SHARED)
  parser:option("--goal", "A utility to find the k for."):argname "X"
  parser:option("--confidence", "Of reaching a goal (0.95)."):argname "P"
  parser
    :option("--report", "Where diagnose.html goes (here).", ".")
    :argname "DIR"
  flags.configure_script(parser)
end

---@param arguments table
---@return table
local function settings_of(arguments)
  local given = flags.options(arguments)
  local schema = {
    goal = { check.number() },
    confidence = { check.number { above = 0, max = 0.999999 }, default = 0.95 },
    utility = { check.any, default = "sharpe" },
  }
  local picked = {
    goal = arguments.goal and flags.value(arguments.goal),
    confidence = arguments.confidence and flags.value(arguments.confidence),
    utility = given.utility,
  }
  for _, name in ipairs(SHARED) do
    schema[name], picked[name] = options.schema[name], given[name]
  end
  return check.options(WHERE, picked, schema)
end

---@param all kbp.Series
---@param steps integer
---@param start? string a date, or its beginning
---@return kbp.Series
local function window_of(all, steps, start)
  if
    start and not (start:find "^%d%d%d%d$" or start:find "^%d%d%d%d%-%d%d")
  then
    check.fail(WHERE, "write --start as 2003-01-31, not %s", check.show(start))
  end
  local first = start and 1 or math.max(#all.dates - steps, 1)
  while start and first <= #all.dates and all.dates[first] < start do
    first = first + 1
  end
  if first + steps > #all.dates then
    local template = "the window needs %d rows, and there are %d from %s"
    check.fail(
      WHERE,
      template,
      steps + 1,
      #all.dates - first + 1,
      start or all.dates[1]
    )
  end
  return all:slice(first, first + steps)
end

---@param settings table
---@return kbp.Study
local function study_of(settings)
  local line <close> = progress.line()
  return labels.problem(settings, 1):diagnose {
    k = settings.k,
    utility = settings.utility,
    progress = function(done, total)
      line:update("paths", done, total)
    end,
  }
end

---@param arguments table
function diagnose.run(arguments)
  local settings = settings_of(arguments)
  local all = prices.read(arguments)
  settings.prices = window_of(all, settings.window, arguments.start)
  series.check_prices(WHERE, settings.prices)
  settings.label_cost = settings.label_cost
    or options.label_cost(calendar.periods(all.dates))
  local study = study_of(settings)
  say(prices.summary(settings.prices))
  say(report.summary(study, settings))
  local path = assert(report.write(study, settings, arguments.report))
  say("Page written to " .. path)
end

return diagnose
