/* The validation behind model:tune. */
#include "learn/tune.h"

#include "binding/learn.h"
#include "binding/module.h"

/* Equal blocks at the end of the rows, each scored by a model of the rows that
 * end `gap` before it. */
static void lay_folds(lua_State *L, kbp_tuning *tuning, size_t gap) {
  size_t rows = tuning->examples.x.rows, folds = tuning->fold_count;
  size_t size = rows / (folds + 1), first = rows - folds * size;
  if (size == 0 || first <= gap)
    kbp_raise(L, "tune: %I rows are too few for %I folds with a gap of %I",
              (lua_Integer)rows, (lua_Integer)folds, (lua_Integer)gap);
  for (size_t i = 0; i < folds; i++, first += size)
    tuning->folds[i] = (kbp_fold){first - gap, first, first + size};
}

/* validate_model(settings, X, Y, weights, lambdas, folds, gap) */
static int validate_model(lua_State *L) {
  kbp_model_settings settings = kbp_check_model_settings(L, 1);
  kbp_matrix lambdas = kbp_check_vector(L, 5, "lambda");
  kbp_tuning tuning = {.examples = kbp_check_examples(L, 2, NULL),
                       .fold_count =
                           kbp_check_count(L, 6, "folds", 1, KBP_MAX_FOLDS),
                       .lambdas = lambdas.data,
                       .lambda_count = lambdas.cols};
  lay_folds(L, &tuning, kbp_check_count(L, 7, "gap", 0, LUA_MAXINTEGER));
  tuning.errors = kbp_push_matrix(L, 1, lambdas.cols).data;
  kbp_lua_kernel kernel;
  kbp_lua_poll poll;
  kbp_lua_kernel_start(&kernel, L, 1, &settings.kernel);
  kbp_status status =
      kbp_tune(settings, tuning, kbp_lua_poll_start(&poll, L, 0));
  if (status == KBP_INVALID)
    kbp_raise(L, "tune: the first fold's training rows, or all the validation "
                 "rows, have no weight");
  if (status != KBP_SINGULAR)
    kbp_check_model_status(L, status);
  kbp_push_array(L, tuning.errors, lambdas.cols);
  return 1;
}

void kbp_open_tune(lua_State *L) {
  lua_pushcfunction(L, validate_model);
  lua_setfield(L, -2, "validate_model");
  lua_pushinteger(L, KBP_MAX_FOLDS);
  lua_setfield(L, -2, "max_folds");
}
