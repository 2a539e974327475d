/* The engines behind `optimize`. Each writes its routes into a buffer that Lua
 * owns. */
#include "binding/module.h"
#include "binding/paths.h"
#include "binding/utility.h"
#include "paths/anneal.h"
#include "paths/frontier.h"
#include "paths/scan.h"

static int32_t *push_routes(lua_State *L, size_t count, size_t *depth) {
  *depth = kbp_check_trellis(L, 1)->trellis.depth;
  return lua_newuserdatauv(L, count * *depth * sizeof(int32_t), 0);
}

static const kbp_scorer *push_scorer(kbp_lua_scorer *lua, lua_State *L) {
  size_t steps = kbp_check_trellis(L, 1)->trellis.ledger.steps;
  return kbp_push_scorer(lua, L, 2, steps);
}

/* frontier_optimum(trellis, ratio) -> a route, or nothing */
static int frontier_optimum(lua_State *L) {
  kbp_lua_scorer lua;
  push_scorer(&lua, L);
  luaL_argcheck(L, lua.measure, 2, "not a built-in utility");
  kbp_lua_poll poller;
  const kbp_poll *poll = kbp_lua_poll_start(&poller, L, 0);
  size_t depth = 0;
  int32_t *route = push_routes(L, 1, &depth);
  kbp_lua_trellis *t = kbp_use_trellis(L, 1);
  kbp_status status =
      kbp_frontier_optimum(&t->trellis, lua.measure, poll, route);
  kbp_end_use(L, t, status);
  if (status == KBP_DONE)
    return 0;
  kbp_push_route(L, route, depth);
  return 1;
}

/* frontier_sample(trellis) -> an array of routes */
static int frontier_sample(lua_State *L) {
  kbp_lua_poll poller;
  const kbp_poll *poll = kbp_lua_poll_start(&poller, L, 0);
  size_t depth = 0;
  int32_t *routes = push_routes(L, KBP_FRONTIER_SAMPLES, &depth);
  kbp_lua_trellis *t = kbp_use_trellis(L, 1);
  kbp_end_use(L, t, kbp_frontier_sample(&t->trellis, poll, routes));
  lua_createtable(L, KBP_FRONTIER_SAMPLES, 0);
  for (int i = 0; i < KBP_FRONTIER_SAMPLES; i++) {
    kbp_push_route(L, routes + i * depth, depth);
    lua_rawseti(L, -2, i + 1);
  }
  return 1;
}

/* anneal(trellis, utility, seeds, budget, seed, progress)
 *   -> route, utility, evaluations */
static int anneal(lua_State *L) {
  luaL_checktype(L, 3, LUA_TTABLE);
  lua_settop(L, 6);
  kbp_lua_scorer lua;
  kbp_lua_poll poller;
  kbp_annealing job = {.seed_count = lua_rawlen(L, 3)};
  luaL_argcheck(L, job.seed_count > 0, 3, "no seeds");
  job.budget = (int64_t)kbp_check_count(L, 4, "budget", 1, KBP_MAX_K);
  job.random_seed = (uint64_t)luaL_checkinteger(L, 5);
  job.scorer = push_scorer(&lua, L);
  job.poll = kbp_lua_poll_start(&poller, L, 6);
  size_t depth = 0;
  kbp_annealed result = {.route = push_routes(L, 1, &depth)};
  const int32_t **seeds =
      lua_newuserdatauv(L, job.seed_count * sizeof *seeds, 0);
  job.seeds = seeds;
  job.trellis = &kbp_check_trellis(L, 1)->trellis;
  for (size_t i = 0; i < job.seed_count; i++) {
    lua_rawgeti(L, 3, (lua_Integer)i + 1);
    seeds[i] = kbp_check_route(L, -1, job.trellis);
    lua_pop(L, 1);
  }
  kbp_lua_trellis *t = kbp_use_trellis(L, 1);
  kbp_end_use(L, t, kbp_anneal(&job, &result));
  kbp_push_route(L, result.route, depth);
  lua_pushnumber(L, result.score);
  lua_pushinteger(L, result.evaluations);
  return 3;
}

void kbp_open_optimize(lua_State *L) {
  static const luaL_Reg functions[] = {
      {"frontier_optimum", frontier_optimum},
      {"frontier_sample", frontier_sample},
      {"anneal", anneal},
      {NULL, NULL},
  };
  luaL_setfuncs(L, functions, 0);
}
