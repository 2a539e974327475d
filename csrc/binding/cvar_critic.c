/* A critic made of the user's own functions. */
#include "binding/cvar.h"

typedef struct {
  const kbp_lua_critic *critic;
  const kbp_tape *tape;
  size_t row;
  double eta;
} question;

/* Calls function(state, cost so far less eta, step [, action]), where an
 * action of 0 is none. A function that is missing answers 0. */
static bool ask(const question *asked, int function, const char *name,
                size_t action, double *answer) {
  kbp_site *site = asked->critic->site;
  *answer = 0;
  if (!function)
    return true;
  if (!kbp_site_push_step(site, function, asked->tape, asked->row, asked->eta))
    return false;
  if (action)
    lua_pushinteger(site->L, (lua_Integer)action);
  if (!kbp_site_call(site, name, action ? 4 : 3, 1) ||
      !kbp_site_number(site, -1, name, answer))
    return false;
  lua_pop(site->L, 1);
  return true;
}

static bool ask_controls(const question *asked) {
  const kbp_lua_critic *critic = asked->critic;
  const kbp_tape *tape = asked->tape;
  size_t row = asked->row;
  size_t taken = critic->discrete ? (size_t)(tape->action[row] + 1) : 0;
  for (size_t a = 0; a < tape->shape.outputs; a++)
    if (!ask(asked, critic->effect, "critic.effect", a + 1,
             tape->effect + a * tape->stride + row))
      return false;
  return ask(asked, critic->value, "critic.value", 0, tape->value + row) &&
         ask(asked, critic->hedge, "critic.hedge", taken, tape->hedge + row);
}

static kbp_status consult(const kbp_estimator *estimator, const kbp_tape *tape,
                          double eta) {
  question asked = {estimator->context, tape, 0, eta};
  for (; asked.row < tape->rows; asked.row++) {
    kbp_site_visit(asked.critic->site, tape, asked.row);
    bool ok = kbp_estimator_predicts(estimator)
                  ? ask(&asked, asked.critic->tail, "critic.tail", 0,
                        tape->value + asked.row)
                  : ask_controls(&asked);
    if (!ok)
      return KBP_STOPPED;
  }
  return KBP_OK;
}

static int push_function(lua_State *L, int index, const char *name) {
  int field = lua_isnil(L, index) ? index : kbp_push_field(L, index, name);
  return lua_isnil(L, field) ? 0 : field;
}

kbp_lua_critic kbp_lua_critic_read(kbp_site *site, int index, bool discrete) {
  kbp_lua_critic critic = {.site = site, .discrete = discrete};
  critic.tail = push_function(site->L, index, "tail");
  critic.value = push_function(site->L, index, "value");
  critic.effect = push_function(site->L, index, "effect");
  critic.hedge = push_function(site->L, index, "hedge");
  return critic;
}

void kbp_lua_critic_attach(kbp_lua_critic *critic, kbp_estimator *estimator) {
  bool serves = kbp_estimator_predicts(estimator)
                    ? critic->tail
                    : critic->value || critic->effect || critic->hedge;
  estimator->consult = serves ? consult : NULL;
  estimator->context = critic;
}
