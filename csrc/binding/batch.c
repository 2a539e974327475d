/* kbp.batch: what a batch utility computes with. It holds, for every path of a
 * block, either a number for each step (a series) or a single one (a column).
 * Batches come from pools that each block reuses, so they make no garbage. */
#include "binding/module.h"
#include "binding/utility.h"
#include "measure/elementwise.h"

#define BATCH "kbp.batch"

enum { MOST_POOL_BYTES = 1 << 30 };

/* The slots of a workspace; the first two are pools. */
enum { COLUMNS = 1, SERIES, RETURNS, POSITIONS, SLOTS = POSITIONS };

typedef struct batch batch;

typedef struct {
  const kbp_block *block; /* NULL outside the utility */
  size_t tiles, steps, bytes;
  bool positions;
  lua_Integer used[1 + SERIES];
  const batch *returns; /* as a series, once this block has needed that */
  double zeros[];       /* one per step */
} workspace;

/* Its slot pins the workspace. Values lie in tiles, as in a kbp_run. */
struct batch {
  workspace *home;
  size_t steps;
  bool is_column;
  bool is_block; /* the returns, which are read in place, and have no values */
  double values[];
};

static batch *check_batch(lua_State *L, int index) {
  batch *b = luaL_checkudata(L, index, BATCH);
  if (!b->home->block)
    kbp_raise(L, "a batch can be used only inside the call that it came from");
  return b;
}

static batch *push_new(lua_State *L, int home, size_t steps) {
  workspace *w = lua_touserdata(L, home);
  size_t bytes = steps * KBP_BLOCK_SLOTS * sizeof(double);
  if (w->bytes + bytes > MOST_POOL_BYTES)
    kbp_raise(L, "one call of a batch utility made more than 1 GiB of batches");
  batch *b = lua_newuserdatauv(L, sizeof *b + bytes, 1);
  *b = (batch){.home = w};
  luaL_setmetatable(L, BATCH);
  lua_pushvalue(L, home);
  lua_setiuservalue(L, -2, 1);
  w->bytes += bytes;
  return b;
}

/* Pushes the next batch of a pool. The batch at `index` tells whose. */
static batch *push_pooled(lua_State *L, int index, bool is_column,
                          size_t steps) {
  int pool = is_column ? COLUMNS : SERIES;
  lua_getiuservalue(L, index, 1);
  int home = lua_gettop(L);
  workspace *w = lua_touserdata(L, home);
  lua_getiuservalue(L, home, pool);
  if (lua_rawgeti(L, -1, w->used[pool] + 1) == LUA_TNIL) {
    lua_pop(L, 1);
    push_new(L, home, is_column ? 1 : w->steps);
    lua_pushvalue(L, -1);
    lua_rawseti(L, -3, w->used[pool] + 1);
  }
  w->used[pool]++;
  lua_replace(L, home);
  lua_pop(L, 1);
  batch *b = lua_touserdata(L, home);
  b->is_column = is_column;
  b->steps = steps;
  return b;
}

/* The batch at `index`, or for the block its returns as a series. */
static const batch *with_values(lua_State *L, int index) {
  const batch *b = check_batch(L, index);
  workspace *w = b->home;
  if (b->is_block && !w->returns) {
    batch *series = push_pooled(L, index, false, w->steps);
    lua_pop(L, 1);
    double *out = series->values;
    for (size_t i = 0; i < w->block->run_count; i++)
      for (size_t path = 0; path < w->block->runs[i].paths; path += KBP_TILE) {
        KBP_WIDEST(kbp_block_returns)(w->block, &w->block->runs[i], path, out);
        out += w->steps * KBP_TILE;
      }
    w->returns = series;
  }
  return b->is_block ? w->returns : b;
}

static kbp_operand operand_of(const batch *b, size_t first_step) {
  return (kbp_operand){b->values + first_step * KBP_TILE, b->steps * KBP_TILE,
                       b->is_column ? 0 : KBP_TILE};
}

/* Arithmetic */

/* The argument whose shape the result takes: a series if there is one. */
static int widest_argument(lua_State *L, int count) {
  const batch *widest = NULL;
  int index = 1;
  for (int i = 1; i <= count; i++) {
    if (lua_type(L, i) == LUA_TNUMBER)
      continue;
    if (!luaL_testudata(L, i, BATCH))
      kbp_raise(L, "a batch combines with a number or a batch, not with %s",
                kbp_push_shown(L, i));
    const batch *b = check_batch(L, i);
    if (widest && b->home != widest->home)
      kbp_raise(L, "the batches come from different searches");
    if (widest && !b->is_column && !widest->is_column &&
        b->steps != widest->steps)
      kbp_raise(L, "cannot combine series of %I and %I steps",
                (lua_Integer)widest->steps, (lua_Integer)b->steps);
    if (!widest || widest->is_column) {
      widest = b;
      index = i;
    }
  }
  return index;
}

static int operate(lua_State *L, kbp_operation operation, int count) {
  lua_settop(L, count);
  int index = widest_argument(L, count);
  const batch *widest = check_batch(L, index);
  kbp_operand operands[3] = {{0}};
  double numbers[3][KBP_TILE];
  for (int i = 0; i < count; i++) {
    for (int lane = 0; lane < KBP_TILE; lane++)
      numbers[i][lane] = lua_tonumber(L, i + 1);
    operands[i] = lua_type(L, i + 1) == LUA_TNUMBER
                      ? (kbp_operand){numbers[i], 0, 0}
                      : operand_of(with_values(L, i + 1), 0);
  }
  batch *out = push_pooled(L, index, widest->is_column, widest->steps);
  KBP_WIDEST(kbp_elementwise)
  (operation, operands, out->home->tiles, out->steps, out->values);
  return 1;
}

/* Reductions */

static const batch *check_series(lua_State *L, const char *method,
                                 size_t least) {
  const batch *b = check_batch(L, 1);
  if (b->is_column)
    kbp_raise(L, "%s needs a series, but this is already one number per path",
              method);
  if (b->steps < least)
    kbp_raise(L, "%s needs at least %I steps", method, (lua_Integer)least);
  return b;
}

/* A series that was computed has no rounding residue that is known. */
static int reduce(lua_State *L, kbp_measure measure, double sign) {
  const batch *b = check_series(L, kbp_measure_names[measure.kind],
                                kbp_measure_least_steps(measure.kind));
  kbp_block block = *b->home->block;
  block.bar = NULL; /* which is for the whole utility */
  kbp_run run = {b->home->zeros, b->values, b->home->tiles * KBP_TILE};
  if (!b->is_block) {
    bool fixed = block.ledger.growth == KBP_FIXED;
    kbp_ledger ledger = {b->steps, fixed ? KBP_FIXED : KBP_COMPOUND, 1, 0};
    block = (kbp_block){ledger, b->steps, &run, 1, block.scratch, NULL};
  }
  batch *out = push_pooled(L, 1, true, 1);
  KBP_WIDEST(kbp_measure_block)(&measure, sign, &block, out->values);
  return 1;
}

static int reduce_plainly(lua_State *L, kbp_measure_kind kind) {
  return reduce(L, (kbp_measure){.kind = kind, .periods = 1}, 1);
}

static int batch_downside(lua_State *L) {
  double mar = luaL_optnumber(L, 2, 0);
  luaL_argcheck(L, isfinite(mar), 2, "mar must be finite");
  return reduce(L, (kbp_measure){.kind = KBP_DOWNSIDE_DEVIATION, .hurdle = mar},
                1);
}

static int reduce_tail(lua_State *L, double sign) {
  double q = luaL_checknumber(L, 2);
  luaL_argcheck(L, q > 0 && q <= 1, 2, "q must be above 0 and at most 1");
  return reduce(L, (kbp_measure){.kind = KBP_CVAR, .tail = q}, sign);
}

static int batch_min(lua_State *L) {
  return lua_isnone(L, 2) ? reduce_plainly(L, KBP_LEAST)
                          : operate(L, KBP_SMALLER, 2);
}

static int batch_max(lua_State *L) {
  return lua_isnone(L, 2) ? reduce_plainly(L, KBP_MOST)
                          : operate(L, KBP_LARGER, 2);
}

/* Steps */

static int copy_steps(lua_State *L, size_t first, size_t count,
                      bool is_column) {
  kbp_operand operands[3] = {operand_of(with_values(L, 1), first)};
  batch *out = push_pooled(L, 1, is_column, count);
  KBP_WIDEST(kbp_elementwise)
  (KBP_COPY, operands, out->home->tiles, count, out->values);
  return 1;
}

static int batch_at(lua_State *L) {
  size_t steps = check_series(L, "at", 1)->steps;
  return copy_steps(L, kbp_check_count(L, 2, "the step", 1, steps) - 1, 1,
                    true);
}

static int batch_slice(lua_State *L) {
  size_t steps = check_series(L, "slice", 1)->steps;
  size_t first = kbp_check_count(L, 2, "first", 1, steps);
  size_t last = lua_isnoneornil(L, 3)
                    ? steps
                    : kbp_check_count(L, 3, "last", first, steps);
  return copy_steps(L, first - 1, last - first + 1, false);
}

static int batch_diff(lua_State *L) {
  check_series(L, "diff", 2);
  const batch *b = with_values(L, 1);
  kbp_operand operands[3] = {operand_of(b, 1), operand_of(b, 0)};
  batch *out = push_pooled(L, 1, false, b->steps - 1);
  KBP_WIDEST(kbp_elementwise)
  (KBP_SUBTRACT, operands, out->home->tiles, out->steps, out->values);
  return 1;
}

static int batch_length(lua_State *L) {
  lua_pushinteger(L, (lua_Integer)check_batch(L, 1)->steps);
  return 1;
}

static int batch_compare(lua_State *L) {
  kbp_raise(L, "a batch holds many paths, so < and > cannot decide: use "
               "x:lt(y), x:gt(y) and condition:where(yes, no)");
}

static int batch_index(lua_State *L) {
  lua_settop(L, 2);
  if (lua_type(L, 2) == LUA_TNUMBER)
    return batch_at(L);
  lua_rawget(L, lua_upvalueindex(1));
  return 1;
}

/* Calling the utility */

/* Pushes an array of one series per asset. The returns are at `index`. */
static void push_positions(lua_State *L, int index, const workspace *w) {
  const kbp_block *block = w->block;
  lua_getiuservalue(L, lua_upvalueindex(2), POSITIONS);
  for (size_t asset = 1; asset < block->rows / w->steps; asset++) {
    double *out = push_pooled(L, index, false, w->steps)->values;
    lua_rawseti(L, -2, (lua_Integer)asset);
    for (const kbp_run *run = block->runs; run < block->runs + block->run_count;
         run++)
      for (size_t path = 0; path < run->paths; path += KBP_TILE) {
        const double *tile = kbp_block_tile(block, run, path);
        for (size_t row = asset * w->steps; row < (asset + 1) * w->steps; row++)
          for (int lane = 0; lane < KBP_TILE; lane++)
            *out++ = run->shared[row] + tile[row * KBP_TILE + lane];
      }
  }
}

static void take_scores(lua_State *L, const workspace *w, double *scores) {
  const batch *b = luaL_testudata(L, -1, BATCH);
  if (b && !b->is_column)
    kbp_raise(L,
              "a batch utility must return one number per path, but returned "
              "a series of %I steps: reduce it, as with :mean()",
              (lua_Integer)b->steps);
  if (!b || b->home != w)
    kbp_raise(L,
              "a batch utility must return one number per path, as r:mean() "
              "does, but returned %s",
              kbp_push_shown(L, -1));
  size_t slots = w->tiles * KBP_TILE;
  if (w->block->ledger.growth != KBP_ACCOUNT) {
    memcpy(scores, b->values, slots * sizeof *scores);
    return;
  }
  kbp_measure wealth = {.kind = KBP_FINAL_WEALTH};
  KBP_WIDEST(kbp_measure_block)(&wealth, 1, w->block, scores);
  for (size_t i = 0; i < slots; i++)
    scores[i] = scores[i] == -INFINITY ? -INFINITY : b->values[i];
}

/* The callee. Its upvalues are the function and the workspace. */
static int score_block(lua_State *L) {
  const kbp_score_request *request = lua_touserdata(L, 1);
  workspace *w = lua_touserdata(L, lua_upvalueindex(2));
  const kbp_block *block = w->block = request->block;
  w->tiles = w->used[COLUMNS] = w->used[SERIES] = 0;
  w->returns = NULL;
  for (size_t i = 0; i < block->run_count; i++)
    w->tiles += kbp_slots(block->runs[i].paths) / KBP_TILE;
  lua_pushvalue(L, lua_upvalueindex(1));
  lua_getiuservalue(L, lua_upvalueindex(2), RETURNS);
  if (w->positions)
    push_positions(L, lua_gettop(L), w);
  lua_call(L, 1 + w->positions, 1);
  take_scores(L, w, request->scores);
  return 0;
}

void kbp_batch_wrap(lua_State *L, size_t steps, bool positions) {
  size_t size = sizeof(workspace) + steps * sizeof(double);
  workspace *w = memset(lua_newuserdatauv(L, size, SLOTS), 0, size);
  int home = lua_gettop(L);
  w->steps = steps;
  w->positions = positions;
  for (int slot = 1; slot <= SLOTS; slot++) {
    if (slot == RETURNS)
      *push_new(L, home, 0) = (batch){w, steps, .is_block = true};
    else
      lua_newtable(L);
    lua_setiuservalue(L, home, slot);
  }
  lua_pushcclosure(L, score_block, 2);
}

void kbp_batch_leave(lua_State *L, int callee) {
  lua_getupvalue(L, callee, 2);
  ((workspace *)lua_touserdata(L, -1))->block = NULL;
  lua_pop(L, 1);
}

/* Methods that differ by a constant alone */

#define METHOD(name, call)                                                     \
  static int batch_##name(lua_State *L) {                                      \
    return call;                                                               \
  }

METHOD(add, operate(L, KBP_ADD, 2))
METHOD(subtract, operate(L, KBP_SUBTRACT, 2))
METHOD(multiply, operate(L, KBP_MULTIPLY, 2))
METHOD(divide, operate(L, KBP_DIVIDE, 2))
METHOD(power, operate(L, KBP_POWER, 2))
METHOD(lt, operate(L, KBP_BELOW, 2))
METHOD(le, operate(L, KBP_AT_MOST, 2))
METHOD(gt, operate(L, KBP_ABOVE, 2))
METHOD(ge, operate(L, KBP_AT_LEAST, 2))
METHOD(negate, operate(L, KBP_NEGATE, 1))
METHOD(abs, operate(L, KBP_ABSOLUTE, 1))
METHOD(sqrt, operate(L, KBP_ROOT, 1))
METHOD(log, operate(L, KBP_LOGARITHM, 1))
METHOD(exp, operate(L, KBP_EXPONENTIAL, 1))
METHOD(where, operate(L, KBP_CHOOSE, 3))
METHOD(mean, reduce_plainly(L, KBP_MEAN))
METHOD(sum, reduce_plainly(L, KBP_SUM))
METHOD(std, reduce_plainly(L, KBP_DEVIATION))
METHOD(max_drawdown, reduce_plainly(L, KBP_MAX_DRAWDOWN))
METHOD(ulcer, reduce_plainly(L, KBP_ULCER))
METHOD(final_wealth, reduce_plainly(L, KBP_FINAL_WEALTH))
METHOD(cvar, reduce_tail(L, 1))
METHOD(tail_mean, reduce_tail(L, -1))

void kbp_open_batch(lua_State *L) {
  static const luaL_Reg entries[] = {
      {"__add", batch_add},
      {"__sub", batch_subtract},
      {"__mul", batch_multiply},
      {"__div", batch_divide},
      {"__pow", batch_power},
      {"__unm", batch_negate},
      {"__len", batch_length},
      {"__lt", batch_compare},
      {"__le", batch_compare},
      {"__index", batch_index},
      {"lt", batch_lt},
      {"le", batch_le},
      {"gt", batch_gt},
      {"ge", batch_ge},
      {"where", batch_where},
      {"abs", batch_abs},
      {"sqrt", batch_sqrt},
      {"log", batch_log},
      {"exp", batch_exp},
      {"min", batch_min},
      {"max", batch_max},
      {"mean", batch_mean},
      {"sum", batch_sum},
      {"std", batch_std},
      {"downside", batch_downside},
      {"max_drawdown", batch_max_drawdown},
      {"ulcer", batch_ulcer},
      {"final_wealth", batch_final_wealth},
      {"cvar", batch_cvar},
      {"tail_mean", batch_tail_mean},
      {"at", batch_at},
      {"slice", batch_slice},
      {"diff", batch_diff},
      {NULL, NULL},
  };
  kbp_define_type(L, BATCH, entries);
}
