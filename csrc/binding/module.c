#include "binding/module.h"

#include <lauxlib.h>

int luaopen_kbp_core(lua_State *L) {
  luaL_checkversion(L);
  lua_newtable(L);

  /* base */
  kbp_open_matrix(L);
  kbp_open_platform(L);

  /* series */
  kbp_open_features(L);
  kbp_open_simulate(L);
  kbp_open_calendar(L);
  kbp_open_grid(L);
  kbp_open_tracks(L);

  /* measure */
  kbp_open_utility(L);
  kbp_open_batch(L);
  kbp_open_bootstrap(L);

  /* paths */
  kbp_open_trellis(L);
  kbp_open_portfolio(L);
  kbp_open_graph(L);
  kbp_open_walks(L);
  kbp_open_search(L);
  kbp_open_optimize(L);
  kbp_open_study(L);

  /* learn */
  kbp_open_saved(L);
  kbp_open_model(L);
  kbp_open_tune(L);

  /* cvar */
  kbp_open_rng(L);
  kbp_open_cvar_env(L);
  kbp_open_cvar_policy(L);
  kbp_open_cvar_estimator(L);
  kbp_open_cvar_run(L);

  return 1;
}
