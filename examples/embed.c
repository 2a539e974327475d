/* A trading process in C that embeds kbp. It loads a saved controller, reads
 * bars from standard input, a price per asset, and prints each position.
 *
 *   cc -I/usr/include/lua5.4 embed.c -llua5.4 -o embed
 *   kbp run prices.csv --save controller.kbp
 *   tail -n 400 prices.csv | cut -d, -f2- | tr , ' ' | ./embed controller.kbp
 */
#include <lauxlib.h>
#include <lua.h>
#include <lualib.h>
#include <stdio.h>

/* Takes the saved bytes, and returns on_bar and the number of assets. */
static const char STRATEGY[] =
    "io, os, package.loaded.io, package.loaded.os = nil\n"
    "local controller = assert(require('kbp').loads(...))\n"
    "local bars, position = {}, nil\n"
    "local function on_bar(bar)\n"
    "  bars[#bars + 1] = bar\n"
    "  if #bars == controller.history then\n"
    "    position = controller:decide(bars, position)\n"
    "    table.remove(bars, 1)\n"
    "  end\n"
    "  return position\n"
    "end\n"
    "return on_bar, #controller.names";

static void push_file(lua_State *L, FILE *file) {
  luaL_Buffer bytes;
  luaL_buffinit(L, &bytes);
  while (!feof(file) && !ferror(file)) {
    char *room = luaL_prepbuffer(&bytes);
    luaL_addsize(&bytes, fread(room, 1, LUAL_BUFFERSIZE, file));
  }
  luaL_pushresult(&bytes);
}

/* Pushes the next bar as an array, or returns 0 at the end of the input. */
static int push_bar(lua_State *L, int assets) {
  lua_createtable(L, assets, 0);
  for (int i = 1; i <= assets; i++) {
    double price = 0;
    int found = scanf("%lf", &price);
    if (found != 1)
      return found == EOF && i == 1 ? 0 : luaL_error(L, "a price is missing");
    lua_pushnumber(L, price);
    lua_rawseti(L, -2, i);
  }
  return 1;
}

static void print_position(lua_State *L, int assets) {
  for (int i = 1; i <= assets; i++) {
    lua_rawgeti(L, -1, i);
    printf("%.6f%c", lua_tonumber(L, -1), i < assets ? ' ' : '\n');
    lua_pop(L, 1);
  }
}

/* Runs in protected mode, so that any error comes back to main. */
static int trade(lua_State *L) {
  luaL_openlibs(L);
  if (luaL_loadstring(L, STRATEGY) != LUA_OK)
    return lua_error(L);
  push_file(L, lua_touserdata(L, 1));
  lua_call(L, 1, 2);
  int on_bar = lua_absindex(L, -2), assets = (int)lua_tointeger(L, -1);
  for (lua_pushvalue(L, on_bar); push_bar(L, assets); lua_copy(L, on_bar, -1)) {
    lua_call(L, 1, 1);
    if (lua_istable(L, -1)) /* nil until there is enough history */
      print_position(L, assets);
  }
  return 0;
}

int main(int argc, char **argv) {
  FILE *controller = argc == 2 ? fopen(argv[1], "rb") : NULL;
  lua_State *L = controller ? luaL_newstate() : NULL;
  if (!L) {
    fputs("usage: embed CONTROLLER <BARS\n", stderr);
    return 2;
  }
  lua_pushcfunction(L, trade);
  lua_pushlightuserdata(L, controller);
  int failed = lua_pcall(L, 1, 0, 0) != LUA_OK;
  if (failed)
    fprintf(stderr, "embed: %s\n", lua_tostring(L, -1));
  lua_close(L);
  fclose(controller);
  return failed;
}
