/* The core's environments, policies and estimators, made from the tables in
 * which kbp.cvar describes them.
 *
 * Each of these lives on the C stack for one call from Lua. Reading one leaves
 * on Lua's stack the values that it refers to. */
#ifndef KBP_BINDING_CVAR_H
#define KBP_BINDING_CVAR_H

#include "base/random.h"
#include "binding/cvar_site.h"
#include "cvar/estimator.h"
#include "cvar/noise.h"
#include "cvar/pairs.h"
#include "cvar/policy.h"

enum { KBP_MAX_STEPS = 1000000 }; /* of one episode */

/* Pushes a field of a table, and returns its index. */
static inline int kbp_push_field(lua_State *L, int table, const char *name) {
  luaL_checktype(L, table, LUA_TTABLE);
  lua_getfield(L, table, name);
  return lua_gettop(L);
}

static inline size_t kbp_field_count(lua_State *L, int table, const char *name,
                                     size_t least, size_t most) {
  int field = kbp_push_field(L, table, name);
  size_t count = kbp_check_count(L, field, name, least, most);
  lua_pop(L, 1);
  return count;
}

static inline double kbp_field_number(lua_State *L, int table, const char *name,
                                      double otherwise) {
  double number = luaL_optnumber(L, kbp_push_field(L, table, name), otherwise);
  lua_pop(L, 1);
  return number;
}

static inline bool kbp_field_flag(lua_State *L, int table, const char *name) {
  bool flag = lua_toboolean(L, kbp_push_field(L, table, name));
  lua_pop(L, 1);
  return flag;
}

static inline int kbp_field_choice(lua_State *L, int table, const char *name,
                                   const char *const *choices) {
  int choice =
      luaL_checkoption(L, kbp_push_field(L, table, name), NULL, choices);
  lua_pop(L, 1);
  return choice;
}

/* An array of exactly `count` numbers, which stays on the stack. */
static inline const double *kbp_field_array(lua_State *L, int table,
                                            const char *name, size_t count) {
  kbp_matrix array = kbp_check_vector(L, kbp_push_field(L, table, name), name);
  if (array.cols != count)
    kbp_raise(L, "%s has %I numbers, and must have %I", name,
              (lua_Integer)array.cols, (lua_Integer)count);
  return array.data;
}

/* Random numbers */

kbp_random *kbp_check_rng(lua_State *L, int index);

/* Lanes of noise, seeded by a draw from the rng at `index`. */
kbp_noise kbp_check_noise(lua_State *L, int index);

/* Policies */

typedef enum { KBP_DISCRETE, KBP_ONE_CONTROL, KBP_CONTROLS } kbp_action_form;

typedef struct {
  kbp_policy policy;
  kbp_site *site;
  kbp_action_form form;
  bool sees_cost;
  int function; /* the index of the user's features or rule */
  int theta;    /* and of the matrix that holds this call's copy of theta */
} kbp_lua_policy;

void kbp_lua_policy_read(kbp_lua_policy *self, kbp_site *site, int index);

/* Pushes a row's action as users see it. */
bool kbp_lua_policy_push_action(const kbp_lua_policy *self,
                                const kbp_tape *tape, size_t row);

/* Environments */

typedef struct {
  union {
    kbp_env env;
    kbp_pairs pairs;
  };
  /* The rest is for one written in Lua. */
  const kbp_lua_policy *policy;
  int reset, step, rng, state; /* indices */
  kbp_random *random;
  uint64_t seed;
  size_t max_steps;
  double *surprises; /* their sum, and that of their squares */
} kbp_lua_env;

/* Raises unless the policy has the environment's sizes. */
void kbp_lua_env_read(kbp_lua_env *self, const kbp_lua_policy *policy,
                      int index, uint64_t seed);

/* Estimators */

typedef struct {
  kbp_site *site;
  int tail, value, effect, hedge; /* indices of functions, or 0 */
  bool discrete;                  /* whether the tape's action is a number */
} kbp_lua_critic;

/* Sets the estimator's kind, q, eta and eta_rate. */
void kbp_read_estimator(lua_State *L, int index, kbp_estimator *estimator);

/* Reads the user's critic, a table of functions or nil. */
kbp_lua_critic kbp_lua_critic_read(kbp_site *site, int index, bool discrete);

/* Has the estimator consult the critic, if that has a function for it. */
void kbp_lua_critic_attach(kbp_lua_critic *critic, kbp_estimator *estimator);

#endif
