/* Policies: their features and rules in Lua, and one decision at a time. */
#include "base/memory.h"
#include "binding/cvar.h"
#include "binding/module.h"

/* Calls the user's function for a row, and leaves its result on the stack. */
static bool call_for_row(const kbp_lua_policy *self, const kbp_tape *tape,
                         size_t row, const char *name) {
  kbp_site_visit(self->site, tape, row);
  if (!kbp_site_push_step(self->site, self->function, tape, row, 0))
    return false;
  if (!self->sees_cost)
    lua_pop(self->site->L, 2);
  return kbp_site_call(self->site, name, self->sees_cost ? 3 : 1, 1);
}

static kbp_status derive_features(const kbp_policy *policy,
                                  const kbp_turn *turn) {
  const kbp_lua_policy *self = (const kbp_lua_policy *)policy;
  const kbp_tape *tape = turn->tape;
  for (size_t row = turn->row; row < turn->row + turn->count; row++) {
    if (!call_for_row(self, tape, row, "features") ||
        !kbp_site_array(self->site, -1, "the result of features",
                        policy->features, tape->derived + row, tape->stride))
      return KBP_STOPPED;
    lua_pop(self->site->L, 1);
  }
  return KBP_OK;
}

/* Reads the action on top of the stack. */
static bool read_action(const kbp_lua_policy *self, double *to, size_t stride) {
  const kbp_policy *policy = &self->policy;
  size_t outputs = policy->shape.outputs;
  if (self->form == KBP_DISCRETE)
    return kbp_site_action(self->site, -1, outputs, to);
  if (self->form == KBP_ONE_CONTROL
          ? !kbp_site_number(self->site, -1, "the action", to)
          : !kbp_site_array(self->site, -1, "the action", outputs, to, stride))
    return false;
  for (size_t a = 0; a < outputs; a++)
    if (to[a * stride] < policy->low[a] || to[a * stride] > policy->high[a])
      return kbp_site_fail(self->site,
                           "control %zu of the action is out of range", a + 1);
  return true;
}

static kbp_status follow_rule(const kbp_policy *policy, const kbp_turn *turn) {
  const kbp_lua_policy *self = (const kbp_lua_policy *)policy;
  const kbp_tape *tape = turn->tape;
  for (size_t row = turn->row; row < turn->row + turn->count; row++) {
    if (!call_for_row(self, tape, row, "the policy") ||
        !read_action(self, tape->action + row, tape->stride))
      return KBP_STOPPED;
    lua_pop(self->site->L, 1);
  }
  return KBP_OK;
}

bool kbp_lua_policy_push_action(const kbp_lua_policy *self,
                                const kbp_tape *tape, size_t row) {
  if (self->form == KBP_CONTROLS)
    return kbp_site_push_array(self->site, tape->action + row,
                               tape->shape.outputs, tape->stride);
  if (self->form == KBP_DISCRETE)
    lua_pushinteger(self->site->L, (lua_Integer)tape->action[row] + 1);
  else
    lua_pushnumber(self->site->L, tape->action[row]);
  return true;
}

static void read_actions(kbp_lua_policy *self, int index) {
  static const char *const forms[] = {"discrete", "control", "controls", NULL};
  lua_State *L = self->site->L;
  kbp_policy *policy = &self->policy;
  size_t outputs = kbp_field_count(L, index, "outputs", 1, KBP_MAX_OUTPUTS);
  self->form = (kbp_action_form)kbp_field_choice(L, index, "form", forms);
  policy->shape.outputs = outputs;
  if (self->form != KBP_DISCRETE) {
    policy->kind = KBP_GAUSSIAN;
    policy->low = kbp_field_array(L, index, "low", outputs);
    policy->high = kbp_field_array(L, index, "high", outputs);
  }
}

static void read_features(kbp_lua_policy *self, int index) {
  lua_State *L = self->site->L;
  kbp_policy *policy = &self->policy;
  size_t first = self->sees_cost ? KBP_STEP_INPUT : KBP_STATE_INPUT;
  size_t end = KBP_STATE_INPUT + policy->shape.inputs;
  self->function = kbp_push_field(L, index, "features");
  if (!lua_isnil(L, self->function)) {
    policy->derive = derive_features;
    policy->serial = true;
    policy->shape.derived =
        kbp_field_count(L, index, "derived", 0, KBP_MAX_INPUTS);
    first = end;
  } else if (kbp_field_flag(L, index, "adds_size") &&
             policy->shape.inputs < KBP_MAX_INPUTS) {
    policy->derive = KBP_BEST(kbp_policy_derive_size);
    policy->shape.derived = 1;
  }
  policy->first_feature = first;
  policy->features = end + policy->shape.derived - first;
}

static void read_parameters(kbp_lua_policy *self, int index) {
  lua_State *L = self->site->L;
  kbp_policy *policy = &self->policy;
  size_t weights = kbp_policy_count_weights(policy);
  bool gaussian = policy->kind == KBP_GAUSSIAN;
  policy->parameters = weights + (gaussian ? policy->shape.outputs : 0);
  if (!lua_isnil(L, kbp_push_field(L, index, "ties"))) {
    kbp_matrix ties = kbp_check_matrix(L, -1, "ties");
    if (gaussian || ties.cols != weights || weights > KBP_MAX_TIED_WEIGHTS)
      kbp_raise(L, "the ties do not fit the policy");
    policy->ties = ties.data;
    policy->parameters = ties.rows - 1;
  }
  const double *theta = kbp_field_array(L, index, "theta", policy->parameters);
  kbp_matrix copy = kbp_push_matrix(L, 1, policy->parameters);
  policy->theta = memcpy(copy.data, theta, copy.cols * sizeof *theta);
  self->theta = lua_gettop(L);
  kbp_check_finite(L, copy, "theta");
  KBP_BEST(kbp_policy_refresh)(policy);
}

void kbp_lua_policy_read(kbp_lua_policy *self, kbp_site *site, int index) {
  lua_State *L = site->L;
  *self = (kbp_lua_policy){.site = site,
                           .sees_cost = kbp_field_flag(L, index, "sees_cost")};
  kbp_policy *policy = &self->policy;
  policy->shape.inputs = kbp_field_count(L, index, "inputs", 0, KBP_MAX_INPUTS);
  read_actions(self, index);
  self->function = kbp_push_field(L, index, "rule");
  if (lua_isnil(L, self->function)) {
    read_features(self, index);
    read_parameters(self, index);
  } else {
    policy->kind = KBP_RULE;
    policy->derive = follow_rule;
    policy->serial = self->sees_cost = true;
  }
}

enum { WHERE = 1, POLICY, STATE, COST, STEP, RNG };

/* Fills the tape's first row from the arguments, and has the policy act on it
 * if there is noise, or else describe its outputs. */
static kbp_status decide(const kbp_lua_policy *self, kbp_tape *tape,
                         kbp_noise *noise, size_t step) {
  kbp_turn turn = {tape, 0, 1, noise};
  kbp_status status = kbp_tape_restart(tape, 0, 1);
  if (status != KBP_OK)
    return status;
  tape->step[0] = (double)(step - 1);
  if (!kbp_site_array(self->site, STATE, "the state", tape->shape.inputs,
                      tape->state, tape->stride) ||
      !kbp_site_number(self->site, COST, "the cost so far", tape->paid))
    return KBP_STOPPED;
  status = noise ? KBP_BEST(kbp_policy_act)(&self->policy, &turn)
                 : KBP_BEST(kbp_policy_describe)(&self->policy, &turn);
  if (status != KBP_OK)
    return status;
  return kbp_site_status(noise ? kbp_lua_policy_push_action(self, tape, 0)
                               : kbp_site_push_array(self->site, tape->shock,
                                                     tape->shape.outputs,
                                                     tape->stride));
}

/* cvar_decide(where, policy, state, cost, step [, rng]): an action; or without
 * an rng, the probabilities or means. */
static int cvar_decide(lua_State *L) {
  lua_settop(L, RNG);
  kbp_site site = kbp_site_start(L, luaL_checkstring(L, WHERE));
  size_t step = kbp_check_count(L, STEP, "the step", 1, KBP_MAX_STEPS);
  bool acts = !lua_isnil(L, RNG);
  kbp_noise noise = acts ? kbp_check_noise(L, RNG) : (kbp_noise){0};
  kbp_lua_policy self;
  kbp_lua_policy_read(&self, &site, POLICY);
  luaL_argcheck(L, self.policy.kind != KBP_RULE, POLICY, "is a rule");
  kbp_tape tape = {.shape = self.policy.shape};
  kbp_status status = decide(&self, &tape, acts ? &noise : NULL, step);
  kbp_tape_free(&tape);
  site.episode = 0;
  kbp_site_check(&site, status);
  return 1;
}

void kbp_open_cvar_policy(lua_State *L) {
  lua_pushcfunction(L, cvar_decide);
  lua_setfield(L, -2, "cvar_decide");
}
