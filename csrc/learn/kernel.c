#include "learn/kernel.h"

#include <stdlib.h>

#include "base/memory.h"
#include "learn/examples.h"
#include "learn/parallel.h"

/* An expansion takes this many centers at a time, which then stay in the cache
 * for all of its rows. The order of the sums, and so their bits, rest on it. */
enum { CHUNK = 128 };

enum { EXPONENTIAL_COST = 10, CALLBACK_COST = 100 };

/* Tiles are cleared, as the unused places of the last one are read too. */
static kbp_status reserve(kbp_centers *centers, size_t count, size_t inputs) {
  if (count <= centers->capacity)
    return KBP_OK;
  size_t capacity = kbp_whole_tiles(count + centers->capacity / 2);
  size_t held = centers->points.rows, row_size = inputs * sizeof(double);
  size_t tiled_size = kbp_centers_width(inputs) * sizeof(double);
  double *points = kbp_alloc(capacity, row_size);
  double *tiles = kbp_alloc_zero(capacity, tiled_size);
  if (!points || !tiles) {
    free(points);
    free(tiles);
    return KBP_NOMEM;
  }
  if (held > 0) {
    memcpy(points, centers->points.data, held * row_size);
    memcpy(tiles, centers->tiles, kbp_whole_tiles(held) * tiled_size);
  }
  kbp_centers_free(centers);
  centers->points = (kbp_matrix){.rows = held, .cols = inputs};
  centers->points.data = points;
  centers->tiles = tiles;
  centers->capacity = capacity;
  return KBP_OK;
}

kbp_status kbp_centers_add(kbp_centers *centers, kbp_matrix points) {
  size_t inputs = points.cols;
  if (reserve(centers, centers->points.rows + points.rows, inputs) != KBP_OK)
    return KBP_NOMEM;
  for (size_t row = 0; row < points.rows; row++) {
    size_t at = centers->points.rows++, place = at % KBP_LEARN_TILE;
    const double *from = kbp_matrix_row(points, row);
    double *tile = centers->tiles + (at - place) * kbp_centers_width(inputs);
    memcpy(kbp_matrix_row(centers->points, at), from, inputs * sizeof *from);
    for (size_t input = 0; input < inputs; input++)
      tile[input * KBP_LEARN_TILE + place] = from[input];
    tile[inputs * KBP_LEARN_TILE + place] = kbp_kernel_square(from, inputs);
  }
  return KBP_OK;
}

void kbp_centers_free(kbp_centers *centers) {
  free(centers->points.data);
  free(centers->tiles);
  *centers = (kbp_centers){0};
}

kbp_status kbp_kernel_row(const kbp_kernel *kernel, const kbp_centers *centers,
                          size_t first, size_t end, const double *x,
                          double *values) {
  size_t inputs = centers->points.cols, count = end - first;
  if (kernel->kind == KBP_KERNEL_CUSTOM) {
    for (size_t i = 0; i < count; i++) {
      const double *center = kbp_matrix_row(centers->points, first + i);
      if (!kernel->custom(kernel->context, x, center, inputs, &values[i]))
        return KBP_STOPPED;
    }
  } else {
    const double *tiles = centers->tiles + first * kbp_centers_width(inputs);
    KBP_WIDEST(kbp_kernel_tiles)(kernel, tiles, count, x, inputs, values);
  }
  bool bounded = kernel->kind == KBP_KERNEL_GAUSSIAN ||
                 kernel->kind == KBP_KERNEL_LAPLACIAN;
  double bound = KBP_MAX_MAGNITUDE * KBP_MAX_MAGNITUDE;
  return bounded || KBP_BEST(kbp_all_within)(values, count, bound)
             ? KBP_OK
             : KBP_NOT_FINITE;
}

size_t kbp_kernel_cost(const kbp_kernel *kernel, size_t inputs) {
  size_t cost = inputs + EXPONENTIAL_COST;
  return kernel->kind == KBP_KERNEL_CUSTOM ? CALLBACK_COST * cost : cost;
}

typedef struct {
  const kbp_kernel *kernel;
  const kbp_centers *centers;
  kbp_matrix coefficients, x, out;
} expansion;

static kbp_status add_chunk(const expansion *job, size_t row, size_t first) {
  double values[CHUNK], *out = kbp_matrix_row(job->out, row);
  size_t end = kbp_least(first + CHUNK, job->coefficients.cols);
  kbp_status status = kbp_kernel_row(job->kernel, job->centers, first, end,
                                     kbp_matrix_row(job->x, row), values);
  for (size_t j = 0; j < job->out.cols && status == KBP_OK; j++) {
    const double *weights = kbp_matrix_row(job->coefficients, j) + first;
    out[j] += KBP_WIDEST(kbp_dot)(values, weights, end - first);
  }
  return status;
}

static kbp_status expand_rows(const void *context, kbp_range range) {
  const expansion *job = context;
  size_t first = range.first, end = range.end;
  memset(kbp_matrix_row(job->out, first), 0,
         (end - first) * job->out.cols * sizeof(double));
  kbp_status status = KBP_OK;
  for (size_t center = 0; center < job->coefficients.cols; center += CHUNK)
    for (size_t row = first; row < end && status == KBP_OK; row++)
      status = add_chunk(job, row, center);
  return status;
}

kbp_status kbp_kernel_expand(const kbp_kernel *kernel,
                             const kbp_centers *centers,
                             kbp_matrix coefficients, kbp_matrix x,
                             kbp_matrix out, const kbp_poll *poll) {
  expansion job = {kernel, centers, coefficients, x, out};
  size_t each = kbp_kernel_cost(kernel, x.cols) + out.cols;
  kbp_loop loop = {expand_rows, &job, x.rows, coefficients.cols * each,
                   kernel->kind == KBP_KERNEL_CUSTOM};
  return kbp_loop_run(loop, poll);
}
