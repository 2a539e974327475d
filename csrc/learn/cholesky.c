#include "learn/cholesky.h"

#include <float.h>

#include "learn/blas.h"

/* BLAS gets blocks of this side, with a poll between. It starts by copying the
 * whole factor, which FEW rows do not repay. */
enum { BLOCK = 512, FEW = 24 };

/* Whether a pivot's square stands clear of the rounding in its sum. */
static bool is_sound(double square, double diagonal, size_t row) {
  return square > (double)(row + 64) * DBL_EPSILON * fabs(diagonal);
}

static kbp_status extend_few(kbp_triangle t, size_t first, size_t end) {
  kbp_matrix rows = {end - first, t.stride, kbp_triangle_at(t, first, 0)};
  KBP_BEST(kbp_triangle_forward)(t, 0, first, rows);
  for (size_t at = first; at < end; at++) {
    double *row = kbp_triangle_at(t, at, 0);
    KBP_BEST(kbp_triangle_forward)(t, first, at, (kbp_matrix){1, at, row});
    double square = row[at] - KBP_BEST(kbp_dot)(row, row, at);
    if (!is_sound(square, row[at], at))
      return KBP_SINGULAR;
    row[at] = sqrt(square);
  }
  return KBP_OK;
}

static kbp_status factor_corner(kbp_triangle t, kbp_span rows) {
  double diagonal[BLOCK];
  for (size_t row = rows.first; row < rows.end; row++)
    diagonal[row - rows.first] = kbp_triangle_get(t, row, row);
  kbp_status status = kbp_blas_factor_block(t, rows, rows);
  for (size_t row = rows.first; row < rows.end && status == KBP_OK; row++) {
    double pivot = kbp_triangle_get(t, row, row);
    if (!is_sound(pivot * pivot, diagonal[row - rows.first], row))
      status = KBP_SINGULAR;
  }
  return status;
}

static kbp_status extend_block(kbp_triangle t, kbp_span rows,
                               const kbp_poll *poll) {
  kbp_status status = KBP_OK;
  for (size_t col = 0; col < rows.first && status == KBP_OK; col += BLOCK) {
    kbp_span cols = {col, kbp_least(col + BLOCK, rows.first)};
    status = kbp_poll_proceed(poll, (double)col, (double)rows.end)
                 ? kbp_blas_factor_block(t, rows, cols)
                 : KBP_STOPPED;
  }
  return status ? status : factor_corner(t, rows);
}

kbp_status kbp_cholesky_extend(kbp_triangle t, size_t first, size_t end,
                               const kbp_poll *poll) {
  if (!t.single && end - first <= FEW)
    return extend_few(t, first, end);
  kbp_status status = KBP_OK;
  for (; first < end && status == KBP_OK; first += BLOCK)
    status =
        extend_block(t, (kbp_span){first, kbp_least(first + BLOCK, end)}, poll);
  return status;
}
