#include "binding/cvar_episodes.h"

#include <string.h>

#include "binding/cvar.h"

static void require(kbp_site *site, bool ok) {
  kbp_site_check(site, kbp_site_status(ok));
}

/* Pushes a field of the step at `step`, and says whether it has one. */
static bool push_field(lua_State *L, int step, const char *name) {
  lua_pushstring(L, name);
  return lua_rawget(L, step) != LUA_TNIL;
}

static size_t field_length(lua_State *L, int step, const char *name) {
  push_field(L, step, name);
  size_t length = lua_istable(L, -1) ? lua_rawlen(L, -1) : 0;
  lua_pop(L, 1);
  return length;
}

/* Pushes an episode, from 0, and returns its length. */
static size_t push_episode(kbp_site *site, int episodes, size_t episode) {
  lua_State *L = site->L;
  site->episode = episode + 1;
  site->step = 0;
  bool is_table =
      lua_rawgeti(L, episodes, (lua_Integer)site->episode) == LUA_TTABLE;
  if (!is_table || lua_rawlen(L, -1) == 0)
    require(site, kbp_site_fail(site, "it must be an array of steps"));
  return lua_rawlen(L, -1);
}

/* Pushes a step, from 0, of the episode on top, and returns its index. */
static int push_step(kbp_site *site, size_t step) {
  site->step = step + 1;
  if (lua_rawgeti(site->L, -1, (lua_Integer)site->step) != LUA_TTABLE)
    require(site, kbp_site_fail(site, "a step must be a table, got %s",
                                luaL_typename(site->L, -1)));
  return lua_gettop(site->L);
}

static int push_first_step(kbp_site *site, int episodes) {
  if (!lua_istable(site->L, episodes) || lua_rawlen(site->L, episodes) == 0)
    kbp_raise(site->L, "%s: the episodes must be an array of at least one",
              site->where);
  push_episode(site, episodes, 0);
  return push_step(site, 0);
}

kbp_tape_shape kbp_episodes_shape(kbp_site *site, int index) {
  int step = push_first_step(site, index);
  kbp_tape_shape shape = {.inputs = field_length(site->L, step, "state"),
                          .outputs = field_length(site->L, step, "scores")};
  if (shape.inputs > KBP_MAX_INPUTS || shape.outputs > KBP_MAX_OUTPUTS)
    require(site, kbp_site_fail(site,
                                "the limits are %d numbers in a state and %d "
                                "actions with scores",
                                KBP_MAX_INPUTS, KBP_MAX_OUTPUTS));
  lua_pop(site->L, 2);
  return shape;
}

static bool read_costs(kbp_site *site, int step, const kbp_tape *tape) {
  push_field(site->L, step, "cost");
  push_field(site->L, step, "expected_cost");
  return kbp_site_costs(site, -2, -1, tape, tape->rows);
}

/* Turns the step's probabilities into shocks. */
static bool read_shocks(kbp_site *site, int step, const kbp_tape *tape) {
  double *shock = tape->shock + tape->rows, sum = 0;
  push_field(site->L, step, "probabilities");
  if (!kbp_site_array(site, -1, "probabilities", tape->shape.outputs, shock,
                      tape->stride))
    return false;
  for (size_t a = 0; a < tape->shape.outputs; a++, shock += tape->stride) {
    sum += *shock < 0 ? INFINITY : *shock;
    *shock = (tape->action[tape->rows] == (double)a) - *shock;
  }
  return fabs(sum - 1) < 1e-6 ||
         kbp_site_fail(site, "probabilities must be at least 0, and sum to 1");
}

/* A step without an action gets -1, and one without scores no shocks. */
static bool read_action(kbp_site *site, int step, const kbp_tape *tape) {
  lua_State *L = site->L;
  bool scored = field_length(L, step, "scores") > 0;
  size_t actions = field_length(L, step, scored ? "scores" : "probabilities");
  double *action = tape->action + tape->rows;
  *action = -1;
  if ((push_field(L, step, "action") && actions > 0) || scored ||
      lua_isinteger(L, -1))
    if (!kbp_site_action(site, -1, actions ? actions : INT32_MAX, action))
      return false;
  if (scored && tape->shape.outputs > 0)
    return read_shocks(site, step, tape);
  for (size_t a = 0; a < tape->shape.outputs; a++)
    tape->shock[a * tape->stride + tape->rows] = 0;
  return true;
}

static bool read_state(kbp_site *site, int step, const kbp_tape *tape) {
  if (!push_field(site->L, step, "state") && tape->shape.inputs == 0)
    return true;
  return kbp_site_array(site, -1, "the state", tape->shape.inputs,
                        tape->state + tape->rows, tape->stride);
}

static void read_episode(kbp_site *site, int index, kbp_tape *tape,
                         size_t episode) {
  size_t steps = push_episode(site, index, episode);
  kbp_site_check(site, kbp_tape_reserve(tape, tape->rows + steps));
  double paid = 0;
  for (size_t t = 0; t < steps; t++, tape->rows++) {
    int step = push_step(site, t);
    require(site, read_state(site, step, tape) &&
                      read_action(site, step, tape) &&
                      read_costs(site, step, tape));
    tape->episode[tape->rows] = (double)episode;
    tape->step[tape->rows] = (double)t;
    tape->paid[tape->rows] = paid;
    paid += tape->cost[tape->rows];
    lua_settop(site->L, step - 1);
  }
  tape->total[episode] = paid;
  lua_pop(site->L, 1);
}

void kbp_episodes_read(kbp_site *site, int index, kbp_tape *tape) {
  size_t count = lua_rawlen(site->L, index);
  kbp_site_check(site, count > KBP_TAPE_MAX_CELLS
                           ? KBP_TOO_LARGE
                           : kbp_tape_restart(tape, 0, count));
  for (size_t episode = 0; episode < count; episode++)
    read_episode(site, index, tape, episode);
}

typedef struct {
  size_t parameters;
  double *sum, *score;
} gradient;

/* Adds a multiple of the score on top of the stack, and pops it. */
static void add_score(kbp_site *site, const gradient *g, double factor) {
  require(site,
          kbp_site_array(site, -1, "the score", g->parameters, g->score, 1));
  for (size_t i = 0; i < g->parameters; i++)
    g->sum[i] += factor * g->score[i];
  lua_pop(site->L, 1);
}

/* Pushes the score of the action taken. */
static void push_score(lua_State *L, int step, double action) {
  if (!push_field(L, step, "score") && push_field(L, step, "scores") &&
      lua_istable(L, -1))
    lua_rawgeti(L, -1, (lua_Integer)action + 1);
}

static void add_step(kbp_site *site, int step, const kbp_tape *tape, size_t row,
                     const gradient *g) {
  lua_State *L = site->L;
  push_score(L, step, tape->action[row]);
  add_score(site, g, tape->weight[row]);
  if (!tape->has_effects || field_length(L, step, "scores") == 0)
    return;
  push_field(L, step, "scores");
  for (size_t a = 0; a < tape->shape.outputs; a++) {
    size_t cell = a * tape->stride + row;
    double chance = (tape->action[row] == (double)a) - tape->shock[cell];
    lua_rawgeti(L, -1, (lua_Integer)a + 1);
    add_score(site, g, chance * tape->effect[cell]);
  }
}

void kbp_episodes_push_gradient(kbp_site *site, int index,
                                const kbp_tape *tape) {
  lua_State *L = site->L;
  push_score(L, push_first_step(site, index), tape->action[0]);
  size_t parameters = lua_istable(L, -1) ? lua_rawlen(L, -1) : 0;
  double *room = kbp_push_matrix(L, 2, parameters).data;
  gradient g = {parameters, memset(room, 0, parameters * sizeof *room),
                room + parameters};
  int top = lua_gettop(L);
  for (size_t row = 0; row < tape->rows; row++) {
    push_episode(site, index, (size_t)tape->episode[row]);
    add_step(site, push_step(site, (size_t)tape->step[row]), tape, row, &g);
    lua_settop(L, top);
  }
  for (size_t i = 0; i < parameters; i++)
    g.sum[i] /= (double)tape->episodes;
  kbp_push_array(L, g.sum, parameters);
}
