#include "cvar/risk.h"

#include <math.h>
#include <string.h>

#include "measure/tail.h"

double kbp_value_at_risk(const double *costs, size_t count, double q,
                         double *scratch) {
  double rank = ceil((1 - q) * (double)count - 1e-9);
  size_t place = rank > 1 ? (size_t)rank - 1 : 0;
  memcpy(scratch, costs, count * sizeof *costs);
  kbp_tail_partition(scratch, count, place);
  return scratch[place];
}

/* The mean of max(cost - origin, least). */
static double mean_above(const double *costs, size_t count, double origin,
                         double least) {
  double sum = 0;
  for (size_t i = 0; i < count; i++)
    sum += costs[i] - origin > least ? costs[i] - origin : least;
  return sum / (double)count;
}

/* The standard error of that mean. */
static double error_above(const double *costs, size_t count, double origin,
                          double least, size_t blocks) {
  double whole = mean_above(costs, count, origin, least), squares = 0;
  for (size_t block = 0; block < blocks; block++) {
    size_t first = count * block / blocks, end = count * (block + 1) / blocks;
    double gap = mean_above(costs + first, end - first, origin, least) - whole;
    squares += gap * gap;
  }
  return blocks > 1 ? sqrt(squares / (double)(blocks * (blocks - 1)))
                    : INFINITY;
}

kbp_risk kbp_risk_measure(const double *costs, size_t count, double q,
                          size_t blocks, double *scratch) {
  double var = kbp_value_at_risk(costs, count, q, scratch);
  return (kbp_risk){
      .mean = var + mean_above(costs, count, var, -INFINITY),
      .var = var,
      .cvar = var + mean_above(costs, count, var, 0) / q,
      .mean_error = error_above(costs, count, var, -INFINITY, blocks),
      .cvar_error = error_above(costs, count, var, 0, blocks) / q};
}
