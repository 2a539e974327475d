-- Opens, uses and closes a thousand states, each with its objects still open.
-- This state never loads kbp, so each lua_close asks to unload the library.
local USES = {
  [[problem = require("kbp").portfolio { prices = { { 1 }, { 2 }, { 4 } } }
    paths, searcher = problem:paths(), problem:searcher()
    return paths().total, searcher:step(1)]],
  [[local X = {}
    for i = 1, 100 do X[i] = { i } end
    model = require("kbp").krr():fit(X, X)
    return model:predict({ 5.5 })[1] > 0]],
}

local answers, heap = {}, nil
for round = 1, 1000 do
  local use = USES[round % #USES + 1]
  local answer = host.join(host.start(use))
  answers[use] = answers[use] or answer
  assert(answer == answers[use])
  if round % 100 == 0 then
    collectgarbage()
    heap = heap or host.heap()
  end
end
assert(host.heap() - heap < 8192, "the heap grew")
