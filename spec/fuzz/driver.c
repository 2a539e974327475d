/* Hands libFuzzer's inputs to try(bytes) in the Lua module that KBP_FUZZ_TARGET
 * names. An error there is a finding. Steps between lines of Lua guide the
 * search, as the core's branches do. */
#include <lauxlib.h>
#include <lua.h>
#include <lualib.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>

int luaopen_kbp_core(lua_State *L);
int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size);

enum { COUNTERS = 1 << 16 };

__attribute__((
    section("__libfuzzer_extra_counters"))) static uint8_t counters[COUNTERS];

static void count_line(lua_State *L, lua_Debug *where) {
  static size_t before;
  (void)L;
  size_t line = (size_t)where->currentline;
  counters[(before * 521 + line) % COUNTERS] = 1;
  before = line;
}

static int add_traceback(lua_State *L) {
  luaL_traceback(L, L, luaL_tolstring(L, 1, NULL), 1);
  return 1;
}

/* The message handler is at the bottom of the stack. */
static void call(lua_State *L, int results) {
  if (lua_pcall(L, 1, results, 1) != LUA_OK) {
    (void)fprintf(stderr, "%s\n", lua_tostring(L, -1));
    abort();
  }
}

static lua_State *open_target(void) {
  lua_State *L = luaL_newstate();
  luaL_openlibs(L);
  luaL_requiref(L, "kbp.core", luaopen_kbp_core, 0);
  lua_settop(L, 0);
  lua_pushcfunction(L, add_traceback);
  lua_getglobal(L, "require");
  lua_pushstring(L, getenv("KBP_FUZZ_TARGET"));
  call(L, 1);
  lua_sethook(L, count_line, LUA_MASKLINE, 0);
  return L;
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size) {
  static lua_State *L;
  if (!L)
    L = open_target();
  lua_getfield(L, 2, "try");
  lua_pushlstring(L, (const char *)bytes, size);
  call(L, 0);
  return 0;
}
