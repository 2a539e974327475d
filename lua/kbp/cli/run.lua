-- kbp run: an experiment on price files, printed beside its benchmarks.
local flags = require "kbp.cli.flags"
local kbp = require "kbp"
local prices = require "kbp.cli.prices"
local progress = require "kbp.cli.progress"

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

---@param arguments table
function run.run(arguments)
  local options = flags.options(arguments)
  options.prices = prices.read(arguments)
  local experiment = kbp.experiment(options)
  local names = table.concat(experiment.settings.strategies, " ")
  if arguments.save and not names:find "kbp" then
    error("--save needs kbp among the strategies", 0)
  end
  print(prices.summary(options.prices))
  local result = run_with_progress(experiment)
  print(result)
  if result.controller then
    print("\n" .. last_decision(result))
  end
  if arguments.save then
    assert(result.controller:save(arguments.save))
    print("Controller saved to " .. arguments.save)
  end
  if arguments.report then
    print("Report written to " .. assert(result:report(arguments.report)))
  end
end

return run
