#include "learn/model.h"

#include <float.h>
#include <stdlib.h>

#include "base/memory.h"
#include "learn/exact.h"
#include "learn/features.h"

static kbp_status fit(kbp_model *model, kbp_examples examples,
                      const kbp_poll *poll) {
  model->inputs = examples.x.cols;
  model->outputs = examples.y.cols;
  if (kbp_model_keeps_rows(&model->settings, examples.x.rows))
    return kbp_exact_fit(model, examples, poll);
  double penalty = sqrt(model->settings.lambda);
  kbp_status status = kbp_features_start(model, examples.x, penalty, poll);
  return status ? status : kbp_features_append(model, examples, poll);
}

/* Fits anew an exact model that has come to more rows than its rank. */
static kbp_status outgrow(kbp_model *model, kbp_examples examples,
                          const kbp_poll *poll) {
  kbp_example_store *store = &model->exact.store;
  size_t held = store->view.x.rows;
  kbp_model grown = {.settings = model->settings};
  kbp_status status = kbp_example_store_add(store, examples);
  if (status == KBP_OK)
    status = fit(&grown, store->view, poll);
  kbp_example_store_cut(store, held);
  kbp_model_free(status == KBP_OK ? model : &grown);
  if (status == KBP_OK)
    *model = grown;
  return status;
}

static kbp_status append(kbp_model *model, kbp_examples examples,
                         const kbp_poll *poll) {
  if (!kbp_model_is_exact(model))
    return kbp_features_append(model, examples, poll);
  size_t rows = model->centers.points.rows + examples.x.rows;
  if (kbp_model_keeps_rows(&model->settings, rows))
    return kbp_exact_append(model, examples, poll);
  return outgrow(model, examples, poll);
}

typedef kbp_status learner(kbp_model *, kbp_examples, const kbp_poll *);

static kbp_status learn(learner *method, kbp_model *model,
                        kbp_examples examples, const kbp_poll *poll) {
  kbp_example_store pruned = {0};
  kbp_status status = kbp_examples_prune(&examples, &pruned);
  if (status == KBP_OK && examples.x.rows > 0)
    status = method(model, examples, poll);
  kbp_example_store_free(&pruned);
  return status;
}

kbp_status kbp_model_fit(kbp_model *model, kbp_examples examples,
                         const kbp_poll *poll) {
  kbp_status status = learn(fit, model, examples, poll);
  return status ? status : kbp_model_solve(model);
}

kbp_status kbp_model_append(kbp_model *model, kbp_examples examples,
                            const kbp_poll *poll) {
  return learn(append, model, examples, poll);
}

kbp_status kbp_model_reserve(kbp_model *model, size_t terms) {
  double *data =
      kbp_grow(model->coefficients.data, &model->coefficient_capacity, terms,
               model->outputs * sizeof(double));
  if (!data)
    return KBP_NOMEM;
  model->coefficients = (kbp_matrix){model->outputs, terms, data};
  return KBP_OK;
}

static kbp_status check_finite(kbp_matrix m) {
  bool finite = KBP_BEST(kbp_all_within)(m.data, m.rows * m.cols, DBL_MAX);
  return finite ? KBP_OK : KBP_NOT_FINITE;
}

kbp_status kbp_model_solve(kbp_model *model) {
  if (model->solved)
    return KBP_OK;
  kbp_status status = kbp_model_is_exact(model) ? kbp_exact_solve(model)
                                                : kbp_features_solve(model);
  if (status == KBP_OK)
    status = check_finite(model->coefficients);
  model->solved = status == KBP_OK;
  return status;
}

kbp_status kbp_model_apply(const kbp_model *model, kbp_matrix x, kbp_matrix out,
                           const kbp_poll *poll) {
  if (model->settings.linear)
    return kbp_features_apply_linear(model, x, out, poll);
  return kbp_kernel_expand(&model->settings.kernel, &model->centers,
                           model->coefficients, x, out, poll);
}

kbp_status kbp_model_predict(kbp_model *model, kbp_matrix x, kbp_matrix out,
                             const kbp_poll *poll) {
  kbp_status status = kbp_model_solve(model);
  if (status == KBP_OK)
    status = kbp_model_apply(model, x, out, poll);
  return status ? status : check_finite(out);
}

kbp_model_parts kbp_model_view(const kbp_model *model) {
  kbp_model_parts parts = {model->exact.store.view, model->coefficients,
                           model->squares.triangle};
  parts.examples.x = model->centers.points;
  return parts;
}

kbp_status kbp_model_restore(kbp_model *model, kbp_model_parts parts) {
  kbp_matrix coefficients = parts.coefficients;
  model->inputs = parts.examples.x.cols;
  model->outputs = coefficients.rows;
  if (model->inputs < 1 || model->inputs > KBP_MAX_COLUMNS ||
      model->outputs < 1 || model->outputs > KBP_MAX_COLUMNS ||
      coefficients.cols < 1)
    return KBP_INVALID;
  kbp_status status = parts.triangle.data ? kbp_features_restore(model, parts)
                                          : kbp_exact_restore(model, parts);
  if (status == KBP_OK)
    status = kbp_model_reserve(model, coefficients.cols);
  if (status != KBP_OK)
    return status;
  kbp_copy_columns(model->coefficients, coefficients, coefficients.cols);
  model->solved = true;
  return KBP_OK;
}

size_t kbp_model_bytes(const kbp_model *model) {
  size_t room = model->exact.forward.cols;
  size_t cells = model->centers.capacity * 3 * (model->inputs + model->outputs);
  cells += room * room / 2;
  cells += (model->squares.terms + 2 * (size_t)KBP_SQUARES_BLOCK) *
           model->squares.triangle.cols;
  return cells * sizeof(double);
}

void kbp_model_free(kbp_model *model) {
  kbp_centers_free(&model->centers);
  kbp_exact_free(&model->exact);
  kbp_squares_free(&model->squares);
  free(model->coefficients.data);
  *model = (kbp_model){0};
}
