-- The jobs of a sweep: every combination of the values in its grid.
local check = require "kbp.check"
local kbp = require "kbp"
local options = require "kbp.experiment.options"
local source = require "kbp.report.source"

local grid = {}

local WHERE, MAX_JOBS = "kbp.sweep", 10000

-- These decide the labels. They vary slowest, so that jobs which can share
-- labels follow each other, and mostly fall in one shard.
local LABELLING = {
  preset = true,
  utility = true,
  k = true,
  window = true,
  label_cost = true,
  max_position = true,
  max_trade = true,
  compound = true,
}

local CHOICES = check.rule("an array of values to try", function(choices)
  return type(choices) == "table" and choices[1] ~= nil
end)

---@class kbp.Job
---@field choices table<string, any> its value of each option in the grid
---@field shown string[] those values as text, in the order of the axes
---@field settings kbp.Settings
---@field group string the same for jobs that can share labels
---@field identity string all that its result depends on
---@field has_code boolean

---The options of the grid, the slowest to vary first.
---@param values table<string, any[]>
---@param fixed table
---@return string[]
function grid.axes(values, fixed)
  local count, slow, fast = 1, {}, {}
  for name, choices in pairs(values) do
    if not options.schema[name] then
      local hint = check.suggest(name, check.keys(options.schema))
      check.fail(WHERE, "unknown option %s in grid%s", check.show(name), hint)
    elseif name == "prices" or fixed[name] ~= nil then
      check.fail(WHERE, "%s is fixed, so it cannot be in the grid too", name)
    end
    check.value(WHERE, "grid." .. name, choices, CHOICES)
    count = math.min(count * #choices, MAX_JOBS + 1)
  end
  if count > MAX_JOBS then
    check.fail(WHERE, "the grid is past the limit of %d jobs", MAX_JOBS)
  end
  for _, name in ipairs(check.keys(values)) do
    table.insert(LABELLING[name] and slow or fast, name)
  end
  return table.move(fast, 1, #fast, #slow + 1, slow)
end

---Every way to pick one place along each axis, the last axis fastest.
---@param axes string[]
---@param values table<string, any[]>
---@return integer[][]
local function combinations(axes, values)
  local all = { {} }
  for _, name in ipairs(axes) do
    local longer = {}
    for _, picks in ipairs(all) do
      for place = 1, #values[name] do
        local copy = table.move(picks, 1, #picks, 1, {})
        copy[#copy + 1], longer[#longer + 1] = place, copy
      end
    end
    all = longer
  end
  return all
end

---A value as the ranking shows it: by its place, if it cannot be written.
---@param value any
---@param place integer
---@return string
local function show(value, place)
  local written = type(value) == "string" and value or source.value(value)
  return written:find 'error "supply' and "#" .. place or written
end

---@param fixed table
---@param choices table<string, any>
---@return kbp.Settings
local function settle(fixed, choices)
  local given = { strategies = "kbp" }
  for _, part in ipairs { fixed, choices } do
    for name, value in pairs(part) do
      given[name] = value
    end
  end
  local settings = kbp.experiment(given).settings
  if #settings.strategies > 1 then
    check.fail(WHERE, "a job tests one strategy: put strategies in the grid")
  end
  return settings
end

---@param sweep kbp.Sweep
---@param picks integer[]
---@return kbp.Job
local function job_of(sweep, picks)
  local choices, shown, group = {}, {}, {}
  for i, name in ipairs(sweep.axes) do
    choices[name] = sweep.grid[name][picks[i]]
    group[i] = LABELLING[name] and picks[i] or nil
  end
  local settings = settle(sweep.fixed, choices)
  for i, name in ipairs(sweep.axes) do
    shown[i] = show(choices[name], picks[i])
  end
  local written, has_code = source.settings(settings)
  -- Closures of one function may differ only by their place in the grid.
  local code = has_code
    and source.value { sweep.revision or false, sweep.axes, shown }
  return {
    choices = choices,
    shown = shown,
    settings = settings,
    group = table.concat(group, " "),
    identity = table.concat(
      { kbp.version, sweep.digest, written, code or "" },
      "\n"
    ),
    has_code = has_code,
  }
end

---Checks every job's options, so that a mistake shows before any job runs.
---@param sweep kbp.Sweep
---@return kbp.Job[]
function grid.jobs(sweep)
  local jobs, seen = {}, {}
  for i, picks in ipairs(combinations(sweep.axes, sweep.grid)) do
    jobs[i] = job_of(sweep, picks)
    if seen[jobs[i].identity] then
      local choices = source.value(jobs[i].choices)
      check.fail(WHERE, "the grid holds the job %s twice", choices)
    end
    seen[jobs[i].identity] = true
  end
  return jobs
end

return grid
