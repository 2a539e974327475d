-- Bailey and Lopez de Prado's deflated Sharpe ratio: the confidence that a
-- strategy beats what the luckiest of many worthless trials would show.
-- Every ratio here is per period, not annual.
local deflate = {}

local EULER = 0.5772156649015329

---The standard normal distribution function, by its power series.
---@param z number
---@return number
local function normal_below(z)
  if math.abs(z) > 8 then
    return z > 0 and 1 or 0
  end
  local sum, term = 0, z
  for n = 1, 150 do
    sum, term = sum + term, term * z * z / (2 * n + 1)
  end
  local share = 0.5 + sum * math.exp(-z * z / 2) / math.sqrt(2 * math.pi)
  return math.max(0, math.min(share, 1))
end

---@param share number
---@return number z with that share below it, by bisection
local function normal_quantile(share)
  local low, high = -8, 8
  for _ = 1, 60 do
    local middle = (low + high) / 2
    if normal_below(middle) < share then
      low = middle
    else
      high = middle
    end
  end
  return low
end

---@param values number[]
---@return number mean
---@return number second the central moments, over n
---@return number third
---@return number fourth
local function moments(values)
  local mean, second, third, fourth, n = 0, 0, 0, 0, #values
  for _, value in ipairs(values) do
    mean = mean + value / n
  end
  for _, value in ipairs(values) do
    local gap = value - mean
    local square = gap * gap / n
    second, third = second + square, third + square * gap
    fourth = fourth + square * gap * gap
  end
  return mean, second, third, fourth
end

---@class kbp.Trial
---@field sharpe number
---@field count integer of its returns
---@field skewness number
---@field kurtosis number 3 for normal returns

---@param returns number[]
---@return number skewness
---@return number kurtosis
function deflate.shape(returns)
  local _, second, third, fourth = moments(returns)
  if second ^ 2 == 0 then
    return 0, 3
  end
  return third / second ^ 1.5, fourth / second ^ 2
end

---The best ratio to expect of as many independent trials with no edge, whose
---ratios spread as these do.
---@param ratios number[]
---@return number
function deflate.luck(ratios)
  local finite, trials = {}, #ratios
  for _, ratio in ipairs(ratios) do
    finite[#finite + 1] = math.abs(ratio) < math.huge and ratio or nil
  end
  if #finite < 2 then
    return 0
  end
  local _, second = moments(finite)
  local best = (1 - EULER) * normal_quantile(1 - 1 / trials)
    + EULER * normal_quantile(1 - math.exp(-1) / trials)
  return math.sqrt(second * #finite / (#finite - 1)) * best
end

---The confidence that a trial's true ratio is above `hurdle`.
---@param trial kbp.Trial
---@param hurdle number
---@return number
function deflate.confidence(trial, hurdle)
  local sharpe = trial.sharpe
  if math.abs(sharpe) == math.huge then
    return normal_below(sharpe)
  end
  local variance = 1
    - trial.skewness * sharpe
    + (trial.kurtosis - 1) / 4 * sharpe ^ 2
  return normal_below(
    (sharpe - hurdle) * math.sqrt((trial.count - 1) / variance)
  )
end

return deflate
