/* kbp.model: the numbers of a fitted model. Its user value is the table of its
 * settings, where a kernel written in Lua is kept. */
#include "binding/learn.h"
#include "binding/module.h"
#include "learn/blas.h"

#define MODEL "kbp.model"

typedef struct {
  kbp_model model;
  bool open, busy;
  size_t reported; /* the bytes that the collector has been told of */
} handle;

static handle *check_idle(lua_State *L) {
  handle *self = luaL_checkudata(L, 1, MODEL);
  if (self->busy)
    kbp_raise(L, "the model cannot be used from inside its own call");
  if (!self->open)
    kbp_raise(L, "the model is closed");
  return self;
}

/* Replaces the settings at index 1 by an empty model that has them. */
static handle *start_model(lua_State *L) {
  kbp_model_settings settings = kbp_check_model_settings(L, 1);
  handle *self = kbp_push_object(L, MODEL, sizeof *self, 1);
  self->model.settings = settings;
  self->open = true;
  lua_pushvalue(L, 1);
  lua_setiuservalue(L, -2, 1);
  lua_replace(L, 1);
  return self;
}

/* The callbacks of one call into the core. */
typedef struct {
  kbp_lua_kernel kernel;
  kbp_lua_poll poll;
} callbacks;

/* Checks the model anew, as reading the arguments may have run finalizers. */
static const kbp_poll *enter(lua_State *L, callbacks *call) {
  const kbp_poll *poll = kbp_lua_poll_start(&call->poll, L, 0);
  handle *self = luaL_checkudata(L, 1, MODEL);
  kbp_kernel kernel = self->model.settings.kernel;
  if (kernel.kind == KBP_KERNEL_CUSTOM) {
    lua_getiuservalue(L, 1, 1);
    kbp_lua_kernel_start(&call->kernel, L, -1, &kernel);
  }
  check_idle(L)->busy = true;
  self->model.settings.kernel = kernel;
  return poll;
}

/* Returns false for a singular matrix, and raises for any other failure. */
static bool leave(lua_State *L, handle *self, kbp_status status) {
  self->busy = false;
  if (status == KBP_SINGULAR)
    return false;
  kbp_check_model_status(L, status);
  size_t bytes = kbp_model_bytes(&self->model), known = self->reported;
  self->reported = bytes;
  if (bytes > known)
    kbp_report_memory(L, bytes - known);
  return true;
}

/* Frees at once what a failed fit holds, which may be gigabytes. */
static void release(handle *self) {
  kbp_model_free(&self->model);
  self->open = false;
}

/* Returns the model and the rows that it took, or nothing if it failed. */
static int push_learned(lua_State *L, bool learned, kbp_examples examples) {
  if (!learned)
    return 0;
  lua_pushvalue(L, 1);
  size_t rows = kbp_examples_weighty(examples, examples.x.rows);
  lua_pushinteger(L, (lua_Integer)rows);
  return 2;
}

/* fit_model(settings, X, Y [, weights]) */
static int fit_model(lua_State *L) {
  lua_settop(L, 4);
  kbp_examples examples = kbp_check_examples(L, 2, NULL);
  handle *self = start_model(L);
  callbacks call;
  kbp_status status = kbp_model_fit(&self->model, examples, enter(L, &call));
  if (status != KBP_OK)
    release(self);
  return push_learned(L, leave(L, self, status), examples);
}

/* model:append(X, Y [, weights]) */
static int model_append(lua_State *L) {
  lua_settop(L, 4);
  handle *self = check_idle(L);
  kbp_examples examples = kbp_check_examples(L, 2, &self->model);
  callbacks call;
  kbp_status status = kbp_model_append(&self->model, examples, enter(L, &call));
  return push_learned(L, leave(L, self, status), examples);
}

static int model_predict(lua_State *L) {
  lua_settop(L, 2);
  handle *self = check_idle(L);
  size_t inputs = self->model.inputs, outputs = self->model.outputs;
  bool flat = kbp_is_flat(L, 2);
  kbp_matrix x = kbp_check_inputs(L, 2, inputs);
  kbp_matrix out = kbp_push_matrix(L, x.rows, outputs);
  callbacks call;
  leave(L, self, kbp_model_predict(&self->model, x, out, enter(L, &call)));
  lua_settop(L, 3);
  if (flat)
    kbp_push_array(L, out.data, out.cols);
  return 1;
}

/* Sets a field to a copy of the first `cols` columns, if there are any rows. */
static void set_matrix(lua_State *L, const char *name, kbp_matrix from,
                       size_t cols) {
  if (from.rows == 0)
    return;
  kbp_copy_columns(kbp_push_matrix(L, from.rows, cols), from, cols);
  lua_setfield(L, -2, name);
}

/* (model), in protected mode so that the busy flag is always cleared */
static int push_parts(lua_State *L) {
  const handle *self = lua_touserdata(L, 1);
  kbp_model_parts parts = kbp_model_view(&self->model);
  kbp_examples examples = parts.examples;
  size_t terms = parts.coefficients.cols;
  lua_newtable(L);
  set_matrix(L, "centers", examples.x, examples.x.cols);
  set_matrix(L, "targets", examples.y, examples.y.cols);
  set_matrix(L, "weights", (kbp_matrix){examples.y.rows, 1, examples.weights},
             1);
  set_matrix(L, "coefficients", parts.coefficients, terms);
  set_matrix(L, "triangle", parts.triangle, terms + self->model.outputs);
  return 1;
}

/* A table of the matrices that restore_model takes. */
static int model_parts(lua_State *L) {
  handle *self = check_idle(L);
  kbp_check_model_status(L, kbp_model_solve(&self->model));
  lua_pushcfunction(L, push_parts);
  lua_pushvalue(L, 1);
  self->busy = true;
  leave(L, self, kbp_callback_call(L, 1, 1) ? KBP_OK : KBP_STOPPED);
  return 1;
}

/* A matrix of the parts at index 2, left on the stack; no data if absent. */
static kbp_matrix check_part(lua_State *L, const char *name) {
  if (lua_getfield(L, 2, name) == LUA_TNIL)
    return (kbp_matrix){0};
  kbp_matrix part = kbp_check_matrix(L, -1, name);
  kbp_check_finite(L, part, name);
  return part;
}

/* restore_model(settings, parts) */
static int restore_model(lua_State *L) {
  luaL_checktype(L, 2, LUA_TTABLE);
  kbp_matrix weights = check_part(L, "weights");
  kbp_model_parts parts = {
      {check_part(L, "centers"), check_part(L, "targets"), weights.data},
      check_part(L, "coefficients"),
      check_part(L, "triangle")};
  handle *self = start_model(L);
  kbp_status status = weights.rows * weights.cols == parts.examples.y.rows
                          ? kbp_model_restore(&self->model, parts)
                          : KBP_INVALID;
  if (status == KBP_INVALID)
    kbp_raise(L, "the model's parts do not fit together");
  leave(L, self, status);
  lua_settop(L, 1);
  return 1;
}

/* The numbers of inputs and outputs. */
static int model_shape(lua_State *L) {
  const kbp_model *model = &check_idle(L)->model;
  lua_pushinteger(L, (lua_Integer)model->inputs);
  lua_pushinteger(L, (lua_Integer)model->outputs);
  return 2;
}

static int model_close(lua_State *L) {
  handle *self = luaL_checkudata(L, 1, MODEL);
  if (self->open)
    release(check_idle(L));
  return 0;
}

static int describe_blas(lua_State *L) {
  lua_pushfstring(L, "OpenBLAS, %s, %d threads", kbp_blas_kernel(),
                  kbp_blas_threads());
  return 1;
}

void kbp_open_model(lua_State *L) {
  static const luaL_Reg entries[] = {
      {"append", model_append},
      {"predict", model_predict},
      {"parts", model_parts},
      {"shape", model_shape},
      {"close", model_close},
      {"__gc", model_close},
      {NULL, NULL},
  };
  static const luaL_Reg functions[] = {
      {"fit_model", fit_model},
      {"restore_model", restore_model},
      {"describe_blas", describe_blas},
      {NULL, NULL},
  };
  kbp_define_type(L, MODEL, entries);
  luaL_setfuncs(L, functions, 0);
  lua_pushinteger(L, KBP_MAX_COLUMNS);
  lua_setfield(L, -2, "max_model_columns");
  lua_pushnumber(L, KBP_MAX_MAGNITUDE);
  lua_setfield(L, -2, "max_magnitude");
}
