-- The limits on size, and the options that several functions share.
local check = require "kbp.check"

local rules = {}

rules.limits = {
  inputs = 256, -- numbers in a state, or features
  outputs = 64, -- discrete actions, or controls
  steps = 1000000, -- of one episode
  batch = 65536,
  episodes = 1e12, -- of one training run
  sample = 1e8, -- episodes of one evaluation
}

---Any number that the core will square and sum.
rules.number = check.number { min = -1e100, max = 1e100 }

local numbers = check.array(rules.number)

---An array of numbers; one number alone becomes an array.
---@type kbp.Rule
rules.numbers = {
  wants = "a finite number or an array of them",
  accept = function(value)
    return numbers.accept(type(value) == "number" and { value } or value)
  end,
}

---@type kbp.Option
rules.q = { check.number { above = 0, max = 1 }, default = 0.1 }

---@type kbp.Option
rules.env = { check.table, required = true }

return rules
