/* Builds a portfolio's trellis from options that Lua has checked. */
#include "paths/portfolio.h"

#include "binding/module.h"
#include "binding/paths.h"

/* The arguments of portfolio_trellis. */
enum {
  PRICES = 1,
  LIMITS,  /* a row per asset, in the order of kbp_limits */
  CHARGES, /* likewise for kbp_charges */
  CAPITAL,
  COMPOUND,
  CLOSE,
  MAX_GROSS,
  ALLOW,
  JOINT,
  MOST_ARCS,
};

typedef struct {
  lua_State *L;
  const double *holdings;
  size_t states, assets;
  bool *keep;
} review;

/* (allow, review) */
static int review_states(lua_State *L) {
  const review *r = lua_touserdata(L, 2);
  const double *lots = r->holdings;
  for (size_t state = 0; state < r->states; state++) {
    lua_pushvalue(L, 1);
    lua_createtable(L, (int)r->assets, 0);
    for (lua_Integer i = 1; i <= (lua_Integer)r->assets; i++) {
      lua_pushinteger(L, (lua_Integer)*lots++);
      lua_rawseti(L, -2, i);
    }
    lua_call(L, 1, 1);
    if (!lua_isboolean(L, -1) && !lua_isnil(L, -1))
      kbp_raise(L, "allow must return true or false, but returned %s",
                kbp_push_shown(L, -1));
    r->keep[state] = lua_toboolean(L, -1);
    lua_pop(L, 1);
  }
  return 0;
}

static kbp_status call_allow(void *context, const double *holdings,
                             size_t states, bool *keep) {
  review *r = context;
  r->holdings = holdings;
  r->states = states;
  r->keep = keep;
  lua_pushcfunction(r->L, review_states);
  lua_pushvalue(r->L, ALLOW);
  lua_pushlightuserdata(r->L, r);
  return kbp_callback_call(r->L, 2, 0) ? KBP_OK : KBP_STOPPED;
}

static const double *check_per_asset(lua_State *L, int index, size_t assets) {
  kbp_matrix m = kbp_check_matrix(L, index, "per-asset options");
  luaL_argcheck(L, m.rows == assets && m.cols == 4, index, "wrong shape");
  return m.data;
}

static int new_portfolio(lua_State *L) {
  lua_settop(L, MOST_ARCS);
  kbp_matrix prices = kbp_check_matrix(L, PRICES, "prices");
  size_t assets = prices.cols;
  kbp_check_finite(L, prices, "kbp.portfolio: prices");
  luaL_argcheck(L, prices.rows >= 2 && assets >= 1, PRICES, "too few");
  const double *l = check_per_asset(L, LIMITS, assets);
  const double *c = check_per_asset(L, CHARGES, assets);
  kbp_limits *limits = lua_newuserdatauv(L, assets * sizeof *limits, 0);
  kbp_charges *charges = lua_newuserdatauv(L, assets * sizeof *charges, 0);
  for (size_t i = 0; i < assets; i++, l += 4, c += 4) {
    limits[i] = (kbp_limits){(int32_t)l[0], (int32_t)l[1], (int32_t)l[2],
                             (int32_t)l[3]};
    charges[i] = (kbp_charges){c[0], c[1], c[2], c[3]};
  }
  review allow = {.L = L, .assets = assets};
  kbp_portfolio portfolio = {
      .prices = prices,
      .rules = {.limits = limits,
                .assets = assets,
                .max_gross = luaL_optnumber(L, MAX_GROSS, INFINITY),
                .close = lua_toboolean(L, CLOSE),
                .allow = lua_isfunction(L, ALLOW) ? call_allow : NULL,
                .context = &allow},
      .charges = charges,
      .capital = luaL_checknumber(L, CAPITAL),
      .compound = lua_toboolean(L, COMPOUND),
      .joint = lua_toboolean(L, JOINT),
      .most_arcs = luaL_optinteger(L, MOST_ARCS, KBP_MAX_ARCS)};
  kbp_trellis *trellis = &kbp_push_trellis(L)->trellis;
  int index = lua_gettop(L);
  return kbp_return_trellis(L, index, kbp_portfolio_build(&portfolio, trellis));
}

void kbp_open_portfolio(lua_State *L) {
  lua_pushcfunction(L, new_portfolio);
  lua_setfield(L, -2, "portfolio_trellis");
}
