/* Lower triangles, and their products with a few vectors. These read the
 * triangle once, where BLAS would first copy it or read it once a vector. */
#ifndef KBP_LEARN_TRIANGLE_H
#define KBP_LEARN_TRIANGLE_H

#include <stdbool.h>

#include "base/matrix.h"
#include "learn/vector.h"

/* Row-major. What lies above the diagonal is never touched. */
typedef struct {
  void *data;
  size_t stride;
  bool single; /* floats, not doubles */
} kbp_triangle;

/* Room for `rows` rows; `data` is NULL on failure. Release it with free(). */
kbp_triangle kbp_triangle_alloc(size_t rows, bool single);

static inline void *kbp_triangle_at(kbp_triangle t, size_t row, size_t col) {
  size_t size = t.single ? sizeof(float) : sizeof(double);
  return (char *)t.data + (row * t.stride + col) * size;
}

static inline double kbp_triangle_get(kbp_triangle t, size_t row, size_t col) {
  const void *at = kbp_triangle_at(t, row, col);
  return t.single ? *(const float *)at : *(const double *)at;
}

/* The vectors are the rows of `x`, and L is the triangle's first `end` rows. */

/* x = inverse(L) x, where the entries before `first` are already solved. */
void KBP_LEVELS(kbp_triangle_forward,
                (kbp_triangle t, size_t first, size_t end, kbp_matrix x));

/* x = inverse(L') x */
void KBP_LEVELS(kbp_triangle_backward,
                (kbp_triangle t, size_t end, kbp_matrix x));

/* y -= A x, for the symmetric A of which L is the lower half. */
void KBP_LEVELS(kbp_triangle_subtract,
                (kbp_triangle t, size_t end, kbp_matrix x, kbp_matrix y));

#endif
