/* Environments: Lua ones for the core, and the built-in ones for Lua. */
#include "binding/cvar.h"
#include "binding/module.h"

enum { BLACKJACK, SPREAD, PAIRS, LUA, LUA_PIECE = 16 };

/* The state that `reset` or `step` returned goes to the tape as numbers, and
 * back to `step` as it is, with whatever other fields it has. */
static bool keep_state(const kbp_lua_env *self, const kbp_tape *tape,
                       size_t row) {
  return kbp_site_array(self->policy->site, self->state, "the state",
                        self->env.inputs, tape->state + row, tape->stride);
}

/* The first episode was reset beforehand, to learn the size of a state. */
static kbp_status reset_in_lua(const kbp_env *env, const kbp_turn *turn) {
  const kbp_lua_env *self = (const kbp_lua_env *)env;
  kbp_site *site = self->policy->site;
  kbp_site_visit(site, turn->tape, turn->row);
  site->step = 0;
  if (site->episode > 1) {
    *self->random = kbp_random_start(self->seed, site->episode);
    lua_pushvalue(site->L, self->reset);
    lua_pushvalue(site->L, self->rng);
    if (!kbp_site_call(site, "reset", 1, 1))
      return KBP_STOPPED;
    lua_replace(site->L, self->state);
  }
  return kbp_site_status(keep_state(self, turn->tape, turn->row));
}

enum { NEXT_STATE = -4, COST, DONE, EXPECTED_COST };

static bool read_costs(const kbp_lua_env *self, const kbp_tape *tape,
                       size_t row) {
  if (!kbp_site_costs(self->policy->site, COST, EXPECTED_COST, tape, row))
    return false;
  double surprise = tape->surprise[row];
  self->surprises[0] += surprise;
  self->surprises[1] += surprise * surprise;
  return true;
}

static bool read_outcome(const kbp_lua_env *self, const kbp_tape *tape,
                         size_t row) {
  kbp_site *site = self->policy->site;
  lua_State *L = site->L;
  if (!read_costs(self, tape, row))
    return false;
  bool done = lua_toboolean(L, DONE);
  if (done && !lua_isboolean(L, DONE))
    return kbp_site_fail(site, "done must be true or false, got %s",
                         luaL_typename(L, DONE));
  tape->done[row] = done;
  lua_copy(L, NEXT_STATE, self->state);
  lua_pop(L, 4);
  if (!done && site->step >= self->max_steps)
    return kbp_site_fail(site,
                         "the episode has not ended after max_steps (%zu)",
                         self->max_steps);
  return done || keep_state(self, tape, row + 1);
}

static kbp_status step_in_lua(const kbp_env *env, const kbp_turn *turn) {
  const kbp_lua_env *self = (const kbp_lua_env *)env;
  kbp_site *site = self->policy->site;
  kbp_site_visit(site, turn->tape, turn->row);
  lua_pushvalue(site->L, self->step);
  lua_pushvalue(site->L, self->state);
  if (!kbp_lua_policy_push_action(self->policy, turn->tape, turn->row))
    return KBP_STOPPED;
  lua_pushvalue(site->L, self->rng);
  return kbp_site_status(kbp_site_call(site, "step", 3, 4) &&
                         read_outcome(self, turn->tape, turn->row));
}

static void read_callbacks(kbp_lua_env *self, lua_State *L, int index) {
  self->env = (kbp_env){.reset = reset_in_lua,
                        .step = step_in_lua,
                        .inputs = self->policy->policy.shape.inputs,
                        .actions = self->policy->policy.shape.outputs,
                        .piece = LUA_PIECE,
                        .serial = true};
  self->max_steps = kbp_field_count(L, index, "max_steps", 1, KBP_MAX_STEPS);
  self->reset = kbp_push_field(L, index, "reset");
  self->step = kbp_push_field(L, index, "step");
  self->state = kbp_push_field(L, index, "state");
  self->rng = kbp_push_field(L, index, "rng");
  self->random = kbp_check_rng(L, self->rng);
}

static kbp_pairs read_pairs(lua_State *L, int index) {
  kbp_matrix history =
      kbp_check_matrix(L, kbp_push_field(L, index, "history"), "history");
  luaL_argcheck(L, history.cols == KBP_PAIR_COLUMNS && history.rows > 1, index,
                "has no history");
  size_t last = history.rows - 1;
  kbp_pairs pairs = {.env = kbp_pairs_env(), .history = history};
  pairs.steps = kbp_field_count(L, index, "steps", 1, last);
  pairs.lag = kbp_field_count(L, index, "lag", 0, last);
  last -= pairs.steps;
  pairs.first = kbp_field_count(L, index, "first", pairs.lag + 1, last + 1) - 1;
  pairs.starts = kbp_field_count(L, index, "starts", 1, last - pairs.first + 1);
  pairs.fee = kbp_field_number(L, index, "cost", 0);
  return pairs;
}

/* Returns the kind of environment, and fills in a built-in one. */
static int read_built_in(kbp_lua_env *self, lua_State *L, int index) {
  static const char *const kinds[] = {"blackjack", "spread", "pairs", "lua",
                                      NULL};
  int kind = kbp_field_choice(L, index, "kind", kinds);
  if (kind == BLACKJACK)
    self->env = KBP_BEST(kbp_env_blackjack)();
  else if (kind == SPREAD)
    self->env = KBP_BEST(kbp_env_spread)();
  else if (kind == PAIRS)
    self->pairs = read_pairs(L, index);
  return kind;
}

void kbp_lua_env_read(kbp_lua_env *self, const kbp_lua_policy *policy,
                      int index, uint64_t seed) {
  lua_State *L = policy->site->L;
  kbp_tape_shape shape = policy->policy.shape;
  *self = (kbp_lua_env){.policy = policy, .seed = seed};
  self->surprises =
      memset(kbp_push_matrix(L, 1, 2).data, 0, 2 * sizeof(double));
  if (read_built_in(self, L, index) == LUA)
    read_callbacks(self, L, index);
  else if (shape.inputs != self->env.inputs ||
           shape.outputs != self->env.actions || policy->form != KBP_DISCRETE)
    kbp_raise(L, "the policy does not fit the environment");
}

enum { ENV = 1, RNG, STEP, MEMO, STATE, ACTION };

/* Fills the tape's first row from the arguments, and takes one step. */
static bool step_once(kbp_site *site, const kbp_env *env,
                      const kbp_turn *turn) {
  const kbp_tape *tape = turn->tape;
  return kbp_site_array(site, STATE, "the state", env->inputs, tape->state,
                        tape->stride) &&
         kbp_site_action(site, ACTION, env->actions, tape->action) &&
         env->step(env, turn) == KBP_OK;
}

/* cvar_play(env, rng, step, memo [, state, action]): resets a built-in
 * environment at step 0, and otherwise takes that step. Returns the state, the
 * memo, the cost, whether it is done, and the expected cost. */
static int cvar_play(lua_State *L) {
  lua_settop(L, ACTION);
  kbp_site site = kbp_site_start(L, "env.step");
  kbp_lua_env self = {0};
  int kind = read_built_in(&self, L, ENV);
  luaL_argcheck(L, kind != LUA, ENV, "is not built in");
  kbp_noise noise = kbp_check_noise(L, RNG);
  size_t most = kind == PAIRS ? self.pairs.steps : KBP_MAX_STEPS;
  size_t step = kbp_check_count(L, STEP, "the state's step", 0, most), memo = 0;
  if (kind == PAIRS && step > 0)
    memo = kbp_check_count(L, MEMO, "the state's start", self.pairs.first,
                           self.pairs.first + self.pairs.starts - 1);
  kbp_tape tape = {.shape = {.inputs = self.env.inputs}};
  kbp_turn turn = {&tape, 0, 1, &noise};
  kbp_status status = kbp_tape_restart(&tape, 0, 1);
  if (status == KBP_OK) {
    tape.step[0] = (double)step - 1;
    tape.memo[0] = (double)memo;
    bool ok = step > 0 ? step_once(&site, &self.env, &turn)
                       : self.env.reset(&self.env, &turn) == KBP_OK;
    status = kbp_site_status(ok &&
                             kbp_site_push_array(&site, tape.state + (step > 0),
                                                 self.env.inputs, tape.stride));
  }
  if (status == KBP_OK) {
    lua_pushinteger(L, (lua_Integer)tape.memo[0]);
    lua_pushnumber(L, tape.cost[0]);
    lua_pushboolean(L, tape.done[0] != 0);
    lua_pushnumber(L, tape.cost[0] - tape.surprise[0]);
  }
  kbp_tape_free(&tape);
  kbp_site_check(&site, status);
  return 5;
}

/* cvar_history(prices, lookback) */
static int cvar_history(lua_State *L) {
  kbp_matrix prices = kbp_check_matrix(L, 1, "prices");
  size_t lookback = kbp_check_count(L, 2, "lookback", 2, prices.rows);
  luaL_argcheck(L, prices.cols == 2, 1, "must have two columns");
  kbp_check_finite(L, prices, "prices");
  for (size_t row = 0; row < prices.rows; row++) {
    const double *pair = kbp_matrix_row(prices, row);
    if (fmax(fabs(pair[0]), fabs(pair[1])) > 1e30 || fabs(pair[0]) < 1e-30)
      kbp_raise(L,
                "kbp.envs.pairs: in row %I, a price is past 1e30 in size or "
                "the first is zero",
                (lua_Integer)row + 1);
  }
  kbp_pairs_describe(prices, lookback,
                     kbp_push_matrix(L, prices.rows, KBP_PAIR_COLUMNS));
  return 1;
}

void kbp_open_cvar_env(lua_State *L) {
  static const luaL_Reg functions[] = {
      {"cvar_play", cvar_play},
      {"cvar_history", cvar_history},
      {NULL, NULL},
  };
  luaL_setfuncs(L, functions, 0);
}
