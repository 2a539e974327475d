-- kbp.envs: the environments that are written in C.
local check = require "kbp.check"
local core = require "kbp.core"

---@class kbp.Envs
local envs = {}

---@alias kbp.EnvState { [integer]: number, step: integer, start: integer }

---Gives a built-in environment the two functions of a Lua one, for a loop of
---the user's own. Its states carry their place in the episode.
---@param built_in table
---@return kbp.Env
local function wrap(built_in)
  local env = { built_in = built_in, actions = built_in.actions }
  function env.reset(rng)
    local state, start = core.cvar_play(built_in, rng, 0)
    state.step, state.start = 1, start
    return state
  end
  function env.step(state, action, rng)
    check.value("env.step", "the state", state, check.table)
    local step = state.step or 1
    local after, start, cost, done, expected =
      core.cvar_play(built_in, rng, step, state.start, state, action)
    after.step, after.start = step + 1, start
    return after, cost, done, built_in.kind ~= "pairs" and expected or nil
  end
  built_in.reset, built_in.step = env.reset, env.step
  return env
end

---Continuous blackjack: the state is the sum drawn; 1 stops and 2 hits.
---@param options? table there are none
---@return kbp.Env
function envs.blackjack(options)
  check.options("kbp.envs.blackjack", options, {})
  return wrap { kind = "blackjack", actions = 2 }
end

---A mean-reverting spread: the state is the spread and the position held;
---actions 1, 2 and 3 take the positions -1, 0 and 1.
---@param options? table there are none
---@return kbp.Env
function envs.spread(options)
  check.options("kbp.envs.spread", options, {})
  return wrap { kind = "spread", actions = 3 }
end

local PAIRS = "kbp.envs.pairs"

local PAIRS_OPTIONS = {
  prices = { check.any, required = true },
  steps = { check.integer { min = 1, max = 10000 }, default = 50 },
  lookback = { check.integer { min = 3 }, default = 100 },
  lag = { check.integer { min = 0, max = 10000 }, default = 1 },
  cost = { check.number { min = 0, max = 1 }, default = 0.0005 },
}

---@class kbp.PairsEnv: kbp.Env
---@field built_in table
---@field first integer the first row of prices at which it trades
---@field last integer and the last
---@field series? kbp.Series the prices, if they have names and dates
local Pairs = {}
Pairs.__index = Pairs

local SELF = check.rule("an environment (call it with a colon)", function(value)
  return getmetatable(value) == Pairs
end)

---@param where string
---@param market table the history, and the options
---@param series? kbp.Series
---@param first integer
---@param last integer
---@return kbp.PairsEnv
local function trade_rows(where, market, series, first, last)
  if last - first < market.steps then
    local template = "rows %d to %d are too few for an episode of %d steps"
    check.fail(where, template, first, last, market.steps)
  end
  local built_in = {
    kind = "pairs",
    actions = 3,
    history = market.history,
    steps = market.steps,
    lookback = market.lookback,
    lag = market.lag,
    cost = market.cost,
    first = first,
    starts = last - market.steps - first + 1,
  }
  local env = wrap(built_in) --[[@as kbp.PairsEnv]]
  env.first, env.last, env.series = first, last, series
  return setmetatable(env, Pairs)
end

---Trades the spread of two real prices: the state is its z-score and the
---position held; actions 1, 2 and 3 take the positions -1, 0 and 1.
---@param options table
---@return kbp.PairsEnv
function envs.pairs(options)
  local market = check.options(PAIRS, options, PAIRS_OPTIONS)
  local prices = core.matrix(market.prices, PAIRS .. ": prices")
  if prices.cols ~= 2 then
    check.fail(PAIRS, "prices must have 2 assets, got %d", prices.cols)
  end
  if prices.rows - market.lag - market.steps < market.lookback then
    local template = "%d rows are fewer than lookback + lag + steps"
    check.fail(PAIRS, template, prices.rows)
  end
  market.history = core.cvar_history(prices, market.lookback)
  local dated = type(market.prices) == "table" and market.prices.dates
  local series = dated and market.prices or nil
  return trade_rows(
    PAIRS,
    market,
    series,
    market.lookback + market.lag,
    prices.rows
  )
end

---Two environments that share no step: one of the earlier rows, to train on,
---and one of the later rows, to judge on.
---@param fraction? number the earlier one's share of the rows; 0.7 by default
---@return kbp.PairsEnv earlier
---@return kbp.PairsEnv later
function Pairs:split(fraction)
  local where = "env:split"
  check.value(where, "self", self, SELF)
  local rule = check.number { above = 0, max = 1 }
  local share = check.value(where, "the fraction", fraction or 0.7, rule)
  local middle = self.first + math.floor(share * (self.last - self.first))
  return trade_rows(where, self.built_in, self.series, self.first, middle),
    trade_rows(where, self.built_in, self.series, middle, self.last)
end

return envs
