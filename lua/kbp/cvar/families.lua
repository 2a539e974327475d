-- The policies that the built-in environments bring: softmaxes whose weights
-- are tied to a few parameters.
--
-- A row of `ties` lists each action's intercept and then its weight of each
-- feature. The weights are the first row, plus theta[i] times row i + 1.
local core = require "kbp.core"

---@class kbp.PolicyFamily
---@field inputs integer
---@field outputs integer
---@field ties kbp.Matrix
---@field adds_size? boolean a last feature is the size of the position held
---@field theta number[] where training starts
---@field lower number[]
---@field upper number[]
---@field rate number

-- Three terms of the logit of position a, in the spread s and the position b.
-- stylua: ignore start
--                     a = -1           a = 0            a = 1
--                  1   s   b  |b|   1   s   b  |b|   1   s   b  |b|
local FADE =     {  0,  2,  0,  0,   0,  0,  0,  0,   0, -2,  0,  0 } -- -2as
local HOLDING =  { -2,  0,  0,  0,   0,  0,  0,  0,  -2,  0,  0,  0 } -- -2|a|
local TRADING =  { -2,  0, -2,  0,   0,  0,  0, -2,  -2,  0,  2,  0 } -- -2|a-b|
local NOTHING =  {  0,  0,  0,  0,   0,  0,  0,  0,   0,  0,  0,  0 }
-- stylua: ignore end

---@type table<string, kbp.PolicyFamily>
return {
  -- The logit of hitting is (theta - sum) / 2.
  blackjack = {
    inputs = 1,
    outputs = 2,
    ties = core.matrix { { 0, 0, 0, -0.5 }, { 0, 0, 0.5, 0 } },
    theta = { 16.5 },
    lower = { 0 },
    upper = { 25 },
    rate = 0.2,
  },
  spread = {
    inputs = 2,
    outputs = 3,
    ties = core.matrix { FADE, HOLDING, TRADING },
    adds_size = true,
    theta = { 0, 0 },
    lower = { -2, -2 },
    upper = { 3, 3 },
    rate = 0.05,
  },
  -- A real spread need not revert, so how hard to fade it is learned too.
  pairs = {
    inputs = 2,
    outputs = 3,
    ties = core.matrix { NOTHING, HOLDING, TRADING, FADE },
    adds_size = true,
    theta = { 0, 0, 0 },
    lower = { -2, -2, -3 },
    upper = { 5, 5, 3 },
    rate = 0.1,
  },
}
