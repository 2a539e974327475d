/* kbp.search: a search under way. */
#include "paths/search.h"

#include "binding/module.h"
#include "binding/paths.h"
#include "binding/utility.h"

#define SEARCH "kbp.search"

/* The slots of a search. */
enum { TRELLIS = 1, UTILITY };

typedef struct {
  kbp_search *search;
  size_t depth, reported;
  bool busy;
} handle;

static handle *check_idle(lua_State *L) {
  handle *h = luaL_checkudata(L, 1, SEARCH);
  if (h->busy)
    kbp_raise(L, "the search cannot be used from inside its own utility");
  return h;
}

static handle *check_open(lua_State *L) {
  handle *h = check_idle(L);
  if (!h->search)
    kbp_raise(L, "the search is closed");
  return h;
}

static void release(handle *h) {
  kbp_search_close(h->search);
  h->search = NULL;
}

static int search_close(lua_State *L) {
  release(check_idle(L));
  return 0;
}

static int search_gc(lua_State *L) {
  handle *h = luaL_checkudata(L, 1, SEARCH);
  lua_settop(L, 1);
  if (h->busy)
    luaL_setmetatable(L, SEARCH); /* to be finalised again later */
  else
    release(h);
  return 0;
}

/* search(trellis, utility, k, keep, threads) */
static int new_search(lua_State *L) {
  lua_settop(L, 5);
  handle *h = kbp_push_object(L, SEARCH, sizeof *h, 2);
  for (int slot = TRELLIS; slot <= UTILITY; slot++) {
    lua_pushvalue(L, slot);
    lua_setiuservalue(L, -2, slot);
  }
  const kbp_trellis *trellis = &kbp_check_trellis(L, TRELLIS)->trellis;
  size_t steps = trellis->ledger.steps, rows = kbp_trellis_rows(trellis, true);
  size_t k = kbp_check_count(L, 3, "k", 1, KBP_MAX_K);
  size_t most_kept = rows < KBP_MAX_KEPT_CELLS ? KBP_MAX_KEPT_CELLS / rows : 1;
  size_t keep = kbp_check_count(L, 4, "keep", 1, most_kept);
  int threads = (int)kbp_check_count(L, 5, "threads", 1, KBP_MAX_THREADS);
  kbp_lua_scorer lua;
  const kbp_scorer *scorer = kbp_push_scorer(&lua, L, UTILITY, steps);
  h->depth = trellis->depth;
  h->search = kbp_search_open(
      trellis,
      (kbp_search_options){.k = (int64_t)k,
                           .keep = keep < k ? keep : k,
                           .threads = scorer->thread_safe ? threads : 1,
                           .positions = scorer->needs_positions});
  kbp_check_status(L, h->search ? KBP_OK : KBP_NOMEM);
  lua_pop(L, 1);
  return 1;
}

/* search:step(budget) -> done, paths scored, paths in all */
static int search_step(lua_State *L) {
  check_open(L);
  size_t budget = kbp_check_count(L, 2, "the number of paths", 1, KBP_MAX_K);
  lua_settop(L, 2);
  lua_getiuservalue(L, 1, TRELLIS);
  lua_getiuservalue(L, 1, UTILITY);
  size_t steps = kbp_check_trellis(L, 3)->trellis.ledger.steps;
  kbp_lua_scorer lua;
  const kbp_scorer *scorer = kbp_push_scorer(&lua, L, 4, steps);
  handle *h = check_open(L);
  kbp_lua_trellis *trellis = kbp_use_trellis(L, 3);
  h->busy = true;
  kbp_status status = kbp_search_step(h->search, scorer, (int64_t)budget);
  h->busy = false;
  kbp_search_state state = kbp_search_state_of(h->search);
  if (status != KBP_OK && status != KBP_DONE)
    release(h);
  kbp_end_use(L, trellis, status);
  lua_pushboolean(L, status == KBP_DONE);
  lua_pushinteger(L, state.scored);
  lua_pushinteger(L, state.count);
  if (status == KBP_OK && state.bytes > h->reported) {
    size_t growth = state.bytes - h->reported;
    h->reported = state.bytes;
    kbp_report_memory(L, growth);
  }
  return 3;
}

/* search:summary() -> winners, paths, last total, undefined scores */
static int search_summary(lua_State *L) {
  kbp_search_state state = kbp_search_state_of(check_open(L)->search);
  lua_pushinteger(L, (lua_Integer)state.winner_count);
  lua_pushinteger(L, state.count);
  lua_pushnumber(L, state.last_total);
  lua_pushinteger(L, state.undefined);
  return 4;
}

/* search:winner(i) -> route, utility, rank */
static int search_winner(lua_State *L) {
  const handle *h = check_open(L);
  kbp_search_state state = kbp_search_state_of(h->search);
  size_t i = kbp_check_count(L, 2, "the winner", 1, state.winner_count);
  kbp_winner winner = state.winners[i - 1];
  kbp_push_route(L, winner.route, h->depth);
  lua_pushnumber(L, winner.pick.score);
  lua_pushinteger(L, winner.rank);
  return 3;
}

void kbp_open_search(lua_State *L) {
  static const luaL_Reg entries[] = {
      {"step", search_step},
      {"summary", search_summary},
      {"winner", search_winner},
      {"close", search_close},
      {"__close", search_close},
      {"__gc", search_gc},
      {NULL, NULL},
  };
  kbp_define_type(L, SEARCH, entries);
  lua_pushcfunction(L, new_search);
  lua_setfield(L, -2, "search");
}
