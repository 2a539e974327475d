/* What the bindings of the path engines share. A route crosses into Lua as a
 * string of its arcs, which no callback or finaliser can pull away. */
#ifndef KBP_BINDING_PATHS_H
#define KBP_BINDING_PATHS_H

#include "binding/binding.h"
#include "paths/rea.h"

typedef struct {
  kbp_trellis trellis;
  int uses;
} kbp_lua_trellis;

kbp_lua_trellis *kbp_check_trellis(lua_State *L, int index);

/* These bracket a job that calls back into Lua, so that a finaliser that runs
 * meanwhile leaves the trellis alone. The second raises if the job failed. */
kbp_lua_trellis *kbp_use_trellis(lua_State *L, int index);
void kbp_end_use(lua_State *L, kbp_lua_trellis *trellis, kbp_status status);

/* Pushes an empty trellis, for a builder to fill. */
kbp_lua_trellis *kbp_push_trellis(lua_State *L);

/* Ends the call that built the trellis at `index`: it returns the trellis, or
 * nil and a word for what the input did wrong. */
int kbp_return_trellis(lua_State *L, int index, kbp_status status);

static inline void kbp_push_route(lua_State *L, const int32_t *arcs,
                                  size_t length) {
  lua_pushlstring(L, (const char *)arcs, length * sizeof *arcs);
}

const int32_t *kbp_check_route(lua_State *L, int index,
                               const kbp_trellis *trellis);

/* Pushes an enumerator of the network's walks, whose totals are `scale` times
 * their gains. The userdata at `owner` holds the network, in `arena`. */
void kbp_push_walks(lua_State *L, int owner, const kbp_arena *arena,
                    kbp_network network, double scale);

#endif
