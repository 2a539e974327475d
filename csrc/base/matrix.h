/* A view of doubles in row-major order. It owns nothing. */
#ifndef KBP_BASE_MATRIX_H
#define KBP_BASE_MATRIX_H

#include <stddef.h>

typedef struct {
  size_t rows, cols;
  double *data;
} kbp_matrix;

static inline double *kbp_matrix_row(kbp_matrix m, size_t row) {
  return m.data + row * m.cols;
}

/* The index of the first NaN or infinity, or `count` if there is none. */
size_t kbp_first_not_finite(const double *values, size_t count);

#endif
