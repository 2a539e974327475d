#include "series/features.h"

#include <math.h>

/* A spread under this share of the centre is rounding residue. */
#define RESIDUE 1e-10

double kbp_features_volatility(kbp_matrix returns) {
  size_t count = returns.rows * returns.cols;
  double squares = 0;
  for (size_t i = 0; i < count; i++)
    squares += returns.data[i] * returns.data[i];
  return sqrt(squares / (double)count);
}

double kbp_features_risk(kbp_matrix returns, const double *position) {
  double squares = 0;
  for (size_t row = 0; row < returns.rows; row++) {
    double earned = 0;
    for (size_t col = 0; col < returns.cols; col++)
      earned += position[col] * kbp_matrix_row(returns, row)[col];
    squares += earned * earned;
  }
  return sqrt(squares / (double)returns.rows);
}

static void find_means(kbp_matrix x, double *means) {
  for (size_t row = 0; row < x.rows; row++)
    for (size_t col = 0; col < x.cols; col++)
      means[col] += kbp_matrix_row(x, row)[col];
  for (size_t col = 0; col < x.cols; col++)
    means[col] /= (double)x.rows;
}

void kbp_features_moments(kbp_matrix x, bool centred, double *centre,
                          double *scale) {
  for (size_t col = 0; col < x.cols; col++)
    centre[col] = scale[col] = 0;
  if (centred)
    find_means(x, centre);
  for (size_t row = 0; row < x.rows; row++)
    for (size_t col = 0; col < x.cols; col++) {
      double distance = kbp_matrix_row(x, row)[col] - centre[col];
      scale[col] += distance * distance;
    }
  for (size_t col = 0; col < x.cols; col++) {
    double spread = sqrt(scale[col] / (double)x.rows);
    scale[col] = spread > RESIDUE * fabs(centre[col]) ? spread : 1;
  }
}

void kbp_features_gather(kbp_matrix x, kbp_matrix layout, kbp_matrix out) {
  size_t cells = layout.rows * layout.cols;
  for (size_t row = 0; row < x.rows; row++) {
    const double *values = kbp_matrix_row(x, row);
    for (size_t cell = 0; cell < cells; cell++)
      out.data[row * cells + cell] = values[(size_t)layout.data[cell] - 1];
  }
}

void kbp_features_standardise(kbp_matrix x, const double *centre,
                              const double *scale) {
  for (size_t row = 0; row < x.rows; row++) {
    double *values = kbp_matrix_row(x, row);
    for (size_t col = 0; col < x.cols; col++)
      values[col] = (values[col] - centre[col]) / scale[col];
  }
}
