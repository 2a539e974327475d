#include "learn/features.h"

#include <stdlib.h>

#include "base/memory.h"
#include "learn/nystrom.h"
#include "learn/parallel.h"

/* Long inputs are cut into segments of at most BASE_SEGMENT rows and so many
 * more for each term. A round of segments runs in parallel, and is merged in
 * order, so that the bits do not depend on the threads. */
enum { ROWS_A_TERM = 8, BASE_SEGMENT = 2048, ROUND = 8 };

/* With an intercept, inputs are measured from the first row, which keeps the
 * digits of those that lie far from zero. */
static kbp_status start_linear(kbp_model *model, kbp_matrix x, double scale) {
  size_t constants = model->settings.intercept, terms = constants + x.cols;
  x.rows = 1;
  if (kbp_centers_add(&model->centers, x) != KBP_OK ||
      kbp_squares_start(&model->squares, terms, model->outputs) != KBP_OK)
    return KBP_NOMEM;
  if (!constants)
    memset(model->centers.points.data, 0, x.cols * sizeof(double));
  for (size_t term = constants; term < terms; term++)
    kbp_matrix_row(model->squares.triangle, term)[term] = scale;
  return KBP_OK;
}

kbp_status kbp_features_start(kbp_model *model, kbp_matrix x, double scale,
                              const kbp_poll *poll) {
  return model->settings.linear ? start_linear(model, x, scale)
                                : kbp_nystrom_start(model, x, scale, poll);
}

static kbp_status write_terms(const kbp_model *model, const double *x,
                              double *terms) {
  const kbp_centers *centers = &model->centers;
  if (!model->settings.linear)
    return kbp_kernel_row(&model->settings.kernel, centers, 0,
                          centers->points.rows, x, terms);
  if (model->settings.intercept)
    *terms++ = 1;
  for (size_t input = 0; input < model->inputs; input++)
    terms[input] = x[input] - centers->points.data[input];
  return KBP_OK;
}

/* Absorbs one block of rows, or on failure none. */
static kbp_status absorb_block(const kbp_model *model, kbp_examples examples,
                               kbp_squares *into) {
  size_t terms = into->terms, outputs = into->outputs;
  for (size_t i = 0; i < examples.x.rows; i++) {
    double *row = kbp_matrix_row(into->block, i);
    kbp_status status = write_terms(model, kbp_matrix_row(examples.x, i), row);
    if (status != KBP_OK)
      return status;
    memcpy(row + terms, kbp_matrix_row(examples.y, i), outputs * sizeof *row);
    double root = sqrt(kbp_examples_weight(examples, i));
    for (size_t col = 0; root != 1 && col < terms + outputs; col++)
      row[col] *= root;
  }
  KBP_BEST(kbp_squares_absorb)(into, examples.x.rows);
  return KBP_OK;
}

static kbp_status absorb_blocks(const kbp_model *model, kbp_examples examples,
                                kbp_squares *into, const kbp_poll *poll) {
  size_t rows = examples.x.rows, size = KBP_SQUARES_BLOCK;
  kbp_status status = KBP_OK;
  for (size_t i = 0; i * size < rows && status == KBP_OK; i++)
    status =
        kbp_poll_proceed(poll, (double)(i * size), (double)rows)
            ? absorb_block(model, kbp_examples_part(examples, i, size), into)
            : KBP_STOPPED;
  return status;
}

typedef struct {
  const kbp_model *model;
  kbp_examples examples;
  size_t size;
  kbp_squares *segments;
} round_job;

static kbp_status absorb_segments(const void *context, kbp_range range) {
  const round_job *job = context;
  const kbp_squares *shape = &job->model->squares;
  kbp_status status = KBP_OK;
  for (size_t i = range.first; i < range.end && status == KBP_OK; i++) {
    kbp_squares *own = &job->segments[i];
    kbp_examples rows = kbp_examples_part(job->examples, i, job->size);
    status = kbp_squares_start(own, shape->terms, shape->outputs);
    if (status == KBP_OK)
      status = absorb_blocks(job->model, rows, own, range.poll);
  }
  return status;
}

static kbp_status absorb_round(const kbp_model *model, kbp_examples examples,
                               size_t count, kbp_squares *into,
                               const kbp_poll *poll) {
  kbp_squares segments[ROUND] = {{0}};
  size_t size = (examples.x.rows + count - 1) / count;
  round_job job = {model, examples, size, segments};
  size_t cost = size * into->terms * into->triangle.cols;
  kbp_loop loop = {absorb_segments, &job, count, cost, false};
  kbp_status status = kbp_loop_run(loop, poll);
  for (size_t i = 0; i < count; i++) {
    if (status == KBP_OK)
      status = kbp_squares_merge(into, segments[i].triangle, 1, poll);
    kbp_squares_free(&segments[i]);
  }
  return status;
}

static kbp_status absorb(const kbp_model *model, kbp_examples examples,
                         kbp_squares *into, const kbp_poll *poll) {
  size_t rows = examples.x.rows;
  size_t size = BASE_SEGMENT + ROWS_A_TERM * into->terms;
  if (rows < size || model->settings.kernel.kind == KBP_KERNEL_CUSTOM)
    return absorb_blocks(model, examples, into, poll);
  kbp_status status = KBP_OK;
  for (size_t i = 0; i * ROUND * size < rows && status == KBP_OK; i++) {
    kbp_examples round = kbp_examples_part(examples, i, ROUND * size);
    size_t pairs = (round.x.rows + 2 * size - 1) / (2 * size);
    status = kbp_poll_proceed(poll, (double)(i * ROUND * size), (double)rows)
                 ? absorb_round(model, round, 2 * pairs, into, poll)
                 : KBP_STOPPED;
  }
  return status;
}

/* Several blocks go into a copy, so that a late failure leaves no trace. */
static kbp_status absorb_all_or_none(kbp_model *model, kbp_examples examples,
                                     const kbp_poll *poll) {
  kbp_squares *own = &model->squares, copy;
  kbp_status status = kbp_squares_start(&copy, own->terms, own->outputs);
  if (status == KBP_OK) {
    kbp_squares_copy(&copy, own);
    status = absorb(model, examples, &copy, poll);
  }
  if (status == KBP_OK)
    kbp_squares_copy(own, &copy);
  kbp_squares_free(&copy);
  return status;
}

kbp_status kbp_features_append(kbp_model *model, kbp_examples examples,
                               const kbp_poll *poll) {
  kbp_status status = examples.x.rows <= KBP_SQUARES_BLOCK
                          ? absorb_block(model, examples, &model->squares)
                          : absorb_all_or_none(model, examples, poll);
  if (status == KBP_OK)
    model->solved = false;
  return status;
}

kbp_status kbp_features_solve(kbp_model *model) {
  if (kbp_model_reserve(model, model->squares.terms) != KBP_OK)
    return KBP_NOMEM;
  return kbp_squares_solve(&model->squares, model->coefficients);
}

typedef struct {
  const kbp_model *model;
  kbp_matrix x, out;
} linear_job;

/* Rows go into a tile, where each output is a linear kernel of them all. */
static void apply_tile(const kbp_model *model, kbp_matrix x, kbp_matrix out,
                       double *tile) {
  static const kbp_kernel product = {.kind = KBP_KERNEL_LINEAR};
  const double *origin = model->centers.points.data;
  size_t constants = model->settings.intercept;
  for (size_t input = 0; input < x.cols; input++)
    for (size_t row = 0; row < x.rows; row++)
      tile[input * KBP_LEARN_TILE + row] =
          kbp_matrix_row(x, row)[input] - origin[input];
  for (size_t output = 0; output < out.cols; output++) {
    const double *all = kbp_matrix_row(model->coefficients, output);
    double sums[KBP_LEARN_TILE], constant = constants ? all[0] : 0;
    KBP_WIDEST(kbp_kernel_tiles)
    (&product, tile, KBP_LEARN_TILE, all + constants, x.cols, sums);
    for (size_t row = 0; row < x.rows; row++)
      kbp_matrix_row(out, row)[output] = constant + sums[row];
  }
}

static kbp_status apply_rows(const void *context, kbp_range range) {
  const linear_job *job = context;
  double *tile = kbp_alloc_zero(job->x.cols * KBP_LEARN_TILE, sizeof *tile);
  if (!tile)
    return KBP_NOMEM;
  for (size_t first = range.first; first < range.end; first += KBP_LEARN_TILE) {
    size_t stop = kbp_least(first + KBP_LEARN_TILE, range.end);
    apply_tile(job->model, kbp_row_range(job->x, first, stop),
               kbp_row_range(job->out, first, stop), tile);
  }
  free(tile);
  return KBP_OK;
}

kbp_status kbp_features_apply_linear(const kbp_model *model, kbp_matrix x,
                                     kbp_matrix out, const kbp_poll *poll) {
  linear_job job = {model, x, out};
  size_t cost = (x.cols + 4) * (out.cols + 4);
  return kbp_loop_run((kbp_loop){apply_rows, &job, x.rows, cost, false}, poll);
}

kbp_status kbp_features_restore(kbp_model *model, kbp_model_parts parts) {
  const kbp_model_settings *settings = &model->settings;
  kbp_matrix centers = parts.examples.x, triangle = parts.triangle;
  size_t terms = parts.coefficients.cols;
  bool agree =
      settings->linear
          ? centers.rows == 1 && terms == centers.cols + settings->intercept
          : centers.rows == terms && terms <= settings->rank;
  if (!agree || triangle.rows != terms ||
      triangle.cols != terms + model->outputs)
    return KBP_INVALID;
  if (kbp_squares_start(&model->squares, terms, model->outputs) != KBP_OK)
    return KBP_NOMEM;
  for (size_t term = 0; term < terms; term++)
    memcpy(kbp_matrix_row(model->squares.triangle, term) + term,
           kbp_matrix_row(triangle, term) + term,
           (triangle.cols - term) * sizeof(double));
  return kbp_centers_add(&model->centers, centers);
}
