#include "learn/tune.h"

#include <stdlib.h>

#include "base/memory.h"
#include "learn/features.h"
#include "learn/system.h"

/* Rows are scored this many at a time. */
enum { SCORED_BLOCK = 2048 };

/* Ample for comparing errors, and one step of refinement mostly reaches it. */
#define TOLERANCE 1e-7

typedef struct {
  kbp_tuning tuning;
  kbp_model model; /* holds the centers */
  /* For each fold, the coefficients of every lambda, one below the other. */
  kbp_matrix solutions[KBP_MAX_FOLDS];
  const kbp_poll *poll;
} search;

static kbp_status start_solutions(search *self, size_t fold, size_t terms) {
  size_t rows = self->tuning.lambda_count * self->tuning.examples.y.cols;
  double *data = kbp_alloc_zero(rows, terms * sizeof *data);
  self->solutions[fold] = (kbp_matrix){rows, terms, data};
  return data ? KBP_OK : KBP_NOMEM;
}

static kbp_matrix solution(const search *self, size_t fold, size_t lambda) {
  size_t outputs = self->tuning.examples.y.cols;
  return kbp_row_range(self->solutions[fold], lambda * outputs,
                       (lambda + 1) * outputs);
}

static void add_errors(const kbp_tuning *tuning, kbp_examples scored,
                       const double *predicted) {
  for (size_t row = 0; row < scored.y.rows; row++) {
    const double *targets = kbp_matrix_row(scored.y, row);
    double weight = kbp_examples_weight(scored, row);
    for (size_t lambda = 0; lambda < tuning->lambda_count; lambda++)
      for (size_t output = 0; output < scored.y.cols; output++) {
        double miss = *predicted++ - targets[output];
        tuning->errors[lambda] += weight * miss * miss;
      }
  }
}

/* Every lambda is an output of one model, so kernel values are made once. */
static kbp_status score(const search *self, size_t fold) {
  kbp_fold rows = self->tuning.folds[fold];
  kbp_examples all =
      kbp_examples_slice(self->tuning.examples, rows.first, rows.end);
  kbp_model joint = self->model;
  joint.coefficients = self->solutions[fold];
  size_t block = kbp_least(SCORED_BLOCK, all.x.rows);
  size_t width = joint.coefficients.rows;
  double *predicted = kbp_alloc(block * width, sizeof *predicted);
  kbp_status status = predicted ? KBP_OK : KBP_NOMEM;
  for (size_t i = 0; i * block < all.x.rows && status == KBP_OK; i++) {
    kbp_examples scored = kbp_examples_part(all, i, block);
    kbp_matrix out = {scored.x.rows, width, predicted};
    status = kbp_model_apply(&joint, scored.x, out, self->poll);
    if (status == KBP_OK)
      add_errors(&self->tuning, scored, predicted);
  }
  free(predicted);
  return status;
}

/* Exact models: one kernel matrix, and one factor for each lambda. */

static kbp_status solve_folds(search *self, const kbp_system *system,
                              kbp_triangle factor, size_t lambda) {
  kbp_status status = kbp_system_factor(system, factor, 0, self->poll);
  for (size_t fold = 0; fold < self->tuning.fold_count && !status; fold++)
    status = kbp_system_solve(system, factor, solution(self, fold, lambda),
                              self->poll);
  return status;
}

static kbp_status solve_lambda(search *self, kbp_system system,
                               kbp_triangle factor, size_t lambda) {
  system.lambda = self->tuning.lambdas[lambda];
  /* The folds' mean work is 0.4 of the last one's, and half the steps do. */
  double vectors =
      0.2 * (double)(self->tuning.fold_count * system.examples.y.cols);
  kbp_status status = KBP_SINGULAR;
  factor.single = true;
  if (kbp_system_suits_single(&system, vectors))
    status = solve_folds(self, &system, factor, lambda);
  factor.single = false;
  if (status == KBP_SINGULAR)
    status = solve_folds(self, &system, factor, lambda);
  if (status == KBP_SINGULAR)
    self->tuning.errors[lambda] = INFINITY;
  return status == KBP_SINGULAR ? KBP_OK : status;
}

static kbp_status solve_exact(search *self, kbp_examples trained) {
  size_t rows = trained.x.rows;
  kbp_system system = {kbp_triangle_alloc(rows, false), trained, 0, TOLERANCE};
  kbp_triangle factor = kbp_triangle_alloc(rows, false);
  kbp_status status = system.gram.data && factor.data
                          ? kbp_centers_add(&self->model.centers, trained.x)
                          : KBP_NOMEM;
  if (status == KBP_OK)
    status = kbp_system_fill(&system, &self->model.settings.kernel,
                             &self->model.centers, 0, self->poll);
  for (size_t i = 0; i < self->tuning.lambda_count && status == KBP_OK; i++)
    status = solve_lambda(self, system, factor, i);
  free(system.gram.data);
  free(factor.data);
  return status;
}

static kbp_status search_exact(search *self) {
  const kbp_tuning *tuning = &self->tuning;
  size_t folds = tuning->fold_count, rows = tuning->folds[folds - 1].trained;
  kbp_status status =
      tuning->examples.x.rows > KBP_MAX_EXACT_ROWS ? KBP_TOO_LARGE : KBP_OK;
  for (size_t fold = 0; fold < folds && status == KBP_OK; fold++)
    status = start_solutions(self, fold, tuning->folds[fold].trained);
  if (status == KBP_OK)
    status = solve_exact(self, kbp_examples_slice(tuning->examples, 0, rows));
  for (size_t fold = 0; fold < folds && status == KBP_OK; fold++)
    status = score(self, fold);
  return status;
}

/* The other models: one pass over the rows, with the penalty added last. */

static kbp_status solve_penalized(search *self, size_t fold, kbp_matrix penalty,
                                  kbp_squares *scratch) {
  size_t count = self->tuning.lambda_count;
  kbp_status status = start_solutions(self, fold, scratch->terms);
  for (size_t i = 0; i < count && status == KBP_OK; i++) {
    double root = sqrt(self->tuning.lambdas[i]);
    kbp_squares_copy(scratch, &self->model.squares);
    status = kbp_squares_merge(scratch, penalty, root, self->poll);
    if (status == KBP_OK)
      status = kbp_squares_solve(scratch, solution(self, fold, i));
  }
  return status;
}

static kbp_status walk_folds(search *self, kbp_matrix penalty,
                             kbp_squares *scratch) {
  const kbp_tuning *tuning = &self->tuning;
  kbp_status status = KBP_OK;
  for (size_t fold = 0, seen = 0; fold < tuning->fold_count && !status;
       fold++) {
    size_t trained = tuning->folds[fold].trained;
    kbp_examples more = kbp_examples_slice(tuning->examples, seen, trained);
    seen = trained;
    status = kbp_features_append(&self->model, more, self->poll);
    if (status == KBP_OK)
      status = solve_penalized(self, fold, penalty, scratch);
    if (status == KBP_OK)
      status = score(self, fold);
  }
  return status;
}

static kbp_status search_features(search *self) {
  kbp_model *model = &self->model;
  kbp_status status =
      kbp_features_start(model, self->tuning.examples.x, 1, self->poll);
  if (status != KBP_OK)
    return status;
  kbp_squares penalty = model->squares, scratch = {0};
  status = kbp_squares_start(&model->squares, penalty.terms, penalty.outputs);
  if (status == KBP_OK)
    status = kbp_squares_start(&scratch, penalty.terms, penalty.outputs);
  if (status == KBP_OK)
    status = walk_folds(self, penalty.triangle, &scratch);
  kbp_squares_free(&penalty);
  kbp_squares_free(&scratch);
  return status;
}

/* Renumbers the folds to count only rows that have weight. Returns the weight
 * that they score, over all outputs. */
static double prune_folds(kbp_tuning *tuning) {
  kbp_examples all = tuning->examples;
  double weight = 0;
  for (size_t i = 0; i < tuning->fold_count; i++) {
    kbp_fold fold = tuning->folds[i];
    for (size_t row = fold.first; row < fold.end; row++)
      weight += kbp_examples_weight(all, row);
    tuning->folds[i] = (kbp_fold){kbp_examples_weighty(all, fold.trained),
                                  kbp_examples_weighty(all, fold.first),
                                  kbp_examples_weighty(all, fold.end)};
  }
  return weight * (double)all.y.cols;
}

static kbp_status run(search *self) {
  kbp_examples examples = self->tuning.examples;
  self->model.inputs = examples.x.cols;
  self->model.outputs = examples.y.cols;
  kbp_status status =
      kbp_model_keeps_rows(&self->model.settings, examples.x.rows)
          ? search_exact(self)
          : search_features(self);
  kbp_model_free(&self->model);
  for (size_t fold = 0; fold < self->tuning.fold_count; fold++)
    free(self->solutions[fold].data);
  return status;
}

kbp_status kbp_tune(kbp_model_settings settings, kbp_tuning tuning,
                    const kbp_poll *poll) {
  double weight = prune_folds(&tuning), *errors = tuning.errors;
  kbp_fold first = tuning.folds[0], last = tuning.folds[tuning.fold_count - 1];
  if (first.trained == 0 || first.first == last.end)
    return KBP_INVALID;
  memset(errors, 0, tuning.lambda_count * sizeof *errors);
  search self = {.tuning = tuning, .model.settings = settings, .poll = poll};
  kbp_example_store pruned = {0};
  kbp_status status = kbp_examples_prune(&self.tuning.examples, &pruned);
  if (status == KBP_OK)
    status = run(&self);
  kbp_example_store_free(&pruned);
  for (size_t i = 0; i < tuning.lambda_count; i++)
    errors[i] =
        status == KBP_OK && errors[i] >= 0 ? errors[i] / weight : INFINITY;
  return status;
}
