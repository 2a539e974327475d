#include "learn/cholesky.h"

#include <cblas.h>
#include <float.h>
#include <lapacke.h>

/* BLAS gets BLOCK rows at a time, with a poll between. It starts by copying
 * the whole factor, which FEW rows do not repay. */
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

/* To BLAS, which reads by columns, the triangle is an upper one. */
static bool factor_block(kbp_triangle t, size_t first, size_t end) {
  int old = (int)first, rows = (int)(end - first), stride = (int)t.stride;
  void *side = kbp_triangle_at(t, first, 0);
  void *corner = kbp_triangle_at(t, first, first);
  if (t.single) {
    cblas_strsm(CblasColMajor, CblasLeft, CblasUpper, CblasTrans, CblasNonUnit,
                old, rows, 1, t.data, stride, side, stride);
    cblas_ssyrk(CblasColMajor, CblasUpper, CblasTrans, rows, old, -1, side,
                stride, 1, corner, stride);
    return !LAPACKE_spotrf_work(LAPACK_COL_MAJOR, 'U', rows, corner, stride);
  }
  cblas_dtrsm(CblasColMajor, CblasLeft, CblasUpper, CblasTrans, CblasNonUnit,
              old, rows, 1, t.data, stride, side, stride);
  cblas_dsyrk(CblasColMajor, CblasUpper, CblasTrans, rows, old, -1, side,
              stride, 1, corner, stride);
  return !LAPACKE_dpotrf_work(LAPACK_COL_MAJOR, 'U', rows, corner, stride);
}

static kbp_status extend_block(kbp_triangle t, size_t first, size_t end) {
  double diagonal[BLOCK];
  for (size_t row = first; row < end; row++)
    diagonal[row - first] = kbp_triangle_get(t, row, row);
  bool sound = factor_block(t, first, end);
  for (size_t row = first; row < end && sound; row++) {
    double pivot = kbp_triangle_get(t, row, row);
    sound = is_sound(pivot * pivot, diagonal[row - first], row);
  }
  return sound ? KBP_OK : KBP_SINGULAR;
}

kbp_status kbp_cholesky_extend(kbp_triangle t, size_t first, size_t end,
                               const kbp_poll *poll) {
  if (!t.single && end - first <= FEW)
    return extend_few(t, first, end);
  kbp_status status = KBP_OK;
  for (; first < end && status == KBP_OK; first += BLOCK)
    status = kbp_poll_proceed(poll, (double)first, (double)end)
                 ? extend_block(t, first, kbp_least(first + BLOCK, end))
                 : KBP_STOPPED;
  return status;
}
