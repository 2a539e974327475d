-- kbp run: an experiment on price files, printed beside its benchmarks.
local flags = require "kbp.cli.flags"
local kbp = require "kbp"
local prices = require "kbp.cli.prices"
local progress = require "kbp.cli.progress"
local say = require "kbp.cli.say"

local run = { summary = "Train a controller and test it, walking forward." }

---@param parser table
function run.configure(parser)
  prices.configure(parser)
  flags.configure(parser)
  parser:option("--report", "Write an HTML report and CSV files."):argname "DIR"
  parser:option("--save", "Save the controller, for kbp signal."):argname "FILE"
end

---@param experiment kbp.Experiment
---@return kbp.Result
local function run_with_progress(experiment)
  local line <close> = progress.line()
  return experiment:run {
    progress = function(stage, done, total)
      line:update(stage, done, total)
    end,
  }
end

---@param result kbp.Result
---@return string
local function last_decision(result)
  local decided = result.strategies.kbp.decisions.positions
  local holdings = flags.holdings(decided:row(decided.rows))
  return "The last decision, for the next kbp signal:\n" .. holdings
end

---@param path string
---@param strategies string[]
local function check_save(path, strategies)
  if not table.concat(strategies, " "):find "kbp" then
    error("--save needs kbp among the strategies", 0)
  end
  flags.check_save(path)
end

---@param arguments table
function run.run(arguments)
  local options = flags.options(arguments)
  options.prices = prices.read(arguments)
  local experiment = kbp.experiment(options)
  if arguments.save then
    check_save(arguments.save, experiment.settings.strategies)
  end
  say(prices.summary(options.prices))
  local result = run_with_progress(experiment)
  say(result)
  if result.controller then
    say("\n" .. last_decision(result))
  end
  if arguments.save then
    assert(result.controller:save(arguments.save))
    say("Controller saved to " .. arguments.save)
  end
  if arguments.report then
    say("Report written to " .. assert(result:report(arguments.report)))
  end
end

return run
