#include "learn/blas.h"

#include <cblas.h>
#include <lapacke.h>

#include "base/platform.h"

/* What OpenBLAS maps for each caller, with some to spare. */
#define WORKSPACE_BYTES ((size_t)160 << 20)

/* Well under the least size of its table of workspaces. */
enum { MOST_CALLERS = 16 };

int kbp_blas_threads(void) {
  return openblas_get_num_threads();
}

const char *kbp_blas_kernel(void) {
  return openblas_get_corename();
}

/* To BLAS, which reads by columns, the triangle is an upper one. */

static void factor_side(kbp_triangle t, kbp_span rows, kbp_span cols) {
  int height = (int)(rows.end - rows.first), stride = (int)t.stride;
  int width = (int)(cols.end - cols.first), done = (int)cols.first;
  void *block = kbp_triangle_at(t, rows.first, cols.first);
  void *left = kbp_triangle_at(t, rows.first, 0);
  void *above = kbp_triangle_at(t, cols.first, 0);
  void *corner = kbp_triangle_at(t, cols.first, cols.first);
  if (t.single) {
    cblas_sgemm(CblasColMajor, CblasTrans, CblasNoTrans, width, height, done,
                -1, above, stride, left, stride, 1, block, stride);
    cblas_strsm(CblasColMajor, CblasLeft, CblasUpper, CblasTrans, CblasNonUnit,
                width, height, 1, corner, stride, block, stride);
  } else {
    cblas_dgemm(CblasColMajor, CblasTrans, CblasNoTrans, width, height, done,
                -1, above, stride, left, stride, 1, block, stride);
    cblas_dtrsm(CblasColMajor, CblasLeft, CblasUpper, CblasTrans, CblasNonUnit,
                width, height, 1, corner, stride, block, stride);
  }
}

static bool factor_corner(kbp_triangle t, kbp_span rows) {
  int size = (int)(rows.end - rows.first), stride = (int)t.stride;
  int done = (int)rows.first;
  void *left = kbp_triangle_at(t, rows.first, 0);
  void *corner = kbp_triangle_at(t, rows.first, rows.first);
  if (t.single) {
    cblas_ssyrk(CblasColMajor, CblasUpper, CblasTrans, size, done, -1, left,
                stride, 1, corner, stride);
    return !LAPACKE_spotrf_work(LAPACK_COL_MAJOR, 'U', size, corner, stride);
  }
  cblas_dsyrk(CblasColMajor, CblasUpper, CblasTrans, size, done, -1, left,
              stride, 1, corner, stride);
  return !LAPACKE_dpotrf_work(LAPACK_COL_MAJOR, 'U', size, corner, stride);
}

kbp_status kbp_blas_factor_block(kbp_triangle t, kbp_span rows, kbp_span cols) {
  /* With threads of its own, it has the cores busy with one caller. */
  size_t callers =
      kbp_platform_gate_enter(kbp_blas_threads() > 1 ? 1 : MOST_CALLERS);
  kbp_status status = KBP_OK;
  if (!kbp_platform_can_map(callers * WORKSPACE_BYTES))
    status = KBP_NOMEM;
  else if (cols.first < rows.first)
    factor_side(t, rows, cols);
  else if (!factor_corner(t, rows))
    status = KBP_SINGULAR;
  kbp_platform_gate_leave();
  return status;
}
