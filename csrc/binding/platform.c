/* What Lua's standard library cannot tell about the machine. */
#include "base/platform.h"
#include "binding/binding.h"
#include "binding/module.h"

static int cores(lua_State *L) {
  lua_pushinteger(L, kbp_platform_cores());
  return 1;
}

static int seconds(lua_State *L) {
  lua_pushnumber(L, kbp_platform_seconds());
  return 1;
}

static int has_terminal(lua_State *L) {
  lua_pushboolean(L, kbp_platform_has_terminal());
  return 1;
}

void kbp_open_platform(lua_State *L) {
  static const luaL_Reg functions[] = {
      {"cores", cores},
      {"seconds", seconds},
      {"has_terminal", has_terminal},
      {NULL, NULL},
  };
  luaL_setfuncs(L, functions, 0);
  lua_pushinteger(L, KBP_MAX_THREADS);
  lua_setfield(L, -2, "max_threads");
}
