/* Reading what users' functions and episodes hold, and saying where it went
 * wrong. Nothing here raises but kbp_site_check, so the core may be running. */
#ifndef KBP_BINDING_CVAR_SITE_H
#define KBP_BINDING_CVAR_SITE_H

#include <math.h>

#include "binding/binding.h"
#include "cvar/tape.h"

/* Sums of squares of numbers this size stay finite. */
#define KBP_LARGEST_NUMBER 1e100

/* It lives on the C stack for one call from Lua. */
typedef struct {
  lua_State *L;
  const char *where;    /* the public function */
  size_t episode, step; /* from 1, or 0 outside any */
  const char *callback; /* the one whose error is on top of the stack */
  char fault[160];      /* or else what was wrong */
} kbp_site;

/* Also makes room on the stack for all that a call keeps there. */
kbp_site kbp_site_start(lua_State *L, const char *where);

static inline void kbp_site_visit(kbp_site *site, const kbp_tape *tape,
                                  size_t row) {
  site->episode = tape->first_episode + (size_t)(int)tape->episode[row] + 1;
  site->step = (size_t)(int)tape->step[row] + 1;
}

/* Notes a fault, and returns false. Write no floats: they follow the locale. */
__attribute__((format(printf, 2, 3))) bool
kbp_site_fail(kbp_site *site, const char *format, ...);

/* Notes that the value at `index` is not a usable number. `entry` is its place
 * in the array `what`, or 0 if it is `what` itself. */
bool kbp_site_refuse_number(kbp_site *site, int index, const char *what,
                            size_t entry);

static inline bool kbp_to_usable_number(lua_State *L, int index, double *to) {
  *to = lua_tonumber(L, index);
  return lua_type(L, index) == LUA_TNUMBER && fabs(*to) <= KBP_LARGEST_NUMBER;
}

static inline bool kbp_site_number(kbp_site *site, int index, const char *what,
                                   double *to) {
  return kbp_to_usable_number(site->L, index, to) ||
         kbp_site_refuse_number(site, index, what, 0);
}

/* Reads a row's cost at `index`, and its expectation or nil at `expectation`.
 */
static inline bool kbp_site_costs(kbp_site *site, int index, int expectation,
                                  const kbp_tape *tape, size_t row) {
  if (!kbp_site_number(site, index, "the cost", &tape->cost[row]))
    return false;
  double expected = tape->cost[row];
  if (!lua_isnil(site->L, expectation) &&
      !kbp_site_number(site, expectation, "the expected cost", &expected))
    return false;
  tape->surprise[row] = tape->cost[row] - expected;
  return true;
}

/* Reads an array of exactly `count` numbers, and stores them `stride` apart. */
bool kbp_site_array(kbp_site *site, int index, const char *what, size_t count,
                    double *to, size_t stride);

/* Reads an action from 1 to `count`, and stores it counted from 0. */
bool kbp_site_action(kbp_site *site, int index, size_t count, double *to);

/* Pushes an array of `count` numbers that are `stride` apart. */
bool kbp_site_push_array(kbp_site *site, const double *from, size_t count,
                         size_t stride);

/* As kbp_callback_call, for the callback of that name. */
static inline bool kbp_site_call(kbp_site *site, const char *name,
                                 int arguments, int results) {
  if (kbp_callback_call(site->L, arguments, results))
    return true;
  site->callback = name;
  return false;
}

/* Pushes the function at `index`, then a row's state, its cost so far less
 * `origin`, and its step from 1: what every function of a step is given. */
bool kbp_site_push_step(kbp_site *site, int index, const kbp_tape *tape,
                        size_t row, double origin);

static inline kbp_status kbp_site_status(bool ok) {
  return ok ? KBP_OK : KBP_STOPPED;
}

/* As kbp_check_status, naming the episode and the step. A callback's error
 * that is not a string is raised unchanged. */
void kbp_site_check(kbp_site *site, kbp_status status);

#endif
