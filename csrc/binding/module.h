/* The parts of kbp.core. Each adds its fields to the table on top of the
 * stack. */
#ifndef KBP_BINDING_MODULE_H
#define KBP_BINDING_MODULE_H

#include <lua.h>

/* base */
void kbp_open_matrix(lua_State *L);
void kbp_open_platform(lua_State *L);

/* series */
void kbp_open_features(lua_State *L);
void kbp_open_simulate(lua_State *L);
void kbp_open_calendar(lua_State *L);
void kbp_open_grid(lua_State *L);
void kbp_open_tracks(lua_State *L);

/* measure */
void kbp_open_utility(lua_State *L);
void kbp_open_batch(lua_State *L);
void kbp_open_bootstrap(lua_State *L);

/* paths */
void kbp_open_trellis(lua_State *L);
void kbp_open_portfolio(lua_State *L);
void kbp_open_graph(lua_State *L);
void kbp_open_walks(lua_State *L);
void kbp_open_search(lua_State *L);
void kbp_open_optimize(lua_State *L);
void kbp_open_study(lua_State *L);

/* learn */
void kbp_open_saved(lua_State *L);
void kbp_open_model(lua_State *L);
void kbp_open_tune(lua_State *L);

/* cvar */
void kbp_open_rng(lua_State *L);
void kbp_open_cvar_env(lua_State *L);
void kbp_open_cvar_policy(lua_State *L);
void kbp_open_cvar_estimator(lua_State *L);
void kbp_open_cvar_run(lua_State *L);

__attribute__((visibility("default"))) int luaopen_kbp_core(lua_State *L);

#endif
