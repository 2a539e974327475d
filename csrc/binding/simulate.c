/* Simulated trading: see kbp/meta/experiment.lua for the contracts. */
#include "series/simulate.h"

#include "binding/binding.h"
#include "binding/module.h"

/* Pushes a field of the market, which is the first argument. */
static const double *push_vector(lua_State *L, const char *name, size_t count) {
  lua_getfield(L, 1, name);
  kbp_matrix vector = kbp_check_vector(L, -1, name);
  if (vector.cols != count)
    kbp_raise(L, "%s must hold %I numbers", name, (lua_Integer)count);
  return vector.data;
}

/* Leaves the market's fields on the stack, which keeps the views alive. */
static kbp_market check_market(lua_State *L) {
  luaL_checktype(L, 1, LUA_TTABLE);
  lua_getfield(L, 1, "prices");
  kbp_market market = {.prices = kbp_check_matrix(L, -1, "prices")};
  if (lua_getfield(L, 1, "rolls") != LUA_TNIL) {
    market.rolls = kbp_check_matrix(L, -1, "rolls");
    if (market.rolls.rows != market.prices.rows ||
        market.rolls.cols != market.prices.cols)
      kbp_raise(L, "rolls must have the shape of the prices");
  }
  market.costs = push_vector(L, "costs", market.prices.cols);
  market.rates = push_vector(L, "rates", market.prices.rows);
  lua_getfield(L, 1, "futures");
  market.futures = lua_toboolean(L, -1);
  return market;
}

/* simulate(market, first, positions) */
static int simulate(lua_State *L) {
  lua_settop(L, 3);
  kbp_market market = check_market(L);
  kbp_matrix positions = kbp_check_matrix(L, 3, "positions");
  size_t rows = market.prices.rows;
  luaL_argcheck(L, positions.cols == market.prices.cols, 3, "wrong width");
  luaL_argcheck(L, positions.rows < rows, 3, "too many rows");
  size_t first = kbp_check_count(L, 2, "first", 1, rows - positions.rows) - 1;
  kbp_simulate(&market, first, positions,
               kbp_push_matrix(L, positions.rows, KBP_LEDGER_COLUMNS));
  return 1;
}

/* follow(aims, weights, speed, periods, assets) */
static int follow(lua_State *L) {
  kbp_matrix aims = kbp_check_matrix(L, 1, "aims");
  kbp_matrix weights = kbp_check_vector(L, 2, "weights");
  luaL_argcheck(L, weights.cols == aims.rows, 2, "one for each model");
  double speed = luaL_checknumber(L, 3);
  size_t assets = kbp_check_count(L, 5, "assets", 1, aims.cols);
  size_t periods = kbp_check_count(L, 4, "periods", 1, aims.cols / assets);
  kbp_simulate_follow(aims, weights.data, speed,
                      kbp_push_matrix(L, periods, assets));
  return 1;
}

void kbp_open_simulate(lua_State *L) {
  static const luaL_Reg functions[] = {
      {"simulate", simulate},
      {"follow", follow},
      {NULL, NULL},
  };
  luaL_setfuncs(L, functions, 0);
}
