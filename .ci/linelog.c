/* Appends "file line" to the file KBP_LINE_LOG the first time that each line
 * under lua/kbp runs. A hook written in Lua would slow the specs tenfold. */
#include <fcntl.h>
#include <lua.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { MOST_FILES = 256, MOST_LINES = 4096, LONGEST_NAME = 128 };

typedef struct {
  char name[LONGEST_NAME];
  bool seen[MOST_LINES];
} source;

static source sources[MOST_FILES];
static int log_file;

static source *find_source(const char *name) {
  static source *last = sources;
  if (strcmp(last->name, name) == 0)
    return last;
  for (last = sources; last < sources + MOST_FILES; last++) {
    if (!last->name[0])
      snprintf(last->name, sizeof last->name, "%s", name);
    if (strcmp(last->name, name) == 0)
      return last;
  }
  abort();
}

static void on_line(lua_State *L, lua_Debug *event) {
  int line = event->currentline;
  lua_getinfo(L, "S", event);
  const char *name = strstr(event->source, "lua/kbp/");
  if (event->source[0] != '@' || !name || line < 0 || line >= MOST_LINES)
    return;
  source *file = find_source(name);
  if (!file->seen[line])
    dprintf(log_file, "%s %d\n", name, line);
  file->seen[line] = true;
}

/* Stands in for debug.sethook: when a spec clears its hook, ours returns. */
static int set_hook(lua_State *L) {
  lua_pushvalue(L, lua_upvalueindex(1));
  lua_insert(L, 1);
  lua_call(L, lua_gettop(L) - 1, 0);
  if (!lua_gethook(L))
    lua_sethook(L, on_line, LUA_MASKLINE, 0);
  return 0;
}

__attribute__((visibility("default"))) int luaopen_linelog(lua_State *L);

int luaopen_linelog(lua_State *L) {
  const char *path = getenv("KBP_LINE_LOG");
  if (!path)
    return 0;
  log_file = open(path, O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC, 0644);
  lua_getglobal(L, "debug");
  lua_getfield(L, -1, "sethook");
  lua_pushcclosure(L, set_hook, 1);
  lua_setfield(L, -2, "sethook");
  lua_sethook(L, on_line, LUA_MASKLINE, 0);
  return 0;
}
