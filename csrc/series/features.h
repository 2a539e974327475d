/* A model's inputs: returns from prices, and their scaling and layout. */
#ifndef KBP_SERIES_FEATURES_H
#define KBP_SERIES_FEATURES_H

#include <stdbool.h>

#include "base/matrix.h"

/* The root mean square of all the returns, of which there is at least one. */
double kbp_features_volatility(kbp_matrix returns);

/* The root mean square of what `position`, a fraction for each column, would
 * have earned in each row of `returns`. */
double kbp_features_risk(kbp_matrix returns, const double *position);

/* Writes each column's centre and its root mean square distance from it. The
 * centre is the mean, or 0 unless `centred`. A column that is constant but for
 * rounding gets the scale 1. `x` has at least one row. */
void kbp_features_moments(kbp_matrix x, bool centred, double *centre,
                          double *scale);

/* Each row of `layout` lists columns of `x`, counted from 1. Every row of `x`
 * gives one row of `out` for each row of `layout`. */
void kbp_features_gather(kbp_matrix x, kbp_matrix layout, kbp_matrix out);

/* Replaces each value by (value - centre) / scale, column by column. */
void kbp_features_standardise(kbp_matrix x, const double *centre,
                              const double *scale);

#endif
