#include "base/matrix.h"

#include <math.h>

size_t kbp_first_not_finite(const double *values, size_t count) {
  size_t i = 0;
  while (i < count && isfinite(values[i]))
    i++;
  return i;
}
