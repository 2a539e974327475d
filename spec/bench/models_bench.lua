-- Models beside scikit-learn. KBP_MODELS is a pattern that picks rows by name.
local core = require "kbp.core"
local harness = require "spec.bench.harness"
local kbp = require "kbp"
local plain = require "spec.learn.support"
local support = require "spec.support"

local PYTHON, PEER = os.getenv "KBP_PYTHON", "spec/bench/peers/models.py"
local PICKED = os.getenv "KBP_MODELS" or ""
local BATCH, COMPARED = 2000, 50

local function json(value)
  if type(value) ~= "table" then
    return type(value) == "string" and ("%q"):format(value) or tostring(value)
  end
  local items = {}
  for key, item in pairs(value) do
    items[#items + 1] = (value[1] and "" or json(key) .. ":") .. json(item)
  end
  return (value[1] and "[%s]" or "{%s}"):format(table.concat(items, ","))
end

-- The peer's time, and its first predictions.
local function ask_peer(job, matrices)
  local folder <close> = support.scratch()
  for name, matrix in pairs(matrices) do
    support.write(folder(name), core.matrix_bytes(matrix))
  end
  job.folder = folder.root
  local output, errors, status = support.run(PYTHON, PEER, json(job))
  assert(status == 0, errors)
  local numbers = {}
  for word in output:gmatch "%S+" do
    numbers[#numbers + 1] = tonumber(word)
  end
  return table.remove(numbers, 1), numbers
end

local function largest_gap(ours, theirs)
  local gap = 0
  for i = 0, COMPARED * ours.cols - 1 do
    local value = ours:get(i // ours.cols + 1, i % ours.cols + 1)
    gap = math.max(gap, math.abs(value - theirs[i + 1]))
  end
  return gap
end

-- Each task returns its time, and leaves the model fitted to all rows.
local TASKS = {}

function TASKS.fit(model, X, Y)
  return harness.time(function()
    model:fit(X, Y)
  end)
end

function TASKS.predict(model, X, Y, at, job)
  local batch = job.batch == 1 and at:row(1) or at
  local calls = job.batch == 1 and 100 or 1
  model:fit(X, Y)
  return harness.time(function()
    for _ = 1, calls do
      model:predict(batch)
    end
  end) / calls
end

function TASKS.walk(model, X, Y, at, job)
  local batch = at:slice(1, job.block)
  return harness.time(function()
    model:fit(X:slice(1, job.start), Y:slice(1, job.start))
    for first = job.start + 1, X.rows, job.block do
      local last = first + job.block - 1
      model:append(X:slice(first, last), Y:slice(first, last)):predict(batch)
    end
  end)
end

function TASKS.tune(model, X, Y, _, job)
  return harness.time(function()
    model:tune(
      X,
      Y,
      { sigma = job.sigmas, lambda = job.lambdas, gap = job.gap }
    )
  end)
end

local function make_model(job)
  if not job.sigma then
    return kbp.linear()
  end
  return kbp.krr { sigma = job.sigma, lambda = job.lambda, rank = job.rank }
end

-- Times one job, given as tables whose later fields override the earlier.
local function compare(name, ...)
  if not name:find(PICKED) then
    return
  end
  local job = {}
  for _, fields in ipairs { ... } do
    for key, value in pairs(fields) do
      job[key] = value
    end
  end
  local X, Y = plain.examples(job.rows, job.rows, job.inputs, job.outputs)
  X, Y = kbp.matrix(X), kbp.matrix(Y)
  local at = kbp.matrix(plain.rows(BATCH, job.inputs))
  local model <close> = make_model(job)
  local seconds = TASKS[job.task](model, X, Y, at, job)
  if not PYTHON or job.alone then
    return harness.row(name, seconds)
  end
  local theirs, predictions = ask_peer(job, { x = X, y = Y, at = at })
  harness.row(name, seconds, "scikit-learn", theirs)
  local gap = largest_gap(model:predict(at), predictions)
  assert(job.rank or gap < 1e-8, "the predictions differ by " .. gap)
end

harness.note("kbp: %s", core.describe_blas())
if PYTHON then
  harness.note("scikit-learn: %s", support.run(PYTHON, PEER):match "[^\n]*")
else
  harness.note "set KBP_PYTHON to compare with scikit-learn"
end

local PAPER = { inputs = 20, outputs = 4, sigma = 3, lambda = 10 }
local LOW_RANK = { inputs = 4, outputs = 1, sigma = 1, lambda = 10, rank = 200 }
local LINEAR = { inputs = 20, outputs = 4 }

for _, rows in ipairs { 150, 1500, 4000, 10000 } do
  compare(("fit %d rows"):format(rows), PAPER, { task = "fit", rows = rows })
end
compare(
  "fit 1500 rows, 1 output, lambda 0.01",
  PAPER,
  { task = "fit", rows = 1500, outputs = 1, lambda = 0.01 }
)

for _, batch in ipairs { BATCH, 1 } do
  local predict = { task = "predict", batch = batch }
  local name = ("predict %d "):format(batch)
  compare(name .. "from 1500 rows", PAPER, predict, { rows = 1500 })
  compare(name .. "from 5000 rows", PAPER, predict, { rows = 5000 })
  compare(name .. "at rank 200", LOW_RANK, predict, { rows = 5000 })
  compare(name .. "by least squares", LINEAR, predict, { rows = 5000 })
end

local WALK =
  { task = "walk", start = 1008, rows = 1508, block = 1, sample = 20 }
compare("walk 500 rows from 1008", PAPER, WALK)
compare(
  "walk 125 blocks of 8 from 1008",
  PAPER,
  WALK,
  { block = 8, rows = 2008, sample = 25 }
)
compare("walk 500 rows by least squares", LINEAR, WALK)
compare(
  "walk 1000 blocks of 32 at rank 200",
  LOW_RANK,
  WALK,
  { block = 32, rows = 33008, sample = 200 }
)

local GRID = {
  task = "tune",
  sigmas = { 1.5, 2, 3, 4.5, 7 },
  lambdas = { 0.003, 0.01, 0.03, 0.1, 0.3, 1, 3, 10, 30, 100 },
  gap = 22,
}
compare("tune 5 by 10 on 1500 rows", PAPER, GRID, { rows = 1500 })
compare(
  "tune 5 by 10 on 50000 rows at rank 200",
  LOW_RANK,
  GRID,
  { rows = 50000, alone = true }
)

for _, rows in ipairs { 5000, 50000, 500000 } do
  local fit = { task = "fit", rows = rows }
  compare(("rank 200 fit of %d rows"):format(rows), LOW_RANK, fit)
  compare(("least squares fit of %d rows"):format(rows), LINEAR, fit)
end

if ("saving"):find(PICKED) then
  local model =
    kbp.krr():fit(plain.examples(1, 5000, 20, 4), plain.rows(5000, 4))
  local bytes = model:dump()
  local size = (" a model of %d kB"):format(#bytes // 1000)
  harness.row(
    "dump" .. size,
    harness.time(function()
      model:dump()
    end)
  )
  harness.row(
    "loads" .. size,
    harness.time(function()
      kbp.loads(bytes)
    end)
  )
end
