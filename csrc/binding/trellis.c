/* kbp.trellis: the graph behind a portfolio or a process. */
#include "binding/module.h"
#include "binding/paths.h"
#include "binding/utility.h"
#include "paths/rewards.h"

#define TRELLIS "kbp.trellis"

kbp_lua_trellis *kbp_check_trellis(lua_State *L, int index) {
  kbp_lua_trellis *t = luaL_checkudata(L, index, TRELLIS);
  if (!t->trellis.value)
    kbp_raise(L, "the problem has been collected");
  return t;
}

kbp_lua_trellis *kbp_use_trellis(lua_State *L, int index) {
  kbp_lua_trellis *t = kbp_check_trellis(L, index);
  t->uses++;
  return t;
}

void kbp_end_use(lua_State *L, kbp_lua_trellis *t, kbp_status status) {
  t->uses--;
  kbp_check_status(L, status);
}

kbp_lua_trellis *kbp_push_trellis(lua_State *L) {
  return kbp_push_object(L, TRELLIS, sizeof(kbp_lua_trellis), 0);
}

static int trellis_gc(lua_State *L) {
  kbp_lua_trellis *t = luaL_checkudata(L, 1, TRELLIS);
  if (t->uses == 0)
    kbp_trellis_release(&t->trellis);
  lua_settop(L, 1);
  if (t->uses > 0)
    luaL_setmetatable(L, TRELLIS); /* to be finalised again later */
  return 0;
}

int kbp_return_trellis(lua_State *L, int index, kbp_status status) {
  static const char *const faults[] = {
      [KBP_TOO_LARGE] = "too large",
      [KBP_NOT_FINITE] = "overflow",
      [KBP_SINGULAR] = "blurred",
      [KBP_INVALID] = "no path",
  };
  kbp_lua_trellis *t = lua_touserdata(L, index);
  if (status == KBP_OK) {
    kbp_report_memory(L, t->trellis.arena.bytes);
    lua_pushvalue(L, index);
    return 1;
  }
  kbp_trellis_release(&t->trellis);
  if (!faults[status])
    kbp_check_status(L, status);
  lua_pushnil(L);
  lua_pushstring(L, faults[status]);
  return 2;
}

const int32_t *kbp_check_route(lua_State *L, int index,
                               const kbp_trellis *trellis) {
  size_t bytes = 0;
  const int32_t *route = (const void *)luaL_checklstring(L, index, &bytes);
  bool fits = bytes == trellis->depth * sizeof *route;
  for (size_t i = 0, node = 0; fits && i < trellis->depth; i++) {
    const kbp_links *links = &trellis->layers[i].links;
    fits = route[i] >= links->first[node] && route[i] < links->first[node + 1];
    node = fits ? links->arcs[route[i]].to : 0;
  }
  luaL_argcheck(L, fits, index, "not a route of this trellis");
  return route;
}

/* trellis:describe(route, with positions) -> total, returns, positions */
static int trellis_describe(lua_State *L) {
  bool positions = lua_toboolean(L, 3);
  size_t rows = kbp_trellis_rows(&kbp_check_trellis(L, 1)->trellis, positions);
  size_t cells = rows * (1 + KBP_TILE);
  double *shared = kbp_push_matrix(L, 1, cells + rows * KBP_TILE).data;
  const kbp_trellis *trellis = &kbp_check_trellis(L, 1)->trellis;
  const int32_t *route = kbp_check_route(L, 2, trellis);
  memset(shared, 0, cells * sizeof *shared);
  double gain = kbp_rows_add_route((kbp_rows){shared, 1, positions}, trellis,
                                   route, 0, trellis->depth, 1);
  kbp_run run = {shared, shared + rows, 1};
  kbp_block block = {trellis->ledger, rows, &run, 1, shared + cells, NULL};
  KBP_WIDEST(kbp_block_returns)(&block, &run, 0, block.scratch);
  lua_pushnumber(L, gain * trellis->gain_grain);
  kbp_push_returns(L, block.scratch, block.ledger.steps);
  if (positions)
    kbp_push_positions(L, &block, &run, 0);
  return 2 + positions;
}

/* trellis:follow(positions) -> the route that holds them, or nil */
static int trellis_follow(lua_State *L) {
  kbp_matrix positions = kbp_check_matrix(L, 2, "positions");
  size_t depth = kbp_check_trellis(L, 1)->trellis.depth;
  int32_t *route = lua_newuserdatauv(L, depth * sizeof *route, 0);
  const kbp_trellis *trellis = &kbp_check_trellis(L, 1)->trellis;
  if (positions.rows != trellis->ledger.steps ||
      positions.cols != trellis->assets ||
      !kbp_trellis_follow(trellis, positions.data, route))
    return 0;
  kbp_push_route(L, route, depth);
  return 1;
}

static int trellis_walks(lua_State *L) {
  const kbp_trellis *trellis = &kbp_check_trellis(L, 1)->trellis;
  kbp_push_walks(L, 1, &trellis->arena, kbp_trellis_network(trellis),
                 trellis->gain_grain);
  return 1;
}

/* Source utilities */

static kbp_status penalize_variance(void *context, double *profits,
                                    size_t count) {
  double lambda = *(const double *)context;
  for (size_t i = 0; i < count; i++)
    profits[i] -= lambda * profits[i] * profits[i];
  return KBP_OK;
}

/* (source, profits, count) */
static int map_profits(lua_State *L) {
  double *profits = lua_touserdata(L, 2);
  for (lua_Integer i = 0, count = lua_tointeger(L, 3); i < count; i++) {
    lua_pushvalue(L, 1);
    lua_pushnumber(L, profits[i]);
    lua_call(L, 1, 1);
    if (lua_type(L, -1) != LUA_TNUMBER || !isfinite(lua_tonumber(L, -1))) {
      const char *result = kbp_push_shown(L, -1);
      lua_pushnumber(L, profits[i]);
      kbp_raise(L, "source must return a finite number, but returned %s for %s",
                result, kbp_push_shown(L, -1));
    }
    profits[i] = lua_tonumber(L, -1);
    lua_pop(L, 1);
  }
  return 0;
}

static kbp_status call_source(void *context, double *profits, size_t count) {
  lua_State *L = context;
  lua_pushcfunction(L, map_profits);
  lua_pushvalue(L, 2);
  lua_pushlightuserdata(L, profits);
  lua_pushinteger(L, (lua_Integer)count);
  return kbp_callback_call(L, 3, 0) ? KBP_OK : KBP_STOPPED;
}

/* trellis:with_source(lambda or function), before any other use of it */
static int trellis_with_source(lua_State *L) {
  kbp_trellis *trellis = &kbp_check_trellis(L, 1)->trellis;
  double lambda = lua_tonumber(L, 2);
  kbp_status status =
      lua_isfunction(L, 2)
          ? kbp_rewards_set_source(trellis, call_source, L)
          : kbp_rewards_set_source(trellis, penalize_variance, &lambda);
  return kbp_return_trellis(L, 1, status);
}

/* process_trellis(stages), each a matrix as kbp_rewards_build takes it */
static int new_process(lua_State *L) {
  luaL_checktype(L, 1, LUA_TTABLE);
  size_t count = lua_rawlen(L, 1);
  kbp_matrix *stages = lua_newuserdatauv(L, count * sizeof *stages, 0);
  for (size_t t = 0; t < count; t++) {
    lua_rawgeti(L, 1, (lua_Integer)t + 1);
    luaL_checktype(L, -1, LUA_TUSERDATA);
    stages[t] = kbp_check_matrix(L, -1, "a stage");
    lua_pop(L, 1);
  }
  kbp_trellis *trellis = &kbp_push_trellis(L)->trellis;
  return kbp_return_trellis(L, lua_gettop(L),
                            kbp_rewards_build(trellis, stages, count));
}

void kbp_open_trellis(lua_State *L) {
  static const luaL_Reg entries[] = {
      {"describe", trellis_describe}, {"follow", trellis_follow},
      {"walks", trellis_walks},       {"with_source", trellis_with_source},
      {"__gc", trellis_gc},           {NULL, NULL},
  };
  kbp_define_type(L, TRELLIS, entries);
  lua_pushcfunction(L, new_process);
  lua_setfield(L, -2, "process_trellis");
}
