/* kbp.rng: seeded random numbers for environments and users' own loops. */
#include "binding/cvar.h"
#include "binding/module.h"

#define RNG "kbp.rng"

kbp_random *kbp_check_rng(lua_State *L, int index) {
  return luaL_checkudata(L, index, RNG);
}

kbp_noise kbp_check_noise(lua_State *L, int index) {
  kbp_noise noise;
  KBP_BEST(kbp_noise_start)
  (&noise, kbp_random_bits(kbp_check_rng(L, index)), 0);
  return noise;
}

/* rng:uniform([low, high]) */
static int rng_uniform(lua_State *L) {
  double draw = kbp_random_uniform(kbp_check_rng(L, 1));
  if (lua_gettop(L) > 1) {
    double low = luaL_checknumber(L, 2);
    draw = low + (luaL_checknumber(L, 3) - low) * draw;
  }
  lua_pushnumber(L, draw);
  return 1;
}

/* rng:normal([mean, deviation]) */
static int rng_normal(lua_State *L) {
  double draw = kbp_random_normal(kbp_check_rng(L, 1));
  if (lua_gettop(L) > 1)
    draw = luaL_checknumber(L, 2) + luaL_checknumber(L, 3) * draw;
  lua_pushnumber(L, draw);
  return 1;
}

/* rng:integer(count) */
static int rng_integer(lua_State *L) {
  kbp_random *random = kbp_check_rng(L, 1);
  double count = (double)kbp_check_count(L, 2, "count", 1, INT32_MAX);
  lua_pushinteger(L, (lua_Integer)(kbp_random_uniform(random) * count) + 1);
  return 1;
}

/* rng(seed, stream) */
static int new_rng(lua_State *L) {
  kbp_random random = kbp_random_start((uint64_t)luaL_checkinteger(L, 1),
                                       (uint64_t)luaL_checkinteger(L, 2));
  *(kbp_random *)kbp_push_object(L, RNG, sizeof random, 0) = random;
  return 1;
}

void kbp_open_rng(lua_State *L) {
  static const luaL_Reg entries[] = {
      {"uniform", rng_uniform},
      {"normal", rng_normal},
      {"integer", rng_integer},
      {NULL, NULL},
  };
  kbp_define_type(L, RNG, entries);
  lua_pushcfunction(L, new_rng);
  lua_setfield(L, -2, "rng");
}
