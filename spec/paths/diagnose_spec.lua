local kbp = require "kbp"
local measures = require("spec.support.measures").of
local problems = require "spec.support.problems"
local support = require "spec.support"

local near, raises = support.near, support.raises

local function covariance(xs, ys)
  local x, y, sum = measures.mean(xs), measures.mean(ys), 0
  for i = 1, #xs do
    sum = sum + (xs[i] - x) * (ys[i] - y)
  end
  return sum / (#xs - 1)
end

describe("diagnose", function()
  local K = 4000
  local problem =
    kbp.portfolio { prices = problems.window(4, 31, 4), cost = 0.005 }
  local study = problem:diagnose { k = K }
  local sharpe = study.targets[1]
  local totals, scores = {}, {}
  for path in problem:paths(K) do
    totals[path.rank], scores[path.rank] =
      path.total, measures.sharpe(path.returns, {})
  end

  it("gives the totals and the running best that REA gives", function()
    assert.same(
      { K, 1, K },
      { study.count, study.ranks[1], study.ranks[#study.ranks] }
    )
    for i, rank in ipairs(study.ranks) do
      assert.equal(totals[rank], study.totals[i])
      near(math.max(table.unpack(scores, 1, rank)), sharpe.best[i], 1e-12)
    end
  end)

  it("gives the regression of the target on the source", function()
    local slope = covariance(totals, scores) / covariance(totals, totals)
    local deviation = covariance(scores, scores) ^ 0.5
    local r = slope * covariance(totals, totals) ^ 0.5 / deviation
    near(
      { slope, deviation, r },
      { sharpe.slope, sharpe.deviation, sharpe.correlation },
      1e-9
    )
    near(
      measures.mean(scores) - slope * measures.mean(totals),
      sharpe.intercept,
      1e-9
    )
    near(r * ((K - 2) / (1 - r * r)) ^ 0.5, sharpe.t, 1e-8)
    assert.equal("mean", study.targets[2].name)
    near({ { 1, r, 1 }, { r, 1, r }, { 1, r, 1 } }, study.correlations, 1e-9)
  end)

  it("gives a density with the sample's mass and centre", function()
    local density, mass, total, utility = sharpe.density, 0, 0, 0
    for i, row in ipairs(density.values:totable()) do
      for j, share in ipairs(row) do
        mass = mass + share
        total = total + share * density.totals[i]
        utility = utility + share * density.utilities[j]
      end
    end
    near(1, mass, 1e-6)
    near(measures.mean(totals), total, 0.01 * (totals[1] - totals[K]) / total)
    near(measures.mean(scores), utility, 0.02 * sharpe.deviation)
  end)

  it("says how far short of the optimum the k best fall", function()
    near(problem:optimize().utility, sharpe.optimum, 0)
    near(
      sharpe.optimum - math.max(table.unpack(scores)),
      sharpe.shortfall,
      1e-12
    )
    assert.is_nil(study.targets[2].optimum)
  end)

  it("finds the k for a goal whose chance is known", function()
    math.randomseed(1)
    local function lottery()
      return math.random()
    end
    local unchanged = kbp.portfolio { prices = problems.window(1, 31, 1, 100) }
    local random = unchanged:diagnose { k = 1e5, utility = { lottery } }
    local k = random:k_for(0.9, 1 - 1e-12)
    assert.is_true(k > 180 and k < 400) -- log(1e-12) / log(0.9) is 262
    assert.same({ 1, math.huge }, { random:k_for(-5), random:k_for(5) })
    assert.is_true(
      study:k_for(sharpe.best[#sharpe.best] + sharpe.deviation) > K
    )
  end)

  it("copes with infinite, undefined and constant scores", function()
    local free = kbp.portfolio { prices = problems.window(1, 11, 2) }
    local function undefined()
      return 0 / 0
    end
    local odd =
      free:diagnose { k = 1, utility = { "sortino", undefined, "mean" } }
    local sortino, nan, mean = table.unpack(odd.targets)
    assert.same(
      { 1, 0, 1 },
      { sortino.infinite, sortino.shortfall, nan.undefined }
    )
    assert.same({ 0, 0, 1 }, { mean.slope, mean.t, odd:k_for(1e9) })
    assert.same(
      { math.huge, 1 },
      { odd:k_for(0, 0.5, 2), odd:k_for(0, 0.5, 3) }
    )
  end)

  it("names what is wrong", function()
    raises("confidence must be", study.k_for, study, 1, 95)
    raises("the goal must be", study.k_for, study)
    raises("utility must be", problem.diagnose, problem, { utility = {} })
    raises("enough", problem.diagnose, problem, {
      progress = function()
        error "enough"
      end,
    })
  end)
end)
