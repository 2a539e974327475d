#include "learn/vector.h"

/* Adds the upper half of a tile to the lower, until one number is left. */
KBP_INLINE double fold(kbp_lanes *sums) {
  KBP_UNROLL
  for (size_t half = KBP_TILE_VECTORS / 2; half > 0; half /= 2) {
    KBP_UNROLL
    for (size_t v = 0; v < half; v++)
      sums[v] += sums[v + half];
  }
  KBP_UNROLL
  for (size_t half = KBP_LANES / 2; half > 0; half /= 2) {
    KBP_UNROLL
    for (size_t lane = 0; lane < half; lane++)
      sums[0][lane] += sums[0][lane + half];
  }
  return sums[0][0];
}

double KBP_LEVEL(kbp_dot)(const double *x, const double *y, size_t count) {
  kbp_lanes sums[KBP_TILE_VECTORS] = {{0}};
  size_t i = 0;
  for (; i + KBP_LEARN_TILE <= count; i += KBP_LEARN_TILE) {
    KBP_UNROLL
    for (size_t v = 0; v < KBP_TILE_VECTORS; v++)
      sums[v] += kbp_lanes_load(x + i + v * KBP_LANES) *
                 kbp_lanes_load(y + i + v * KBP_LANES);
  }
  double rest = 0;
  for (; i < count; i++)
    rest += x[i] * y[i];
  return fold(sums) + rest;
}

bool KBP_LEVEL(kbp_all_within)(const double *x, size_t count, double bound) {
  kbp_mask within = ~(kbp_mask){0};
  size_t i = 0;
  for (; i + KBP_LANES <= count; i += KBP_LANES)
    within &= (kbp_mask)(kbp_lanes_abs(kbp_lanes_load(x + i)) <= bound);
  bool all = kbp_mask_bits(~within) == 0;
  for (; i < count; i++)
    all &= fabs(x[i]) <= bound;
  return all;
}

void KBP_LEVEL(kbp_add_scaled)(double *y, double scale, const double *x,
                               size_t count) {
  size_t i = 0;
  for (; i + KBP_LANES <= count; i += KBP_LANES)
    kbp_lanes_store(y + i,
                    kbp_lanes_load(y + i) + scale * kbp_lanes_load(x + i));
  for (; i < count; i++)
    y[i] += scale * x[i];
}

void KBP_LEVEL(kbp_raise_bounds)(double *bounds, const double *x,
                                 size_t count) {
  size_t i = 0;
  for (; i + KBP_LANES <= count; i += KBP_LANES) {
    kbp_lanes size = kbp_lanes_abs(kbp_lanes_load(x + i));
    kbp_lanes_store(bounds + i,
                    kbp_lanes_max(size, kbp_lanes_load(bounds + i)));
  }
  for (; i < count; i++)
    bounds[i] = fabs(x[i]) > bounds[i] ? fabs(x[i]) : bounds[i];
}

void KBP_LEVEL(kbp_narrow)(float *to, const double *from, size_t count) {
  const double least = 1e-19;
  size_t i = 0;
  for (; i + KBP_LANES <= count; i += KBP_LANES) {
    kbp_lanes x = kbp_lanes_load(from + i);
    x = kbp_lanes_select(kbp_lanes_abs(x) < least, kbp_lanes_fill(0), x);
    kbp_floats narrow = __builtin_convertvector(x, kbp_floats);
    memcpy(to + i, &narrow, sizeof narrow);
  }
  for (; i < count; i++)
    to[i] = fabs(from[i]) < least ? 0 : (float)from[i];
}
