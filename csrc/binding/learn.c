#include "binding/learn.h"

#define TEXT_OF(value) #value
#define TEXT(macro) TEXT_OF(macro)

static double number_field(lua_State *L, int index, const char *name) {
  lua_getfield(L, index, name);
  double value = lua_tonumber(L, -1);
  lua_pop(L, 1);
  return value;
}

static lua_Integer integer_field(lua_State *L, int index, const char *name) {
  lua_getfield(L, index, name);
  lua_Integer value = lua_tointeger(L, -1);
  lua_pop(L, 1);
  return value;
}

kbp_model_settings kbp_check_model_settings(lua_State *L, int index) {
  static const char *const kinds[] = {"gaussian", "laplacian", "polynomial",
                                      "linear", NULL};
  luaL_checktype(L, index, LUA_TTABLE);
  kbp_model_settings settings = {
      .lambda = number_field(L, index, "lambda"),
      .kernel = {.sigma = number_field(L, index, "sigma"),
                 .offset = number_field(L, index, "offset"),
                 .degree = (int)integer_field(L, index, "degree")},
      .rank = kbp_least(integer_field(L, index, "rank"), KBP_MAX_COLUMNS),
      .seed = (uint64_t)integer_field(L, index, "seed")};
  lua_getfield(L, index, "intercept");
  settings.intercept = lua_toboolean(L, -1);
  int type = lua_getfield(L, index, "kernel");
  settings.linear = type == LUA_TNIL;
  settings.kernel.kind = type == LUA_TFUNCTION
                             ? KBP_KERNEL_CUSTOM
                             : luaL_checkoption(L, -1, "linear", kinds);
  lua_pop(L, 2);
  return settings;
}

typedef struct {
  const double *x, *y;
  size_t inputs;
  double value;
} kernel_call;

/* (kernel, call), in protected mode */
static int run_kernel(lua_State *L) {
  kernel_call *call = lua_touserdata(L, 2);
  lua_pop(L, 1);
  kbp_push_array(L, call->x, call->inputs);
  kbp_push_array(L, call->y, call->inputs);
  lua_call(L, 2, 1);
  call->value = lua_tonumber(L, -1);
  if (lua_type(L, -1) != LUA_TNUMBER || !isfinite(call->value))
    kbp_raise(L, "the kernel must return a finite number, got %s",
              kbp_push_shown(L, -1));
  return 0;
}

static bool call_kernel(void *context, const double *x, const double *y,
                        size_t inputs, double *value) {
  const kbp_lua_kernel *self = context;
  kernel_call call = {x, y, inputs, 0};
  lua_pushcfunction(self->L, run_kernel);
  lua_pushvalue(self->L, self->function);
  lua_pushlightuserdata(self->L, &call);
  bool returned = kbp_callback_call(self->L, 2, 0);
  *value = call.value;
  return returned;
}

void kbp_lua_kernel_start(kbp_lua_kernel *self, lua_State *L, int index,
                          kbp_kernel *kernel) {
  lua_getfield(L, index, "kernel");
  *self = (kbp_lua_kernel){L, lua_gettop(L)};
  kernel->custom = call_kernel;
  kernel->context = self;
}

bool kbp_is_flat(lua_State *L, int index) {
  if (!lua_istable(L, index))
    return false;
  bool flat = lua_rawgeti(L, index, 1) == LUA_TNUMBER;
  lua_pop(L, 1);
  return flat;
}

static void check_magnitudes(lua_State *L, kbp_matrix m, const char *name) {
  if (KBP_BEST(kbp_all_within)(m.data, m.rows * m.cols, KBP_MAX_MAGNITUDE))
    return;
  kbp_check_finite(L, m, name);
  kbp_raise(L, "%s holds a number larger than %s", name,
            TEXT(KBP_MAX_MAGNITUDE));
}

static void check_columns(lua_State *L, kbp_matrix m, const char *name,
                          size_t wanted) {
  if (m.rows == 0)
    return;
  if (wanted && m.cols != wanted)
    kbp_raise(L, "%s has %I columns, but the model was fitted to %I", name,
              (lua_Integer)m.cols, (lua_Integer)wanted);
  if (m.cols < 1 || m.cols > KBP_MAX_COLUMNS)
    kbp_raise(L, "%s must have from 1 to %d columns, got %I", name,
              KBP_MAX_COLUMNS, (lua_Integer)m.cols);
}

static kbp_matrix check_rows(lua_State *L, int index, const char *name) {
  kbp_matrix m = kbp_is_flat(L, index) ? kbp_check_vector(L, index, name)
                                       : kbp_check_matrix(L, index, name);
  check_magnitudes(L, m, name);
  return m;
}

kbp_matrix kbp_check_inputs(lua_State *L, int index, size_t inputs) {
  kbp_matrix x = check_rows(L, index, "X");
  check_columns(L, x, "X", inputs);
  return x;
}

/* A flat Y is one row beside a flat X, and otherwise one column. */
static kbp_matrix check_targets(lua_State *L, int index, bool one_row) {
  if (one_row && lua_type(L, index) == LUA_TNUMBER) {
    kbp_push_matrix(L, 1, 1).data[0] = lua_tonumber(L, index);
    lua_replace(L, index);
  }
  bool column = !one_row && kbp_is_flat(L, index);
  kbp_matrix y = check_rows(L, index, "Y");
  return column ? (kbp_matrix){y.cols, 1, y.data} : y;
}

static double *check_weights(lua_State *L, int index, size_t rows) {
  if (lua_isnoneornil(L, index))
    return NULL;
  kbp_matrix weights = kbp_check_vector(L, index, "weights");
  if (weights.cols != rows)
    kbp_raise(L, "there are %I weights for %I rows", (lua_Integer)weights.cols,
              (lua_Integer)rows);
  check_magnitudes(L, weights, "weights");
  for (size_t row = 0; row < rows; row++)
    if (weights.data[row] < 0)
      kbp_raise(L, "weights[%I] is negative", (lua_Integer)row + 1);
  return weights.data;
}

kbp_examples kbp_check_examples(lua_State *L, int index,
                                const kbp_model *model) {
  bool one_row = kbp_is_flat(L, index);
  if (one_row && !model)
    kbp_raise(L, "X must be a matrix or an array of rows, got a flat array");
  size_t inputs = model ? model->inputs : 0;
  size_t outputs = model ? model->outputs : 0;
  kbp_examples examples = {.x = kbp_check_inputs(L, index, inputs)};
  size_t rows = examples.x.rows;
  examples.y = check_targets(L, index + 1, one_row);
  if (examples.y.rows != rows)
    kbp_raise(L, "X has %I rows but Y has %I", (lua_Integer)rows,
              (lua_Integer)examples.y.rows);
  check_columns(L, examples.y, "Y", outputs);
  examples.weights = check_weights(L, index + 2, rows);
  if (!model && kbp_examples_weighty(examples, rows) == 0)
    kbp_raise(L, rows ? "every weight is zero" : "X has no rows");
  return examples;
}

void kbp_check_model_status(lua_State *L, kbp_status status) {
  if (status == KBP_TOO_LARGE)
    kbp_raise(L,
              "an exact kernel ridge model holds at most %d rows; "
              "give it a rank, as in kbp.krr{ rank = 500 }",
              KBP_MAX_EXACT_ROWS);
  if (status == KBP_NOT_FINITE)
    kbp_raise(L, "the model's numbers overflow; scale the inputs and targets");
  kbp_check_status(L, status);
}
