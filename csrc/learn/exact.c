#include "learn/exact.h"

#include <stdlib.h>

#include "base/memory.h"
#include "learn/system.h"

/* The relative error left in a fit's coefficients. */
#define TOLERANCE 1e-12

static kbp_system system_of(const kbp_model *model) {
  return (kbp_system){model->exact.factor, model->exact.store.view,
                      model->settings.lambda, TOLERANCE};
}

static void drop_factor(kbp_exact *exact) {
  free(exact->factor.data);
  free(exact->forward.data);
  *exact = (kbp_exact){.store = exact->store};
}

void kbp_exact_free(kbp_exact *exact) {
  drop_factor(exact);
  kbp_example_store_free(&exact->store);
}

/* Makes room for the factor of all the stored rows, and `spare` more if it
 * has to move. */
static kbp_status reserve_factor(kbp_exact *exact, size_t spare) {
  size_t rows = exact->store.view.y.rows, outputs = exact->store.view.y.cols;
  if (rows <= exact->forward.cols)
    return KBP_OK;
  size_t room = kbp_least(rows + spare, KBP_MAX_EXACT_ROWS);
  size_t done = exact->factored;
  kbp_exact larger = {
      exact->store,
      kbp_triangle_alloc(room, false),
      {outputs, room, kbp_alloc(room * outputs, sizeof(double))},
      done};
  if (!larger.factor.data || !larger.forward.data) {
    drop_factor(&larger);
    return KBP_NOMEM;
  }
  for (size_t row = 0; row < done; row++)
    memcpy(kbp_triangle_at(larger.factor, row, 0),
           kbp_triangle_at(exact->factor, row, 0), (row + 1) * sizeof(double));
  kbp_copy_columns(larger.forward, exact->forward, done);
  drop_factor(exact);
  *exact = larger;
  return KBP_OK;
}

static kbp_status store_rows(kbp_model *model, kbp_examples examples) {
  if (model->centers.points.rows + examples.x.rows > KBP_MAX_EXACT_ROWS)
    return KBP_TOO_LARGE;
  kbp_status status = kbp_example_store_add(&model->exact.store, examples);
  return status ? status : kbp_centers_add(&model->centers, examples.x);
}

/* Writes the kernel's values where the factor's missing rows belong. */
static kbp_status fill_rows(kbp_model *model, size_t spare,
                            const kbp_poll *poll) {
  if (reserve_factor(&model->exact, spare) != KBP_OK)
    return KBP_NOMEM;
  kbp_system system = system_of(model);
  return kbp_system_fill(&system, &model->settings.kernel, &model->centers,
                         model->exact.factored, poll);
}

/* Turns those values into rows of the factor. */
static kbp_status factor_rows(kbp_model *model, const kbp_poll *poll) {
  kbp_exact *exact = &model->exact;
  kbp_system system = system_of(model);
  size_t first = exact->factored, end = system.examples.x.rows;
  kbp_status status = kbp_system_factor(&system, exact->factor, first, poll);
  if (status != KBP_OK)
    return status;
  kbp_system_targets(&system, first, end, exact->forward);
  KBP_BEST(kbp_triangle_forward)(exact->factor, first, end, exact->forward);
  exact->factored = end;
  model->solved = false;
  return KBP_OK;
}

/* Solves with a factor in floats, and keeps none. KBP_SINGULAR means that it
 * takes doubles. */
static kbp_status solve_in_single(kbp_model *model, const kbp_poll *poll) {
  kbp_system system = system_of(model);
  size_t rows = system.examples.x.rows;
  if (!kbp_system_suits_single(&system, (double)model->outputs))
    return KBP_SINGULAR;
  kbp_triangle factor = kbp_triangle_alloc(rows, true);
  kbp_status status = factor.data ? kbp_model_reserve(model, rows) : KBP_NOMEM;
  if (status == KBP_OK)
    status = kbp_system_factor(&system, factor, 0, poll);
  if (status == KBP_OK)
    status = kbp_system_solve(&system, factor, model->coefficients, poll);
  free(factor.data);
  model->solved = status == KBP_OK;
  if (model->solved)
    drop_factor(&model->exact);
  return status;
}

kbp_status kbp_exact_fit(kbp_model *model, kbp_examples examples,
                         const kbp_poll *poll) {
  kbp_status status = store_rows(model, examples);
  if (status == KBP_OK)
    status = fill_rows(model, 0, poll);
  if (status == KBP_OK)
    status = solve_in_single(model, poll);
  return status == KBP_SINGULAR ? factor_rows(model, poll) : status;
}

static kbp_status add_rows(kbp_model *model, kbp_examples examples,
                           const kbp_poll *poll) {
  size_t held = model->centers.points.rows;
  kbp_status status = store_rows(model, examples);
  if (status == KBP_OK)
    status = fill_rows(model, held / 4 + KBP_LEARN_TILE, poll);
  if (status == KBP_OK)
    status = factor_rows(model, poll);
  if (status != KBP_OK) {
    kbp_example_store_cut(&model->exact.store, held);
    model->centers.points.rows = held;
  }
  return status;
}

/* The last row moves every output's coefficients along one vector, the last
 * column of inverse(factor'). `change` is zeros; `moved` takes the result. */
static void move_coefficients(const kbp_model *model, kbp_matrix change,
                              kbp_matrix moved) {
  size_t last = change.cols - 1;
  change.data[last] = 1;
  KBP_BEST(kbp_triangle_backward)(model->exact.factor, change.cols, change);
  kbp_copy_columns(moved, model->coefficients, last);
  for (size_t output = 0; output < moved.rows; output++) {
    double *row = kbp_matrix_row(moved, output);
    double scale = kbp_matrix_row(model->exact.forward, output)[last];
    KBP_BEST(kbp_add_scaled)(row, scale, change.data, change.cols);
  }
}

/* One substitution now, in place of one for each output later. It is never put
 * off, so that the bits do not depend on when the model predicts. */
static kbp_status add_one_row(kbp_model *model, kbp_examples example,
                              const kbp_poll *poll) {
  size_t rows = model->centers.points.rows + 1, outputs = model->outputs;
  double *room = kbp_alloc_zero((outputs + 1) * rows, sizeof *room);
  kbp_status status = room ? kbp_model_solve(model) : KBP_NOMEM;
  if (status == KBP_OK)
    status = add_rows(model, example, poll);
  if (status != KBP_OK) {
    free(room);
    return status;
  }
  kbp_matrix moved = {outputs, rows, room};
  move_coefficients(model, (kbp_matrix){1, rows, room + outputs * rows}, moved);
  free(model->coefficients.data);
  model->coefficients = moved;
  model->coefficient_capacity = rows;
  model->solved = true;
  return KBP_OK;
}

kbp_status kbp_exact_append(kbp_model *model, kbp_examples examples,
                            const kbp_poll *poll) {
  return examples.x.rows == 1 && model->outputs > 1
             ? add_one_row(model, examples, poll)
             : add_rows(model, examples, poll);
}

kbp_status kbp_exact_solve(kbp_model *model) {
  const kbp_exact *exact = &model->exact;
  size_t rows = exact->factored;
  if (kbp_model_reserve(model, rows) != KBP_OK)
    return KBP_NOMEM;
  kbp_copy_columns(model->coefficients, exact->forward, rows);
  KBP_BEST(kbp_triangle_backward)(exact->factor, rows, model->coefficients);
  return KBP_OK;
}

kbp_status kbp_exact_restore(kbp_model *model, kbp_model_parts parts) {
  kbp_examples examples = parts.examples;
  size_t rows = parts.coefficients.cols;
  bool agree = kbp_model_keeps_rows(&model->settings, rows) &&
               examples.x.rows == rows && examples.y.rows == rows &&
               examples.y.cols == model->outputs &&
               kbp_examples_weighty(examples, rows) == rows;
  return agree ? store_rows(model, examples) : KBP_INVALID;
}
