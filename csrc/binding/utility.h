/* Utilities, as the bindings of the search engines use them. */
#ifndef KBP_BINDING_UTILITY_H
#define KBP_BINDING_UTILITY_H

#include "binding/binding.h"
#include "measure/measure.h"

/* A utility made ready for one call from Lua. It lives on the C stack. */
typedef struct {
  kbp_scorer scorer;
  const kbp_measure *measure; /* NULL for a Lua function */
  lua_State *L;
  int callee; /* the stack slot of what scores a block for a Lua function */
} kbp_lua_scorer;

/* What that callee is passed, as a light userdata. */
typedef struct {
  const kbp_block *block;
  double *scores;
} kbp_score_request;

/* Readies the utility at `index` for paths of `steps` steps, or raises. It
 * pushes one value, which must stay on the stack while the scorer is used. */
const kbp_scorer *kbp_push_scorer(kbp_lua_scorer *self, lua_State *L, int index,
                                  size_t steps);

/* Replaces the function on top of the stack by a callee that hands it whole
 * blocks. Call kbp_batch_leave on the callee after each block, come what may.
 */
void kbp_batch_wrap(lua_State *L, size_t steps, bool positions);
void kbp_batch_leave(lua_State *L, int callee);

/* Pushes one path's returns, from what kbp_block_returns wrote. */
void kbp_push_returns(lua_State *L, const double *lane, size_t steps);

/* Pushes the positions of a run's path, as an array of rows. */
void kbp_push_positions(lua_State *L, const kbp_block *block,
                        const kbp_run *run, size_t path);

#endif
