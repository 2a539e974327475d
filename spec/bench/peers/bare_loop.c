/* The least that a plain Lua utility can cost: fill a table, and call. */
#include <lauxlib.h>
#include <lua.h>

enum { STEPS = 30 };

/* run(fn, returns, calls) */
static int run(lua_State *L) {
  double returns[STEPS];
  for (int t = 0; t < STEPS; t++) {
    lua_rawgeti(L, 2, t + 1);
    returns[t] = lua_tonumber(L, -1);
    lua_pop(L, 1);
  }
  for (lua_Integer calls = luaL_checkinteger(L, 3); calls > 0; calls--) {
    lua_pushvalue(L, 1);
    lua_createtable(L, STEPS, 0);
    for (int t = 0; t < STEPS; t++) {
      lua_pushnumber(L, returns[t]);
      lua_rawseti(L, -2, t + 1);
    }
    lua_call(L, 1, 1);
    lua_pop(L, 1);
  }
  return 0;
}

__attribute__((visibility("default"))) int luaopen_bare_loop(lua_State *L);

int luaopen_bare_loop(lua_State *L) {
  lua_pushcfunction(L, run);
  return 1;
}
