/* Every call into OpenBLAS. Left to itself it retries for ever when it cannot
 * allocate, ends the process when too many threads call it, and can hang if one
 * forks while another is inside. */
#ifndef KBP_LEARN_BLAS_H
#define KBP_LEARN_BLAS_H

#include "base/status.h"
#include "learn/triangle.h"

/* How many threads it uses, which the rest of a fit follows. */
int kbp_blas_threads(void);

/* The kernel that it chose for this processor. */
const char *kbp_blas_kernel(void);

/* Rows or columns, from `first` to before `end`. */
typedef struct {
  size_t first, end;
} kbp_span;

/* Turns one block of a symmetric matrix into that block of its Cholesky factor,
 * once those above it and to its left are done. It lies left of the diagonal,
 * or is square and on it. Returns KBP_SINGULAR if a pivot fails, and
 * KBP_NOMEM, with nothing done, if OpenBLAS might run out of memory. */
kbp_status kbp_blas_factor_block(kbp_triangle t, kbp_span rows, kbp_span cols);

#endif
