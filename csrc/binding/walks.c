/* kbp.walks: REA's enumerator, over a trellis or a graph. */
#include "binding/module.h"
#include "binding/paths.h"

#define WALKS "kbp.walks"

enum { REPORT_BYTES = 1 << 20 };

/* Its slot pins the owner of the network. */
typedef struct {
  kbp_rea *rea;
  const kbp_arena *owner;
  double scale;
  size_t reported;
  lua_Number left; /* walks that the iterator may still give */
} walks;

static walks *check_alive(lua_State *L, walks *w) {
  if (!w->rea || !w->owner->newest)
    kbp_raise(L, "the problem has been collected");
  return w;
}

static walks *check_walks(lua_State *L) {
  return check_alive(L, luaL_checkudata(L, 1, WALKS));
}

void kbp_push_walks(lua_State *L, int owner, const kbp_arena *arena,
                    kbp_network network, double scale) {
  walks *w = kbp_push_object(L, WALKS, sizeof *w, 1);
  lua_pushvalue(L, owner);
  lua_setiuservalue(L, -2, 1);
  *w = (walks){.rea = kbp_rea_open(network), .owner = arena, .scale = scale};
  kbp_check_status(L, w->rea ? KBP_OK : KBP_NOMEM);
}

/* The iterator's upvalues. */
enum { SELF = 1, METATABLE, RANK_KEY, TOTAL_KEY };

static int next_walk(lua_State *L) {
  lua_createtable(L, 0, 2);
  walks *w = check_alive(L, lua_touserdata(L, lua_upvalueindex(SELF)));
  double gain = 0;
  kbp_status status = w->left-- > 0 ? kbp_rea_next(w->rea, &gain) : KBP_DONE;
  if (status == KBP_DONE) {
    lua_pushnil(L);
    return 1;
  }
  if (status == KBP_TOO_LARGE)
    kbp_raise(L,
              "paths: %I paths have filled the limit of 4 GiB; search needs "
              "no such memory",
              (lua_Integer)kbp_rea_found(w->rea));
  kbp_check_status(L, status);
  lua_pushvalue(L, lua_upvalueindex(RANK_KEY));
  lua_pushinteger(L, (lua_Integer)kbp_rea_found(w->rea));
  lua_rawset(L, -3);
  lua_pushvalue(L, lua_upvalueindex(TOTAL_KEY));
  lua_pushnumber(L, gain * w->scale + 0.0);
  lua_rawset(L, -3);
  lua_pushvalue(L, lua_upvalueindex(METATABLE));
  lua_setmetatable(L, -2);
  size_t growth = kbp_rea_bytes(w->rea) - w->reported;
  if (w->reported == 0 || growth > REPORT_BYTES) {
    w->reported += growth;
    kbp_report_memory(L, growth);
  }
  return 1;
}

/* walks:iterator(count, metatable) gives tables of `rank` and `total`. */
static int walks_iterator(lua_State *L) {
  check_walks(L)->left = luaL_checknumber(L, 2);
  luaL_checktype(L, 3, LUA_TTABLE);
  lua_settop(L, 3);
  lua_remove(L, 2);
  lua_pushliteral(L, "rank");
  lua_pushliteral(L, "total");
  lua_pushcclosure(L, next_walk, TOTAL_KEY);
  return 1;
}

/* walks:route(rank) */
static int walks_route(lua_State *L) {
  const walks *w = check_walks(L);
  size_t rank = kbp_check_count(L, 2, "rank", 1, kbp_rea_found(w->rea));
  const int32_t *arcs = NULL;
  size_t length = 0;
  kbp_check_status(L, kbp_rea_trace(w->rea, rank - 1, &arcs, &length));
  kbp_push_route(L, arcs, length);
  return 1;
}

static int walks_gc(lua_State *L) {
  walks *w = luaL_checkudata(L, 1, WALKS);
  kbp_rea_close(w->rea);
  w->rea = NULL;
  return 0;
}

void kbp_open_walks(lua_State *L) {
  static const luaL_Reg entries[] = {
      {"iterator", walks_iterator},
      {"route", walks_route},
      {"__gc", walks_gc},
      {NULL, NULL},
  };
  kbp_define_type(L, WALKS, entries);
}
