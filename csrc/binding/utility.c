/* kbp.utility: a built-in measure, or a Lua function that is called back. */
#include "binding/utility.h"

#include "binding/module.h"

#define UTILITY "kbp.utility"

typedef enum { BUILT_IN, PLAIN, BATCH } form;

typedef struct {
  form form;
  bool positions;
  kbp_measure measure;
  size_t benchmark_length;
} utility;

/* The slots of a utility: its fields, and its benchmark or function. */
enum { FIELDS = 1, PAYLOAD = 2 };

/* Plain functions */

void kbp_push_returns(lua_State *L, const double *lane, size_t steps) {
  lua_createtable(L, (int)steps, 0);
  for (size_t t = 0; t < steps; t++) {
    lua_pushnumber(L, lane[t * KBP_TILE]);
    lua_rawseti(L, -2, (lua_Integer)t + 1);
  }
}

void kbp_push_positions(lua_State *L, const kbp_block *block,
                        const kbp_run *run, size_t path) {
  size_t steps = block->ledger.steps, assets = block->rows / steps - 1;
  const double *lane = kbp_block_tile(block, run, path) + path % KBP_TILE;
  lua_createtable(L, (int)steps, 0);
  for (size_t t = 0; t < steps; t++) {
    lua_createtable(L, (int)assets, 0);
    for (size_t i = 1; i <= assets; i++) {
      size_t row = i * steps + t;
      lua_Number held = run->shared[row] + lane[row * KBP_TILE];
      lua_Integer lots;
      if (held == floor(held) && lua_numbertointeger(held, &lots))
        lua_pushinteger(L, lots);
      else
        lua_pushnumber(L, held);
      lua_rawseti(L, -2, (lua_Integer)i);
    }
    lua_rawseti(L, -2, (lua_Integer)t + 1);
  }
}

static double call_on_path(lua_State *L, const kbp_block *block,
                           const kbp_run *run, size_t path) {
  bool positions = lua_toboolean(L, lua_upvalueindex(2));
  lua_pushvalue(L, lua_upvalueindex(1));
  kbp_push_returns(L, block->scratch + path % KBP_TILE, block->ledger.steps);
  if (positions)
    kbp_push_positions(L, block, run, path);
  lua_call(L, 1 + positions, 1);
  if (lua_type(L, -1) != LUA_TNUMBER)
    kbp_raise(L, "the utility must return a number, but returned %s",
              kbp_push_shown(L, -1));
  double score = lua_tonumber(L, -1);
  lua_pop(L, 1);
  return score;
}

/* The callee of a plain function, which is its first upvalue. */
static int score_each_path(lua_State *L) {
  const kbp_score_request *request = lua_touserdata(L, 1);
  const kbp_block *block = request->block;
  double *score = request->scores;
  for (size_t i = 0; i < block->run_count; i++) {
    const kbp_run *run = &block->runs[i];
    unsigned ruined = 0;
    for (size_t path = 0; path < kbp_slots(run->paths); path++, ruined >>= 1) {
      if (path % KBP_TILE == 0)
        ruined =
            KBP_WIDEST(kbp_block_returns)(block, run, path, block->scratch);
      bool skip = path >= run->paths || ruined & 1;
      *score++ = skip ? -INFINITY : call_on_path(L, block, run, path);
    }
  }
  return 0;
}

/* Scorers */

static kbp_status call_callee(const void *context, const kbp_block *block,
                              double *scores) {
  const kbp_lua_scorer *self = context;
  kbp_score_request request = {.block = block};
  request.scores = scores;
  lua_pushvalue(self->L, self->callee);
  lua_pushlightuserdata(self->L, &request);
  bool ok = kbp_callback_call(self->L, 1, 0);
  if (lua_tocfunction(self->L, self->callee) != score_each_path)
    kbp_batch_leave(self->L, self->callee);
  return ok ? KBP_OK : KBP_STOPPED;
}

static void check_steps(lua_State *L, const utility *u, size_t steps) {
  kbp_measure_kind kind = u->measure.kind;
  size_t least = u->form == BUILT_IN ? kbp_measure_least_steps(kind) : 1;
  if (steps < least)
    kbp_raise(L, "%s needs at least %d return%s, got %I",
              u->form == BUILT_IN ? kbp_measure_names[kind] : "a utility",
              (int)least, least > 1 ? "s" : "", (lua_Integer)steps);
  if (kind == KBP_INFORMATION && u->benchmark_length != steps)
    kbp_raise(L, "information: the benchmark has %I returns but needs %I",
              (lua_Integer)u->benchmark_length, (lua_Integer)steps);
}

const kbp_scorer *kbp_push_scorer(kbp_lua_scorer *self, lua_State *L, int index,
                                  size_t steps) {
  const utility *u = luaL_checkudata(L, index, UTILITY);
  check_steps(L, u, steps);
  luaL_checkstack(L, LUA_MINSTACK, NULL);
  lua_getiuservalue(L, index, PAYLOAD);
  if (u->form == BUILT_IN) {
    *self = (kbp_lua_scorer){.scorer = kbp_measure_scorer(&u->measure),
                             .measure = &u->measure};
    return &self->scorer;
  }
  if (u->form == BATCH) {
    kbp_batch_wrap(L, steps, u->positions);
  } else {
    lua_pushboolean(L, u->positions);
    lua_pushcclosure(L, score_each_path, 2);
  }
  *self = (kbp_lua_scorer){.scorer = {call_callee, self, u->positions, false},
                           .L = L,
                           .callee = lua_gettop(L)};
  return &self->scorer;
}

/* Single arrays */

static kbp_matrix check_returns(lua_State *L, int index, const char *name) {
  kbp_matrix returns = kbp_check_vector(L, index, name);
  kbp_check_finite(L, returns, name);
  for (size_t i = 0; i < returns.cols; i++)
    if (fabs(returns.data[i]) > KBP_MAX_RETURN)
      kbp_raise(L, "%s[%I] is past the limit of 1e100", name,
                (lua_Integer)i + 1);
  return returns;
}

static double measure_array(lua_State *L, const utility *u, kbp_matrix returns,
                            bool compound) {
  double value = 0;
  check_steps(L, u, returns.cols);
  kbp_check_status(L, kbp_measure_array(&u->measure, returns.data, returns.cols,
                                        compound, &value));
  return value;
}

/* utility:measure(returns, compound): a built-in's own value. */
static int utility_measure(lua_State *L) {
  const utility *u = luaL_checkudata(L, 1, UTILITY);
  luaL_argcheck(L, u->form == BUILT_IN, 1, "not a built-in utility");
  kbp_matrix returns = check_returns(L, 2, "returns");
  lua_pushnumber(L, measure_array(L, u, returns, lua_toboolean(L, 3)));
  return 1;
}

/* Hands a Lua function a block of one path. */
static double call_on_array(lua_State *L, kbp_matrix returns,
                            kbp_matrix positions) {
  size_t steps = returns.cols, rows = steps * (1 + positions.cols);
  double *shared = kbp_push_matrix(L, rows, 1 + KBP_TILE).data;
  memset(shared, 0, rows * (1 + KBP_TILE) * sizeof *shared);
  memcpy(shared, returns.data, steps * sizeof *shared);
  for (size_t t = 0; t < positions.rows; t++)
    for (size_t i = 0; i < positions.cols; i++)
      shared[(1 + i) * steps + t] = kbp_matrix_row(positions, t)[i];
  kbp_run run = {shared, shared + rows, 1};
  kbp_block block = {{steps, KBP_COMPOUND, 1, 0},
                     rows,
                     &run,
                     1,
                     kbp_push_matrix(L, 1, kbp_block_scratch(steps)).data,
                     NULL};
  kbp_lua_scorer lua;
  const kbp_scorer *scorer = kbp_push_scorer(&lua, L, 1, steps);
  double scores[KBP_TILE] = {0};
  kbp_check_status(L, scorer->score(scorer->context, &block, scores));
  return scores[0];
}

/* utility:score(returns [, positions]): higher is better. */
static int utility_score(lua_State *L) {
  const utility *u = luaL_checkudata(L, 1, UTILITY);
  lua_settop(L, 3);
  kbp_matrix returns = check_returns(L, 2, "returns"), positions = {0};
  if (u->form == BUILT_IN) {
    double value = measure_array(L, u, returns, true);
    lua_pushnumber(L, kbp_measure_is_risk(u->measure.kind) ? 0 - value : value);
    return 1;
  }
  if (u->positions)
    positions = kbp_check_matrix(L, 3, "positions");
  if (u->positions && (positions.rows != returns.cols || positions.cols == 0))
    kbp_raise(L, "positions must have a row for each of the %I returns",
              (lua_Integer)returns.cols);
  lua_pushnumber(L, call_on_array(L, returns, positions));
  return 1;
}

/* The type */

static int utility_index(lua_State *L) {
  luaL_checkudata(L, 1, UTILITY);
  lua_settop(L, 2);
  lua_getiuservalue(L, 1, FIELDS);
  lua_pushvalue(L, 2);
  if (lua_rawget(L, lua_upvalueindex(1)) != LUA_TNIL)
    return 1;
  lua_pushvalue(L, 2);
  lua_rawget(L, 3);
  return 1;
}

/* Pushes a utility with the table at 1 as its fields and the payload at 2. */
static int push_utility(lua_State *L, utility contents) {
  luaL_checktype(L, 1, LUA_TTABLE);
  utility *u = kbp_push_object(L, UTILITY, sizeof *u, 2);
  *u = contents;
  for (int slot = FIELDS; slot <= PAYLOAD; slot++) {
    lua_pushvalue(L, slot);
    lua_setiuservalue(L, -2, slot);
  }
  return 1;
}

/* built_in_utility(fields, benchmark, name, hurdle, periods, floor, q) */
static int new_built_in(lua_State *L) {
  utility u = {.form = BUILT_IN};
  u.measure = (kbp_measure){luaL_checkoption(L, 3, NULL, kbp_measure_names),
                            luaL_checknumber(L, 4),
                            luaL_checknumber(L, 5),
                            luaL_checknumber(L, 6),
                            luaL_checknumber(L, 7),
                            NULL};
  if (u.measure.kind == KBP_INFORMATION) {
    kbp_matrix benchmark = check_returns(L, 2, "benchmark");
    u.measure.benchmark = benchmark.data;
    u.benchmark_length = benchmark.cols;
  }
  return push_utility(L, u);
}

/* function_utility(fields, fn, batch, positions) */
static int new_function(lua_State *L) {
  luaL_checktype(L, 2, LUA_TFUNCTION);
  return push_utility(L, (utility){.form = lua_toboolean(L, 3) ? BATCH : PLAIN,
                                   .positions = lua_toboolean(L, 4)});
}

static int is_utility(lua_State *L) {
  lua_pushboolean(L, luaL_testudata(L, 1, UTILITY) != NULL);
  return 1;
}

void kbp_open_utility(lua_State *L) {
  static const luaL_Reg entries[] = {
      {"measure", utility_measure},
      {"score", utility_score},
      {"__index", utility_index},
      {NULL, NULL},
  };
  static const luaL_Reg functions[] = {
      {"built_in_utility", new_built_in},
      {"function_utility", new_function},
      {"is_utility", is_utility},
      {NULL, NULL},
  };
  kbp_define_type(L, UTILITY, entries);
  luaL_setfuncs(L, functions, 0);
}
