#include "binding/binding.h"

#include <limits.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

void kbp_raise(lua_State *L, const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  lua_pushvfstring(L, format, arguments);
  va_end(arguments);
  lua_error(L);
  __builtin_unreachable();
}

const char *kbp_push_shown(lua_State *L, int index) {
  int type = lua_type(L, index);
  if (type == LUA_TNONE || type == LUA_TNIL)
    return lua_pushliteral(L, "nil");
  if (type == LUA_TBOOLEAN)
    return lua_pushstring(L, lua_toboolean(L, index) ? "true" : "false");
  if (type != LUA_TNUMBER)
    return lua_pushfstring(L, "a %s", lua_typename(L, type));
  if (isnan(lua_tonumber(L, index)))
    return lua_pushliteral(L, "NaN");
  const char *text = luaL_gsub(L, luaL_tolstring(L, index, NULL), ",", ".");
  lua_remove(L, -2);
  return text;
}

void kbp_check_status(lua_State *L, kbp_status status) {
  switch (status) {
  case KBP_OK:
  case KBP_DONE:
    return;
  case KBP_STOPPED:
    lua_error(L);
    return;
  case KBP_NOMEM:
    kbp_raise(L, "not enough memory");
  case KBP_TOO_LARGE:
    kbp_raise(L, "the job is too large");
  case KBP_NOT_FINITE:
    kbp_raise(L, "a value is NaN or infinite");
  case KBP_SINGULAR:
    kbp_raise(L, "the matrix is singular");
  case KBP_INVALID:
    kbp_raise(L, "the input is not valid");
  }
}

/* The metatable is registered last, so a failed load leaves no half type. */
void kbp_define_type(lua_State *L, const char *name, const luaL_Reg *entries) {
  bool defined = luaL_getmetatable(L, name) != LUA_TNIL;
  lua_pop(L, 1);
  if (defined)
    return;
  lua_newtable(L);
  lua_newtable(L);
  int metatable = lua_absindex(L, -2), methods = lua_absindex(L, -1);
  lua_pushstring(L, name);
  lua_setfield(L, metatable, "__name");
  lua_pushvalue(L, methods);
  lua_setfield(L, metatable, "__index");
  for (const luaL_Reg *entry = entries; entry->name; entry++) {
    bool is_index = strcmp(entry->name, "__index") == 0;
    bool is_meta = strncmp(entry->name, "__", 2) == 0;
    if (is_index)
      lua_pushvalue(L, methods);
    lua_pushcclosure(L, entry->func, is_index);
    lua_setfield(L, is_meta ? metatable : methods, entry->name);
  }
  lua_pop(L, 1);
  lua_setfield(L, LUA_REGISTRYINDEX, name);
}

void *kbp_push_object(lua_State *L, const char *name, size_t size, int slots) {
  void *object = memset(lua_newuserdatauv(L, size, slots), 0, size);
  luaL_setmetatable(L, name);
  return object;
}

void kbp_report_memory(lua_State *L, size_t bytes) {
  size_t kilobytes = bytes / 1024;
  if (kilobytes > 0 && lua_gc(L, LUA_GCISRUNNING) > 0)
    lua_gc(L, LUA_GCSTEP, kilobytes > INT_MAX ? INT_MAX : (int)kilobytes);
}

size_t kbp_check_count(lua_State *L, int index, const char *name, size_t least,
                       size_t most) {
  int whole = 0;
  lua_Integer count = lua_tointegerx(L, index, &whole);
  if (lua_type(L, index) != LUA_TNUMBER || !whole || count < 0 ||
      (size_t)count < least || (size_t)count > most)
    kbp_raise(L, "%s must be a whole number from %I to %I, got %s", name,
              (lua_Integer)least, (lua_Integer)most, kbp_push_shown(L, index));
  return (size_t)count;
}

void kbp_push_array(lua_State *L, const double *values, size_t count) {
  lua_createtable(L, count > INT_MAX ? INT_MAX : (int)count, 0);
  for (size_t i = 0; i < count; i++) {
    lua_pushnumber(L, values[i]);
    lua_rawseti(L, -2, (lua_Integer)i + 1);
  }
}

static int do_nothing(lua_State *L) {
  (void)L;
  return 0;
}

static bool call_progress(void *context, double done, double total) {
  const kbp_lua_poll *self = context;
  if (self->progress)
    lua_pushvalue(self->L, self->progress);
  else
    lua_pushcfunction(self->L, do_nothing);
  lua_pushinteger(self->L, (lua_Integer)done);
  lua_pushinteger(self->L, (lua_Integer)total);
  return kbp_callback_call(self->L, 2, 0);
}

const kbp_poll *kbp_lua_poll_start(kbp_lua_poll *self, lua_State *L,
                                   int progress) {
  bool given = progress != 0 && lua_isfunction(L, progress);
  *self = (kbp_lua_poll){.poll = {call_progress, self},
                         .L = L,
                         .progress = given ? lua_absindex(L, progress) : 0};
  luaL_checkstack(L, LUA_MINSTACK, NULL);
  return &self->poll;
}
