/* Dates as text, and as seconds. */
#include "series/calendar.h"
#include "binding/binding.h"
#include "binding/module.h"

static bool to_seconds(lua_State *L, int index, int64_t *seconds) {
  if (lua_type(L, index) != LUA_TSTRING)
    return false;
  size_t length = 0;
  const char *text = lua_tolstring(L, index, &length);
  return kbp_calendar_parse(text, length, seconds);
}

/* date_seconds(date): seconds from 1970, or nil for anything but a date. */
static int date_seconds(lua_State *L) {
  int64_t seconds = 0;
  if (to_seconds(L, 1, &seconds))
    lua_pushinteger(L, seconds);
  else
    lua_pushnil(L);
  return 1;
}

/* date_column(dates): their seconds, or nil and the first row with no date. */
static int date_column(lua_State *L) {
  luaL_checktype(L, 1, LUA_TTABLE);
  kbp_matrix column = kbp_push_matrix(L, lua_rawlen(L, 1), 1);
  for (size_t row = 0; row < column.rows; row++) {
    int64_t seconds = 0;
    lua_rawgeti(L, 1, (lua_Integer)row + 1);
    if (!to_seconds(L, -1, &seconds)) {
      lua_pushnil(L);
      lua_pushinteger(L, (lua_Integer)row + 1);
      return 2;
    }
    lua_pop(L, 1);
    column.data[row] = (double)seconds;
  }
  return 1;
}

/* A column of seconds, each within the calendar. */
static kbp_matrix check_seconds(lua_State *L) {
  kbp_matrix seconds = kbp_check_vector(L, 1, "seconds");
  for (size_t i = 0; i < seconds.cols; i++)
    if (!(seconds.data[i] >= KBP_FIRST_SECOND &&
          seconds.data[i] <= KBP_LAST_SECOND))
      kbp_raise(L, "seconds[%I] is out of range", (lua_Integer)i + 1);
  return seconds;
}

/* date_texts(seconds): the dates, with times unless all are at midnight. */
static int date_texts(lua_State *L) {
  kbp_matrix seconds = check_seconds(L);
  size_t length = KBP_DATE_LENGTH;
  for (size_t i = 0; i < seconds.cols && length == KBP_DATE_LENGTH; i++)
    if (kbp_calendar_time_of_day((int64_t)seconds.data[i]) != 0)
      length = KBP_DATE_TIME_LENGTH;
  lua_createtable(L, (int)seconds.cols, 0);
  for (size_t i = 0; i < seconds.cols; i++) {
    char text[KBP_DATE_TIME_LENGTH];
    kbp_calendar_format((int64_t)seconds.data[i], text);
    lua_pushlstring(L, text, length);
    lua_rawseti(L, -2, (lua_Integer)i + 1);
  }
  return 1;
}

/* count_steps(seconds): how often each step from one row to the next occurs. */
static int count_steps(lua_State *L) {
  kbp_matrix seconds = check_seconds(L);
  const double *at = seconds.data;
  lua_newtable(L);
  for (size_t first = 1, end = 2; first < seconds.cols; first = end++) {
    double step = at[first] - at[first - 1];
    while (end < seconds.cols && at[end] - at[end - 1] == step)
      end++;
    lua_rawgeti(L, -1, (lua_Integer)step);
    lua_pushinteger(L, lua_tointeger(L, -1) + (lua_Integer)(end - first));
    lua_rawseti(L, -3, (lua_Integer)step);
    lua_pop(L, 1);
  }
  return 1;
}

void kbp_open_calendar(lua_State *L) {
  static const luaL_Reg functions[] = {
      {"date_seconds", date_seconds},
      {"date_column", date_column},
      {"date_texts", date_texts},
      {"count_steps", count_steps},
      {NULL, NULL},
  };
  luaL_setfuncs(L, functions, 0);
}
