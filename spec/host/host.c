/* A C host for the boundary specs. Usage: host SCRIPT [ARGUMENT...]
 * It runs the script with a global `host`, which does what only a host can. */
#include "host.h"

#include <lualib.h>
#include <pthread.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>

typedef struct {
  pthread_t thread;
  const char *code;
  char *answer;
  bool failed;
} guest;

static void *run_guest(void *argument) {
  guest *self = argument;
  lua_State *L = luaL_newstate();
  luaL_openlibs(L);
  self->failed = luaL_dostring(L, self->code);
  self->answer = strdup(luaL_tolstring(L, -1, NULL));
  lua_close(L);
  return NULL;
}

/* start(code) -> a guest: a new thread opens a state, runs it and closes it */
static int start(lua_State *L) {
  guest *self = lua_newuserdatauv(L, sizeof *self, 1);
  self->code = luaL_checkstring(L, 1);
  lua_pushvalue(L, 1);
  lua_setiuservalue(L, -2, 1);
  if (pthread_create(&self->thread, NULL, run_guest, self) != 0)
    return luaL_error(L, "cannot start a thread");
  return 1;
}

/* join(guest) -> what its code returned, as a string; or raises its error */
static int join(lua_State *L) {
  guest *self = lua_touserdata(L, 1);
  pthread_join(self->thread, NULL);
  lua_pushstring(L, self->answer);
  free(self->answer);
  return self->failed ? lua_error(L) : 1;
}

static int add_traceback(lua_State *L) {
  luaL_traceback(L, L, luaL_tolstring(L, 1, NULL), 1);
  return 1;
}

int main(int argc, char **argv) {
  static const luaL_Reg functions[] = {
      {"start", start}, {"join", join}, {NULL, NULL}};
  lua_State *L = lua_newstate(host_allocate, NULL);
  luaL_openlibs(L);
  luaL_newlib(L, functions);
  host_open_memory(L);
  host_open_process(L);
  lua_setglobal(L, "host");

  lua_pushcfunction(L, add_traceback);
  bool failed = luaL_loadfile(L, argv[1]) != LUA_OK;
  for (int i = 2; i < argc && !failed; i++)
    lua_pushstring(L, argv[i]);
  failed = failed || lua_pcall(L, argc - 2, 0, 1) != LUA_OK;
  if (failed)
    fprintf(stderr, "%s\n", lua_tostring(L, -1));
  lua_close(L);
  return failed;
}
