/* kbp.estimator: a gradient estimator for a loop of the user's own. */
#include "binding/cvar.h"
#include "binding/cvar_episodes.h"
#include "binding/module.h"

#define ESTIMATOR "kbp.estimator"

static const char *const KINDS[] = {"mean",  "gcvar", "ncvar", "pcvar_plain",
                                    "pcvar", "dr",    NULL};

/* Its user value is the user's critic, or nil. */
typedef struct {
  kbp_estimator estimator;
  kbp_estimator spare; /* predicts for `reweight` if the other does not */
  kbp_tape tape;
  bool open, busy;
} handle;

void kbp_read_estimator(lua_State *L, int index, kbp_estimator *estimator) {
  *estimator = (kbp_estimator){.shards = 1};
  estimator->kind =
      (kbp_estimator_kind)kbp_field_choice(L, index, "kind", KINDS);
  estimator->q = kbp_field_number(L, index, "q", NAN);
  estimator->eta = kbp_field_number(L, index, "eta", NAN);
  estimator->eta_rate = kbp_field_number(L, index, "eta_rate", 1);
  luaL_argcheck(L, estimator->q > 0 && estimator->q <= 1, index, "has a bad q");
}

static kbp_estimator *predictor(handle *h) {
  return kbp_estimator_predicts(&h->estimator) ? &h->estimator : &h->spare;
}

static handle *check_idle(lua_State *L) {
  handle *h = luaL_checkudata(L, 1, ESTIMATOR);
  luaL_argcheck(L, h->open, 1, "the estimator is closed");
  luaL_argcheck(L, !h->busy, 1, "the estimator is inside its own critic");
  return h;
}

enum { SELF = 1, EPISODES, OPTION, CRITIC };

/* One call of a method, with the episodes on the tape. */
typedef struct {
  handle *h;
  kbp_site site;
  kbp_lua_critic critic;
} call;

/* Sizes are free until the critic has been fitted to some. */
static void begin(call *self, lua_State *L, const char *where) {
  handle *h = self->h = lua_touserdata(L, SELF);
  self->site = kbp_site_start(L, where);
  lua_settop(L, OPTION);
  lua_getiuservalue(L, SELF, 1);
  self->critic = kbp_lua_critic_read(&self->site, CRITIC, true);
  kbp_lua_critic_attach(&self->critic, &h->estimator);
  kbp_lua_critic_attach(&self->critic, &h->spare);
  kbp_tape_shape shape = kbp_episodes_shape(&self->site, EPISODES);
  if (!h->estimator.critic.values && !h->spare.critic.values &&
      memcmp(&shape, &h->tape.shape, sizeof shape) != 0) {
    kbp_tape_free(&h->tape);
    h->tape.shape = shape;
  }
  kbp_episodes_read(&self->site, EPISODES, &h->tape);
}

static int gradient(lua_State *L) {
  call self;
  begin(&self, L, "estimator:gradient");
  kbp_tape *tape = &self.h->tape;
  kbp_site_check(&self.site, KBP_BEST(kbp_estimator_weigh)(&self.h->estimator,
                                                           tape, KBP_NO_SHARD));
  kbp_episodes_push_gradient(&self.site, EPISODES, tape);
  return 1;
}

static int reweight(lua_State *L) {
  call self;
  begin(&self, L, "estimator:reweight");
  kbp_tape *tape = &self.h->tape;
  kbp_site_check(&self.site,
                 KBP_BEST(kbp_estimator_reweight)(predictor(self.h), tape,
                                                  lua_toboolean(L, OPTION)));
  kbp_push_array(L, tape->weight, tape->rows);
  return 1;
}

static int update(lua_State *L) {
  call self;
  begin(&self, L, "estimator:update");
  handle *h = self.h;
  if (predictor(h) == &h->spare) {
    h->spare.eta = h->estimator.eta;
    kbp_site_check(&self.site, kbp_estimator_update(&h->spare, &h->tape));
  }
  kbp_site_check(&self.site, kbp_estimator_update(&h->estimator, &h->tape));
  return 0;
}

/* Runs a method with the estimator busy, which holds off its critic and any
 * finaliser, and frees it again on every exit. */
static int run_busy(lua_State *L, lua_CFunction method) {
  handle *h = check_idle(L);
  lua_pushcfunction(L, method);
  lua_insert(L, 1);
  h->busy = true;
  bool ok = kbp_callback_call(L, lua_gettop(L) - 1, 1);
  h->busy = false;
  return ok ? 1 : lua_error(L);
}

/* estimator:gradient(episodes) */
static int estimator_gradient(lua_State *L) {
  return run_busy(L, gradient);
}

static bool check_pathwise(lua_State *L) {
  if (lua_isnil(L, OPTION))
    return false;
  luaL_checktype(L, OPTION, LUA_TTABLE);
  bool pathwise = kbp_field_flag(L, OPTION, "pathwise");
  lua_pushliteral(L, "pathwise");
  for (lua_pushnil(L); lua_next(L, OPTION); lua_pop(L, 1))
    if (!lua_rawequal(L, -2, -3) || !lua_isboolean(L, -1))
      kbp_raise(L, "estimator:reweight: the one option is \"pathwise\", which "
                   "is true or false");
  return pathwise;
}

/* estimator:reweight(episode [, options]) */
static int estimator_reweight(lua_State *L) {
  lua_settop(L, OPTION);
  bool pathwise = check_pathwise(L);
  lua_settop(L, EPISODES);
  lua_createtable(L, 1, 0);
  lua_insert(L, EPISODES);
  lua_rawseti(L, EPISODES, 1);
  lua_pushboolean(L, pathwise);
  return run_busy(L, reweight);
}

/* estimator:update(episodes) */
static int estimator_update(lua_State *L) {
  run_busy(L, update);
  return 0;
}

static int estimator_close(lua_State *L) {
  handle *h = luaL_checkudata(L, 1, ESTIMATOR);
  luaL_argcheck(L, !h->busy, 1, "the estimator is inside its own critic");
  kbp_estimator_free(&h->estimator);
  kbp_estimator_free(&h->spare);
  kbp_tape_free(&h->tape);
  h->open = false;
  return 0;
}

static int estimator_index(lua_State *L) {
  const handle *h = luaL_checkudata(L, 1, ESTIMATOR);
  lua_settop(L, 2);
  const char *key = lua_type(L, 2) == LUA_TSTRING ? lua_tostring(L, 2) : "";
  if (strcmp(key, "eta") == 0 && !isnan(h->estimator.eta))
    lua_pushnumber(L, h->estimator.eta);
  else if (strcmp(key, "flat") == 0)
    lua_pushboolean(L, h->estimator.flat);
  else if (strcmp(key, "name") == 0)
    lua_pushstring(L, KINDS[h->estimator.kind]);
  else
    lua_rawget(L, lua_upvalueindex(1));
  return 1;
}

/* cvar_estimator(description) */
static int new_estimator(lua_State *L) {
  handle *h = kbp_push_object(L, ESTIMATOR, sizeof *h, 1);
  kbp_read_estimator(L, 1, &h->estimator);
  h->spare = h->estimator;
  h->spare.kind = KBP_PCVAR;
  if (h->estimator.kind == KBP_MEAN)
    h->spare.q = 1;
  kbp_push_field(L, 1, "critic");
  lua_setiuservalue(L, -2, 1);
  h->open = true;
  return 1;
}

void kbp_open_cvar_estimator(lua_State *L) {
  static const luaL_Reg entries[] = {
      {"gradient", estimator_gradient}, {"reweight", estimator_reweight},
      {"update", estimator_update},     {"close", estimator_close},
      {"__close", estimator_close},     {"__gc", estimator_close},
      {"__index", estimator_index},     {NULL, NULL},
  };
  kbp_define_type(L, ESTIMATOR, entries);
  lua_pushcfunction(L, new_estimator);
  lua_setfield(L, -2, "cvar_estimator");
}
