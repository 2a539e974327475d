#include "learn/system.h"

#include <float.h>
#include <stdlib.h>

#include "base/memory.h"
#include "learn/cholesky.h"
#include "learn/parallel.h"

/* A factor in floats saves time from this many rows for each solution. */
enum { ROWS_A_VECTOR = 200 };

/* Kernel values are made for this many centers at a time, to stay in cache. */
enum { CHUNK = 128 };

static double ridge(const kbp_system *system, size_t row) {
  return system->lambda / kbp_examples_weight(system->examples, row);
}

typedef struct {
  const kbp_system *system;
  const kbp_kernel *kernel;
  const kbp_centers *centers;
  kbp_triangle to;
  size_t first;
} row_job;

static kbp_status fill_rows(const void *context, kbp_range range) {
  const row_job *job = context;
  size_t first = job->first + range.first, end = job->first + range.end;
  kbp_status status = KBP_OK;
  for (size_t col = 0; col < end; col += CHUNK)
    for (size_t row = first > col ? first : col; row < end && !status; row++)
      status = kbp_kernel_row(job->kernel, job->centers, col,
                              kbp_least(col + CHUNK, row + 1),
                              kbp_matrix_row(job->centers->points, row),
                              kbp_triangle_at(job->to, row, col));
  return status;
}

kbp_status kbp_system_fill(const kbp_system *system, const kbp_kernel *kernel,
                           const kbp_centers *centers, size_t first,
                           const kbp_poll *poll) {
  kbp_matrix x = system->examples.x;
  row_job job = {system, kernel, centers, system->gram, first};
  size_t cost = (first + x.rows) / 2 * kbp_kernel_cost(kernel, x.cols);
  kbp_loop loop = {fill_rows, &job, x.rows - first, cost,
                   kernel->kind == KBP_KERNEL_CUSTOM};
  return kbp_loop_run(loop, poll);
}

static kbp_status load_rows(const void *context, kbp_range range) {
  const row_job *job = context;
  size_t first = job->first + range.first, end = job->first + range.end;
  for (size_t row = first; row < end; row++) {
    const double *from = kbp_triangle_at(job->system->gram, row, 0);
    void *to = kbp_triangle_at(job->to, row, 0);
    double diagonal = from[row] + ridge(job->system, row);
    if (job->to.single) {
      KBP_BEST(kbp_narrow)(to, from, row);
      ((float *)to)[row] = (float)diagonal;
    } else {
      memmove(to, from, row * sizeof *from);
      ((double *)to)[row] = diagonal;
    }
  }
  return KBP_OK;
}

kbp_status kbp_system_factor(const kbp_system *system, kbp_triangle factor,
                             size_t first, const kbp_poll *poll) {
  size_t rows = system->examples.x.rows;
  row_job job = {.system = system, .to = factor, .first = first};
  kbp_loop loop = {load_rows, &job, rows - first, 4 * rows, false};
  kbp_status status = kbp_loop_run(loop, poll);
  return status ? status : kbp_cholesky_extend(factor, first, rows, poll);
}

bool kbp_system_suits_single(const kbp_system *system, double vectors) {
  size_t rows = system->examples.x.rows;
  if ((double)rows < ROWS_A_VECTOR * (vectors + 1))
    return false;
  double condition = 0; /* a bound, once the ridge is scaled to 1 */
  for (size_t row = 0; row < rows; row++) {
    double added = ridge(system, row);
    if (added < 1e-15 || added > 1e15)
      return false;
    condition += fabs(kbp_triangle_get(system->gram, row, row)) / added;
  }
  return condition * FLT_EPSILON < 4;
}

void kbp_system_targets(const kbp_system *system, size_t first, size_t end,
                        kbp_matrix to) {
  for (size_t row = first; row < end; row++) {
    const double *targets = kbp_matrix_row(system->examples.y, row);
    for (size_t output = 0; output < to.rows; output++)
      kbp_matrix_row(to, output)[row] = targets[output];
  }
}

static void substitute(kbp_triangle factor, kbp_matrix x) {
  KBP_BEST(kbp_triangle_forward)(factor, 0, x.cols, x);
  KBP_BEST(kbp_triangle_backward)(factor, x.cols, x);
}

static void find_residual(const kbp_system *system, kbp_matrix solution,
                          kbp_matrix residual) {
  size_t rows = solution.cols;
  kbp_system_targets(system, 0, rows, residual);
  for (size_t i = 0; i < solution.rows * rows; i++)
    residual.data[i] -= ridge(system, i % rows) * solution.data[i];
  KBP_BEST(kbp_triangle_subtract)(system->gram, rows, solution, residual);
}

/* Adds a step, and returns its largest relative size over the outputs. */
static double take_step(kbp_matrix solution, kbp_matrix step) {
  double largest = 0;
  for (size_t output = 0; output < step.rows; output++) {
    double *x = kbp_matrix_row(solution, output), moved = 0, size = DBL_MIN;
    const double *change = kbp_matrix_row(step, output);
    for (size_t i = 0; i < step.cols; i++) {
      x[i] += change[i];
      moved += fabs(change[i]);
      size += fabs(x[i]);
    }
    largest = moved / size <= largest ? largest : moved / size;
  }
  return largest;
}

/* Steps shrink by a steady rate, which foretells the error after the last. */
static kbp_status refine(const kbp_system *system, kbp_triangle factor,
                         kbp_matrix solution, kbp_matrix step,
                         const kbp_poll *poll) {
  double last = 1;
  while (kbp_poll_proceed(poll, 0, 1)) {
    find_residual(system, solution, step);
    substitute(factor, step);
    double size = take_step(solution, step), rate = size / last;
    if (size * rate <= system->tolerance)
      return KBP_OK;
    if (!(rate < 0.25))
      return KBP_SINGULAR;
    last = size;
  }
  return KBP_STOPPED;
}

kbp_status kbp_system_solve(const kbp_system *system, kbp_triangle factor,
                            kbp_matrix solution, const kbp_poll *poll) {
  kbp_system_targets(system, 0, solution.cols, solution);
  substitute(factor, solution);
  if (!factor.single)
    return KBP_OK;
  kbp_matrix step = solution;
  step.data = kbp_alloc(step.rows * step.cols, sizeof(double));
  kbp_status status =
      step.data ? refine(system, factor, solution, step, poll) : KBP_NOMEM;
  free(step.data);
  return status;
}
