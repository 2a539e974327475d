/* The resampled values of a built-in utility's measure. */
#include "measure/bootstrap.h"
#include "binding/module.h"
#include "binding/utility.h"

/* bootstrap(returns, utility, compound, block, resamples, seed) */
static int bootstrap(lua_State *L) {
  kbp_matrix returns = kbp_check_vector(L, 1, "returns");
  luaL_argcheck(L, returns.cols <= INT32_MAX, 1, "too many returns");
  kbp_check_finite(L, returns, "returns");
  kbp_bootstrap plan = {
      .returns = returns.data,
      .count = returns.cols,
      .compound = lua_toboolean(L, 3),
      .block = kbp_check_count(L, 4, "block", 1, returns.cols),
      .resamples = kbp_check_count(L, 5, "resamples", 1, INT32_MAX),
      .seed = (uint64_t)luaL_checkinteger(L, 6)};
  kbp_lua_scorer utility;
  kbp_push_scorer(&utility, L, 2, plan.count);
  luaL_argcheck(L, utility.measure && !utility.measure->benchmark, 2,
                "not a measure of the returns alone");
  double *values = kbp_push_matrix(L, 1, kbp_slots(plan.resamples)).data;
  kbp_lua_poll poll;
  kbp_check_status(L,
                   kbp_bootstrap_run(&plan, utility.measure,
                                     kbp_lua_poll_start(&poll, L, 0), values));
  kbp_push_array(L, values, plan.resamples);
  return 1;
}

void kbp_open_bootstrap(lua_State *L) {
  lua_pushcfunction(L, bootstrap);
  lua_setfield(L, -2, "bootstrap");
}
