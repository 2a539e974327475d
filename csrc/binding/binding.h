/* What every binding shares: errors, types, arrays and callbacks. */
#ifndef KBP_BINDING_BINDING_H
#define KBP_BINDING_BINDING_H

#include <lauxlib.h>
#include <lua.h>
#include <stdbool.h>

#include "base/matrix.h"
#include "base/poll.h"
#include "base/status.h"

/* Errors */

/* Raises a message with no source position. The format is lua_pushfstring's;
 * write numbers with kbp_push_shown, as %f follows the locale. */
_Noreturn void kbp_raise(lua_State *L, const char *format, ...);

/* Pushes and returns the value at `index` as a message shows it. */
const char *kbp_push_shown(lua_State *L, int index);

/* Returns on KBP_OK and KBP_DONE. On KBP_STOPPED raises the value that
 * kbp_callback_call left on the stack; otherwise a general message, so deal
 * first with each status that the user can act on. */
void kbp_check_status(lua_State *L, kbp_status status);

/* Types */

/* Registers the metatable `name`. Entries that start with "__" are
 * metamethods and the others are methods. A type's own __index gets the table
 * of methods as its first upvalue. */
void kbp_define_type(lua_State *L, const char *name, const luaL_Reg *entries);

/* Pushes a userdata of that type with every byte zero, so that it can be
 * collected before it is filled. */
void *kbp_push_object(lua_State *L, const char *name, size_t size, int slots);

/* Tells the collector of `bytes` that an object allocated for itself. */
void kbp_report_memory(lua_State *L, size_t bytes);

/* Numbers and arrays. `name` is how messages refer to the value. */

/* A whole number from `least` to `most`; 1e6 will do. */
size_t kbp_check_count(lua_State *L, int index, const char *name, size_t least,
                       size_t most);

/* Pushes a plain array of the values. */
void kbp_push_array(lua_State *L, const double *values, size_t count);

/* These set a field of the table on top of the stack. */
static inline void kbp_set_number(lua_State *L, const char *name,
                                  double value) {
  lua_pushnumber(L, value);
  lua_setfield(L, -2, name);
}

static inline void kbp_set_array(lua_State *L, const char *name,
                                 const double *values, size_t count) {
  kbp_push_array(L, values, count);
  lua_setfield(L, -2, name);
}

/* Pushes an uninitialised matrix and returns its view. */
kbp_matrix kbp_push_matrix(lua_State *L, size_t rows, size_t cols);

/* Takes a matrix, an array of rows or a series, and leaves a matrix in its
 * stack slot, which keeps the view alive. The values must not be written. */
kbp_matrix kbp_check_matrix(lua_State *L, int index, const char *name);

/* Likewise for a flat array, or a matrix of one row or column. The view has
 * one row. */
kbp_matrix kbp_check_vector(lua_State *L, int index, const char *name);

/* Raises, naming the place, if `m` holds NaN or an infinity. */
void kbp_check_finite(lua_State *L, kbp_matrix m, const char *name);

/* Callbacks. These never raise, so they are safe while the core is running. */

/* Calls the function below `arguments` values. On failure returns false with
 * the error on top of the stack; the core then unwinds with KBP_STOPPED.
 * Anything that allocates belongs inside the called function. */
static inline bool kbp_callback_call(lua_State *L, int arguments, int results) {
  return lua_pcall(L, arguments, results, 0) == LUA_OK;
}

/* A poll that calls progress(done, total), or nothing if that argument is nil.
 * Either way it runs the host's hooks, which is how Ctrl-C arrives. It lives
 * on the C stack for one call from Lua. */
typedef struct {
  kbp_poll poll;
  lua_State *L;
  int progress;
} kbp_lua_poll;

const kbp_poll *kbp_lua_poll_start(kbp_lua_poll *self, lua_State *L,
                                   int progress);

#endif
