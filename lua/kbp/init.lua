-- kbp: trading controllers for goals that do not add up over time.
-- Each public name loads its part on first use, so that a host pays only for
-- what it calls, and needs other rocks only for the parts that use them.

---@class kbp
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
