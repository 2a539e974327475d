-- kbp: trading controllers for goals that do not add up over time.
-- Each public name loads its part on first use, so that a host pays only for
-- what it calls, and needs other rocks only for the parts that use them.

---@class kbp
---@field matrix fun(rows: number[][]): kbp.Matrix
---@field series fun(fields: table): kbp.Series
---@field read_prices fun(files: any, options?: table): kbp.Series?, string?
---@field roll fun(source: any, options?: table): kbp.Series?, string?
---@field portfolio fun(options: kbp.PortfolioOptions): kbp.Problem
---@field process fun(options: kbp.ProcessOptions): kbp.Problem
---@field graph fun(options: kbp.GraphOptions): kbp.Graph
---@field utility fun(what: kbp.UtilityLike, options?: table): kbp.Utility
---@field metrics kbp.Metrics
---@field interval fun(r: number[], name: string, given?: table): number, number
---@field krr fun(options?: kbp.KrrOptions): kbp.Model
---@field linear fun(options?: kbp.LinearOptions): kbp.Model
---@field load fun(path: string, options?: table): any, string?
---@field loads fun(bytes: string, options?: table): any, string?
---@field experiment fun(options: table): kbp.Experiment
---@field sweep fun(options: table): kbp.Sweep
---@field cvar kbp.Cvar
---@field envs kbp.Envs
local kbp = { version = "0.1.0" }

---A public name's module, and its field there unless it is the module itself.
---@type table<string, { [1]: string, [2]: string? }>
local HOMES = {
  -- Data
  matrix = { "kbp.core", "matrix" },
  series = { "kbp.data.series", "new" },
  read_prices = { "kbp.data.reader", "prices" },
  roll = { "kbp.data.roll" },

  -- Problems and utilities
  portfolio = { "kbp.paths.portfolio", "new" },
  process = { "kbp.paths.process", "new" },
  graph = { "kbp.paths.graph", "new" },
  utility = { "kbp.measure.utility", "new" },
  metrics = { "kbp.measure.metrics" },
  interval = { "kbp.measure.bootstrap", "interval" },

  -- Models
  krr = { "kbp.learn", "krr" },
  linear = { "kbp.learn", "linear" },
  load = { "kbp.saved", "load" },
  loads = { "kbp.saved", "loads" },

  -- Experiments
  experiment = { "kbp.experiment", "new" },
  sweep = { "kbp.sweep", "new" },

  -- CVaR policy gradients
  cvar = { "kbp.cvar" },
  envs = { "kbp.cvar.envs" },
}

return setmetatable(kbp, {
  __index = function(_, name)
    local home = HOMES[name]
    if home then
      local module = require(home[1])
      kbp[name] = home[2] and module[home[2]] or module
      return kbp[name]
    end
  end,
})
