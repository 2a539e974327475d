#include "measure/density.h"

#include <math.h>
#include <string.h>

/* The weight that each of `bins` gives one of `cells`. The kernel is reflected
 * at both ends, where the sample was cut off, so no mass is lost there. */
static void weigh(double *weights, size_t bins, size_t cell, size_t cells,
                  double bandwidth) {
  double span = (double)bins / (double)cells, scale = 1 / (bandwidth * sqrt(2));
  double low = (double)cell * span, high = low + span;
  for (size_t bin = 0; bin < bins; bin++) {
    double at = (double)bin + 0.5;
    double images[] = {at, -at, 2 * (double)bins - at};
    weights[bin] = 0;
    for (int i = 0; i < 3; i++)
      if (fabs(images[i] - low) < span + 6 * bandwidth)
        weights[bin] +=
            (erf((high - images[i]) * scale) - erf((low - images[i]) * scale)) /
            2;
  }
}

void kbp_density_smooth(kbp_matrix counts, double row_bandwidth,
                        double col_bandwidth, kbp_matrix out, double *scratch) {
  kbp_matrix narrow = {counts.rows, out.cols, scratch};
  double *weights = scratch + narrow.rows * narrow.cols, total = 0;
  for (size_t i = 0; i < counts.rows * counts.cols; i++)
    total += counts.data[i];
  memset(narrow.data, 0, narrow.rows * narrow.cols * sizeof(double));
  memset(out.data, 0, out.rows * out.cols * sizeof(double));
  for (size_t col = 0; col < out.cols && total > 0; col++) {
    weigh(weights, counts.cols, col, out.cols, col_bandwidth);
    for (size_t bin = 0; bin < counts.cols; bin++)
      for (size_t row = 0; weights[bin] > 0 && row < counts.rows; row++)
        kbp_matrix_row(narrow, row)[col] +=
            weights[bin] * kbp_matrix_row(counts, row)[bin];
  }
  for (size_t row = 0; row < out.rows && total > 0; row++) {
    weigh(weights, counts.rows, row, out.rows, row_bandwidth);
    for (size_t bin = 0; bin < counts.rows; bin++)
      for (size_t col = 0; weights[bin] > 0 && col < out.cols; col++)
        kbp_matrix_row(out, row)[col] +=
            weights[bin] / total * kbp_matrix_row(narrow, bin)[col];
  }
}
