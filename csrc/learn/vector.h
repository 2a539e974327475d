/* Operations on arrays that round alike at every vector level. */
#ifndef KBP_LEARN_VECTOR_H
#define KBP_LEARN_VECTOR_H

#include <stddef.h>

#include "base/lanes.h"
#include "base/matrix.h"

/* Inner loops keep this many sums side by side, whatever the lanes' width. */
enum { KBP_LEARN_TILE = 16, KBP_TILE_VECTORS = KBP_LEARN_TILE / KBP_LANES };

typedef float kbp_floats __attribute__((vector_size(4 * KBP_LANES)));

static inline size_t kbp_least(size_t a, size_t b) {
  return a < b ? a : b;
}

static inline size_t kbp_whole_tiles(size_t count) {
  return (count + KBP_LEARN_TILE - 1) / KBP_LEARN_TILE * KBP_LEARN_TILE;
}

/* A view of the rows from `first` to before `end`. */
static inline kbp_matrix kbp_row_range(kbp_matrix m, size_t first, size_t end) {
  return (kbp_matrix){end - first, m.cols, kbp_matrix_row(m, first)};
}

/* Copies the first `cols` columns of every row of `from`. */
static inline void kbp_copy_columns(kbp_matrix to, kbp_matrix from,
                                    size_t cols) {
  for (size_t row = 0; row < from.rows; row++)
    memcpy(kbp_matrix_row(to, row), kbp_matrix_row(from, row),
           cols * sizeof(double));
}

double KBP_LEVELS(kbp_dot, (const double *x, const double *y, size_t count));

/* Whether no value is NaN or larger in magnitude than `bound`. */
bool KBP_LEVELS(kbp_all_within, (const double *x, size_t count, double bound));

/* y += scale * x */
void KBP_LEVELS(kbp_add_scaled,
                (double *y, double scale, const double *x, size_t count));

/* Raises each of `bounds` to the magnitude of its `x`, where that is more. */
void KBP_LEVELS(kbp_raise_bounds,
                (double *bounds, const double *x, size_t count));

/* Rounds to floats, with zero for values whose products would be subnormal. */
void KBP_LEVELS(kbp_narrow, (float *to, const double *from, size_t count));

#endif
