/* A controller's inputs: see kbp/meta/experiment.lua for the contracts. */
#include "series/features.h"

#include <math.h>

#include "base/memory.h"
#include "binding/binding.h"
#include "binding/module.h"

#define PRICES 1 /* the stack slot of the history */

/* Prices of which only a few rows are read, so a plain array is not converted
 * and has no `matrix.data`. */
typedef struct {
  kbp_matrix matrix;
  const char *where;
} history;

static history check_history(lua_State *L, size_t assets, const char *where) {
  if (lua_istable(L, PRICES))
    return (history){{lua_rawlen(L, PRICES), assets, NULL}, where};
  kbp_matrix matrix = kbp_check_matrix(L, PRICES, where);
  if (matrix.cols != assets)
    kbp_raise(L, "%s: the prices have %I columns, for %I assets", where,
              (lua_Integer)matrix.cols, (lua_Integer)assets);
  return (history){matrix, where};
}

/* The value at fault is on top of the stack. */
_Noreturn static void refuse_price(lua_State *L, const history *prices,
                                   size_t row, size_t col) {
  kbp_raise(L,
            "%s: the price in row %I, column %I must be a finite number above "
            "zero, got %s",
            prices->where, (lua_Integer)row + 1, (lua_Integer)col + 1,
            kbp_push_shown(L, -1));
}

static void read_plain_row(lua_State *L, const history *prices, size_t row,
                           double *to) {
  if (lua_rawgeti(L, PRICES, (lua_Integer)row + 1) != LUA_TTABLE ||
      lua_rawlen(L, -1) != prices->matrix.cols)
    kbp_raise(L, "%s: row %I must be an array of %I prices", prices->where,
              (lua_Integer)row + 1, (lua_Integer)prices->matrix.cols);
  for (size_t col = 0; col < prices->matrix.cols; col++) {
    if (lua_rawgeti(L, -1, (lua_Integer)col + 1) != LUA_TNUMBER)
      refuse_price(L, prices, row, col);
    to[col] = lua_tonumber(L, -1);
    lua_pop(L, 1);
  }
  lua_pop(L, 1);
}

static void read_row(lua_State *L, const history *prices, size_t row,
                     double *to) {
  if (!prices->matrix.data)
    read_plain_row(L, prices, row, to);
  for (size_t col = 0; col < prices->matrix.cols; col++) {
    if (prices->matrix.data)
      to[col] = kbp_matrix_row(prices->matrix, row)[col];
    if (!(to[col] > 0 && to[col] < HUGE_VAL)) {
      lua_pushnumber(L, to[col]);
      refuse_price(L, prices, row, col);
    }
  }
}

/* Reads the arguments (prices, row, assets, _, where). */
static history check_up_to(lua_State *L, size_t *row) {
  size_t assets = kbp_check_count(L, 3, "assets", 1, INT32_MAX);
  history prices = check_history(L, assets, luaL_checkstring(L, 5));
  *row = kbp_check_count(L, 2, "row", 1, prices.matrix.rows) - 1;
  return prices;
}

/* trailing_returns(prices, row, assets, horizons, where) */
static int trailing_returns(lua_State *L) {
  size_t row;
  history prices = check_up_to(L, &row);
  luaL_checktype(L, 4, LUA_TTABLE);
  size_t assets = prices.matrix.cols, count = lua_rawlen(L, 4);
  kbp_matrix returns = kbp_push_matrix(L, count + 1, assets);
  double *now = kbp_matrix_row(returns, count);
  read_row(L, &prices, row, now);
  for (size_t i = 0; i < count; i++) {
    lua_rawgeti(L, 4, (lua_Integer)i + 1);
    size_t horizon = kbp_check_count(L, -1, "a horizon", 1, row);
    lua_pop(L, 1);
    double *values = kbp_matrix_row(returns, i);
    read_row(L, &prices, row - horizon, values);
    for (size_t col = 0; col < assets; col++)
      values[col] = log(now[col] / values[col]);
  }
  kbp_push_array(L, returns.data, count * assets);
  return 1;
}

/* recent_returns(prices, row, assets, span, where) */
static int recent_returns(lua_State *L) {
  size_t row;
  history prices = check_up_to(L, &row);
  size_t assets = prices.matrix.cols;
  size_t span = kbp_check_count(L, 4, "span", 1, row);
  double *before = kbp_push_matrix(L, 1, assets).data;
  kbp_matrix returns = kbp_push_matrix(L, span, assets);
  read_row(L, &prices, row - span, before);
  for (size_t i = 0; i < span; i++) {
    double *values = kbp_matrix_row(returns, i);
    read_row(L, &prices, row - span + i + 1, values);
    for (size_t col = 0; col < assets; col++) {
      double price = values[col];
      values[col] = price / before[col] - 1;
      before[col] = price;
    }
  }
  lua_pushnumber(L, kbp_features_volatility(returns));
  return 2;
}

/* risk(returns, position) */
static int risk(lua_State *L) {
  kbp_matrix returns = kbp_check_matrix(L, 1, "returns");
  kbp_matrix position = kbp_check_vector(L, 2, "position");
  luaL_argcheck(L, position.cols == returns.cols, 2, "one for each asset");
  lua_pushnumber(L, kbp_features_risk(returns, position.data));
  return 1;
}

/* moments(x, centred) */
static int moments(lua_State *L) {
  bool centred = lua_toboolean(L, 2);
  kbp_matrix x = kbp_check_matrix(L, 1, "x");
  luaL_argcheck(L, x.rows > 0, 1, "no rows");
  kbp_matrix both = kbp_push_matrix(L, 2, x.cols);
  kbp_features_moments(x, centred, both.data, kbp_matrix_row(both, 1));
  return 1;
}

/* gather(x, layout [, moments]) */
static int gather(lua_State *L) {
  lua_settop(L, 3);
  kbp_matrix x = kbp_check_matrix(L, 1, "x");
  kbp_matrix layout = kbp_check_matrix(L, 2, "layout");
  for (size_t i = 0; i < layout.rows * layout.cols; i++)
    if (!(layout.data[i] >= 1 && layout.data[i] <= (double)x.cols))
      kbp_raise(L, "a model reads an input that is not there");
  kbp_matrix out =
      kbp_push_matrix(L, kbp_size_product(x.rows, layout.rows), layout.cols);
  kbp_features_gather(x, layout, out);
  if (!lua_isnil(L, 3)) {
    kbp_matrix both = kbp_check_matrix(L, 3, "moments");
    luaL_argcheck(L, both.rows == 2 && both.cols == out.cols, 3, "wrong shape");
    kbp_features_standardise(out, both.data, kbp_matrix_row(both, 1));
  }
  return 1;
}

/* extend(array, rows, name) */
static int extend(lua_State *L) {
  luaL_checktype(L, 1, LUA_TTABLE);
  const char *name = luaL_checkstring(L, 3);
  kbp_matrix rows = kbp_check_matrix(L, 2, name);
  kbp_check_finite(L, rows, name);
  lua_Integer length = (lua_Integer)lua_rawlen(L, 1);
  for (size_t i = 0; i < rows.rows * rows.cols; i++) {
    lua_pushnumber(L, rows.data[i]);
    lua_rawseti(L, 1, ++length);
  }
  return 0;
}

void kbp_open_features(lua_State *L) {
  static const luaL_Reg functions[] = {
      {"trailing_returns", trailing_returns},
      {"recent_returns", recent_returns},
      {"risk", risk},
      {"moments", moments},
      {"gather", gather},
      {"extend", extend},
      {NULL, NULL},
  };
  luaL_setfuncs(L, functions, 0);
}
