-- A child can use threads and OpenBLAS, whatever its parent did or is doing.
local WORK = [[
  local kbp, make = require "kbp", require "spec.boundary.fixtures"
  local X = {}
  for i = 1, 400 do X[i] = { i / 100 } end
  assert(kbp.krr():fit(X, X):predict({ 2 })[1] > 1)
  return make.problem(20):search({ k = 1e5, threads = 3 }).rank
]]
local work = assert(load(WORK))
local rank = work()
local searcher =
  require("spec.boundary.fixtures").problem(20):searcher { k = 1e5 }
searcher:step(100)

local function carry_on()
  assert(work() == rank and searcher:result().rank == rank)
end

assert(host.fork(carry_on))

-- The sanitizer's own allocator cannot be forked while a thread is inside it.
if not os.getenv "KBP_SANITIZED" then
  local guest = host.start(
    ("for _ = 1, 10 do %s end"):format(WORK:gsub("return", "local _ ="))
  )
  for _ = 1, 5 do
    assert(host.fork(carry_on))
  end
  host.join(guest)
end
carry_on()
