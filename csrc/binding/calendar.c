/* Dates as text, and as seconds. */
#include "series/calendar.h"
#include "binding/binding.h"
#include "binding/module.h"

/* date_seconds(date): seconds from 1970, or nil for anything but a date. */
static int date_seconds(lua_State *L) {
  size_t length = 0;
  int64_t seconds = 0;
  const char *text =
      lua_type(L, 1) == LUA_TSTRING ? lua_tolstring(L, 1, &length) : "";
  if (kbp_calendar_parse(text, length, &seconds))
    lua_pushinteger(L, seconds);
  else
    lua_pushnil(L);
  return 1;
}

void kbp_open_calendar(lua_State *L) {
  lua_pushcfunction(L, date_seconds);
  lua_setfield(L, -2, "date_seconds");
}
