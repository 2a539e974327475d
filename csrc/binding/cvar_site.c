#include "binding/cvar_site.h"

#include <stdio.h>

kbp_site kbp_site_start(lua_State *L, const char *where) {
  luaL_checkstack(L, 4 * LUA_MINSTACK, NULL);
  return (kbp_site){.L = L, .where = where};
}

bool kbp_site_fail(kbp_site *site, const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  (void)vsnprintf(site->fault, sizeof site->fault, format, arguments);
  va_end(arguments);
  return false;
}

static const char *show(lua_State *L, int index) {
  if (lua_type(L, index) != LUA_TNUMBER)
    return luaL_typename(L, index);
  double value = lua_tonumber(L, index);
  if (isnan(value))
    return "NaN";
  if (isinf(value))
    return "an infinity";
  return fabs(value) > KBP_LARGEST_NUMBER ? "a number past the limit of 1e100"
                                          : "a number";
}

bool kbp_site_refuse_number(kbp_site *site, int index, const char *what,
                            size_t entry) {
  const char *shown = show(site->L, index);
  if (entry == 0)
    return kbp_site_fail(site, "%s must be a finite number, got %s", what,
                         shown);
  return kbp_site_fail(site, "entry %zu of %s must be a finite number, got %s",
                       entry, what, shown);
}

bool kbp_site_array(kbp_site *site, int index, const char *what, size_t count,
                    double *to, size_t stride) {
  lua_State *L = site->L;
  if (!lua_istable(L, index))
    return kbp_site_fail(site, "%s must be an array of numbers, got %s", what,
                         show(L, index));
  size_t length = lua_rawlen(L, index);
  if (length != count)
    return kbp_site_fail(site,
                         "%s has length %zu, where it must keep length %zu",
                         what, length, count);
  for (size_t i = 0; i < count; i++) {
    bool is_number = lua_rawgeti(L, index, (lua_Integer)i + 1) == LUA_TNUMBER;
    double value = to[i * stride] = lua_tonumber(L, -1);
    if (!is_number || !(fabs(value) <= KBP_LARGEST_NUMBER))
      return kbp_site_refuse_number(site, -1, what, i + 1);
    lua_pop(L, 1);
  }
  return true;
}

bool kbp_site_action(kbp_site *site, int index, size_t count, double *to) {
  int whole = 0;
  lua_Integer action = lua_tointegerx(site->L, index, &whole);
  if (lua_type(site->L, index) != LUA_TNUMBER || !whole)
    return kbp_site_fail(site, "the action must be a whole number, got %s",
                         lua_type(site->L, index) == LUA_TNUMBER
                             ? "a number that is not"
                             : show(site->L, index));
  if (action < 1 || (size_t)action > count)
    return kbp_site_fail(site, "action %lld is out of the range 1 to %zu",
                         (long long)action, count);
  *to = (double)(action - 1);
  return true;
}

typedef struct {
  const double *from;
  size_t count, stride;
} strided;

static int make_array(lua_State *L) {
  const strided *numbers = lua_touserdata(L, 1);
  lua_createtable(L, (int)numbers->count, 0);
  for (size_t i = 0; i < numbers->count; i++) {
    lua_pushnumber(L, numbers->from[i * numbers->stride]);
    lua_rawseti(L, -2, (lua_Integer)i + 1);
  }
  return 1;
}

bool kbp_site_push_array(kbp_site *site, const double *from, size_t count,
                         size_t stride) {
  strided numbers = {from, count, stride};
  lua_pushcfunction(site->L, make_array);
  lua_pushlightuserdata(site->L, &numbers);
  return kbp_callback_call(site->L, 1, 1);
}

bool kbp_site_push_step(kbp_site *site, int index, const kbp_tape *tape,
                        size_t row, double origin) {
  lua_pushvalue(site->L, index);
  if (!kbp_site_push_array(site, tape->state + row, tape->shape.inputs,
                           tape->stride))
    return false;
  lua_pushnumber(site->L, tape->paid[row] - origin);
  lua_pushinteger(site->L, (lua_Integer)tape->step[row] + 1);
  return true;
}

static const char *push_place(const kbp_site *site) {
  lua_Integer episode = (lua_Integer)site->episode;
  if (episode == 0)
    return site->where;
  if (site->step == 0)
    return lua_pushfstring(site->L, "%s: episode %I", site->where, episode);
  return lua_pushfstring(site->L, "%s: episode %I, step %I", site->where,
                         episode, (lua_Integer)site->step);
}

void kbp_site_check(kbp_site *site, kbp_status status) {
  lua_State *L = site->L;
  if (status == KBP_STOPPED && site->fault[0])
    kbp_raise(L, "%s: %s", push_place(site), site->fault);
  if (status == KBP_STOPPED && site->callback &&
      lua_type(L, -1) == LUA_TSTRING) {
    const char *message = lua_tostring(L, -1);
    kbp_raise(L, "%s: %s raised: %s", push_place(site), site->callback,
              message);
  }
  if (status == KBP_TOO_LARGE)
    kbp_raise(L, "%s: the steps of one batch are past the limit of %d numbers",
              site->where, KBP_TAPE_MAX_CELLS);
  kbp_check_status(L, status);
}
