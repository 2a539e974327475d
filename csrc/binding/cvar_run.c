/* Training, probing and evaluating: each is one call, with a table for its job.
 * The core frees what it allocates before anything is raised. */
#include "binding/cvar.h"
#include "binding/module.h"
#include "cvar/risk.h"
#include "cvar/sample.h"
#include "cvar/train.h"

enum { JOB = 1, MAX_BATCH = 1 << 16, MAX_RECORDS = 10000 };

#define MAX_EPISODES ((size_t)1e12)
#define MAX_SAMPLE ((size_t)1e8)

typedef struct {
  kbp_site site;
  kbp_lua_policy policy;
  kbp_lua_env env;
  kbp_lua_poll poll;
  kbp_game game;

  kbp_estimator estimator;
  kbp_lua_critic critic;
  kbp_schedule schedule;
} job;

static void read_game(job *self, lua_State *L) {
  lua_settop(L, JOB);
  const char *where = luaL_checkstring(L, kbp_push_field(L, JOB, "where"));
  uint64_t seed =
      (uint64_t)luaL_checkinteger(L, kbp_push_field(L, JOB, "seed"));
  size_t threads = kbp_field_count(L, JOB, "threads", 1, KBP_MAX_THREADS);
  self->site = kbp_site_start(L, where);
  kbp_lua_policy_read(&self->policy, &self->site,
                      kbp_push_field(L, JOB, "policy"));
  kbp_lua_env_read(&self->env, &self->policy, kbp_push_field(L, JOB, "env"),
                   seed);
  self->game =
      (kbp_game){&self->env.env, &self->policy.policy, seed, (int)threads};
  kbp_lua_poll_start(&self->poll, L, kbp_push_field(L, JOB, "progress"));
}

static void read_learning(job *self, lua_State *L) {
  read_game(self, L);
  luaL_argcheck(L, self->game.policy->kind != KBP_RULE, JOB, "has a rule");
  int estimator = kbp_push_field(L, JOB, "estimator");
  kbp_read_estimator(L, estimator, &self->estimator);
  self->critic =
      kbp_lua_critic_read(&self->site, kbp_push_field(L, estimator, "critic"),
                          self->policy.form == KBP_DISCRETE);
  kbp_lua_critic_attach(&self->critic, &self->estimator);
  kbp_schedule *schedule = &self->schedule;
  schedule->poll = &self->poll.poll;
  schedule->batch = kbp_field_count(L, JOB, "batch", 1, MAX_BATCH);
  schedule->pilot = kbp_field_count(L, JOB, "pilot", 1, MAX_BATCH);
  schedule->episodes =
      kbp_field_count(L, JOB, "episodes", schedule->pilot + 1, MAX_EPISODES);
}

/* Raises the job's failure, or pushes the start of its result. */
static void finish_learning(job *self, kbp_status status) {
  lua_State *L = self->site.L;
  kbp_estimator_free(&self->estimator);
  kbp_site_check(&self->site, status);
  lua_newtable(L);
  kbp_set_number(L, "eta", self->estimator.eta);
  kbp_set_array(L, "surprises", self->env.surprises, 2);
  lua_pushboolean(L, self->estimator.flat);
  lua_setfield(L, -2, "flat");
}

static int cvar_train(lua_State *L) {
  job self;
  read_learning(&self, L);
  const kbp_policy *policy = self.game.policy;
  kbp_training training = {.rate = kbp_field_number(L, JOB, "rate", 0)};
  training.soft_start = kbp_field_flag(L, JOB, "soft_start");
  training.lower = kbp_field_array(L, JOB, "lower", policy->parameters);
  training.upper = kbp_field_array(L, JOB, "upper", policy->parameters);
  training.history =
      kbp_push_matrix(L, kbp_field_count(L, JOB, "records", 1, MAX_RECORDS),
                      KBP_HISTORY_THETA + policy->parameters);
  int history = lua_gettop(L);
  finish_learning(
      &self, kbp_train(&self.game, &self.estimator, self.schedule, training));
  kbp_set_array(L, "theta", policy->theta, policy->parameters);
  lua_pushvalue(L, history);
  lua_setfield(L, -2, "history");
  return 1;
}

static int cvar_probe(lua_State *L) {
  job self;
  read_learning(&self, L);
  size_t parameters = self.game.policy->parameters;
  size_t warmup = kbp_field_count(L, JOB, "warmup", self.schedule.pilot,
                                  self.schedule.episodes);
  double *mean = kbp_push_matrix(L, 2, parameters).data;
  double *variance = mean + parameters;
  finish_learning(&self, kbp_probe(&self.game, &self.estimator, self.schedule,
                                   warmup, mean, variance));
  kbp_set_array(L, "mean", mean, parameters);
  kbp_set_array(L, "variances", variance, parameters);
  return 1;
}

static int cvar_evaluate(lua_State *L) {
  job self;
  read_game(&self, L);
  size_t count = kbp_field_count(L, JOB, "episodes", 1, MAX_SAMPLE);
  size_t blocks = kbp_field_count(L, JOB, "blocks", 1, count);
  double q = kbp_field_number(L, JOB, "q", NAN);
  luaL_argcheck(L, q > 0 && q <= 1, JOB, "has a bad q");
  self.env.pairs.sweep = count;
  double *scratch = kbp_push_matrix(L, count, 1).data;
  double *costs = kbp_push_matrix(L, count, 1).data;
  kbp_site_check(&self.site,
                 kbp_sample_costs(&self.game, costs, count, &self.poll.poll));
  kbp_risk risk = kbp_risk_measure(costs, count, q, blocks, scratch);
  lua_newtable(L);
  lua_insert(L, -2);
  lua_setfield(L, -2, "costs");
  kbp_set_number(L, "mean", risk.mean);
  kbp_set_number(L, "var", risk.var);
  kbp_set_number(L, "cvar", risk.cvar);
  kbp_set_number(L, "mean_error", risk.mean_error);
  kbp_set_number(L, "cvar_error", risk.cvar_error);
  return 1;
}

void kbp_open_cvar_run(lua_State *L) {
  static const luaL_Reg functions[] = {
      {"cvar_train", cvar_train},
      {"cvar_probe", cvar_probe},
      {"cvar_evaluate", cvar_evaluate},
      {NULL, NULL},
  };
  luaL_setfuncs(L, functions, 0);
}
