/* What sampling needs beyond base/elementary.h, good to ten digits or more. The
 * bits are the same at every vector level, so a seed means one run. */
#ifndef KBP_CVAR_ELEMENTARY_H
#define KBP_CVAR_ELEMENTARY_H

#include "base/elementary.h"

/* `x` where the mask is set, and 0 elsewhere. */
KBP_INLINE kbp_lanes kbp_lanes_where(kbp_mask mask, double x) {
  return (kbp_lanes)(mask & (kbp_mask)kbp_lanes_fill(x));
}

/* Two adjacent numbers for each lane, from a place of its own. */
typedef struct {
  kbp_lanes first, second;
} kbp_pair;

KBP_INLINE kbp_pair kbp_pair_load(const double *const from[KBP_LANES]) {
#ifdef KBP_LEVEL_AVX2
  kbp_lanes even = _mm256_loadu2_m128d(from[2], from[0]);
  kbp_lanes odd = _mm256_loadu2_m128d(from[3], from[1]);
  return (kbp_pair){_mm256_unpacklo_pd(even, odd),
                    _mm256_unpackhi_pd(even, odd)};
#else
  return (kbp_pair){{from[0][0], from[1][0]}, {from[0][1], from[1][1]}};
#endif
}

/* Stores the first lane, or all of them. */
KBP_INLINE void kbp_pair_store(double *const to[KBP_LANES], kbp_pair x,
                               size_t lanes) {
#ifdef KBP_LEVEL_AVX2
  kbp_lanes even = _mm256_unpacklo_pd(x.first, x.second);
  if (lanes == 1) {
    _mm_storeu_pd(to[0], _mm256_castpd256_pd128(even));
  } else {
    _mm256_storeu2_m128d(to[2], to[0], even);
    _mm256_storeu2_m128d(to[3], to[1], _mm256_unpackhi_pd(x.first, x.second));
  }
#else
  for (size_t lane = 0; lane < lanes; lane++)
    kbp_lanes_store(to[lane], (kbp_lanes){x.first[lane], x.second[lane]});
#endif
}

KBP_INLINE kbp_lanes kbp_lanes_clamp(kbp_lanes x, double low, double high) {
  return kbp_lanes_min(kbp_lanes_max(x, kbp_lanes_fill(low)),
                       kbp_lanes_fill(high));
}

/* For x from -700 to 700: a power of two, times Pade's approximant of degree 4
 * to the exponential of the rest. */
KBP_INLINE kbp_lanes kbp_lanes_quick_exp(kbp_lanes x) {
  const double log2_e = 0x1.71547652b82fep0;
  kbp_lanes power = x * log2_e + KBP_ROUNDER;
  kbp_lanes rest = x - (power - KBP_ROUNDER) * KBP_LOG_2, square = rest * rest;
  kbp_lanes even = (square + 180) * square + 1680;
  kbp_lanes odd = (20 * square + 840) * rest;
  kbp_bits bits = (kbp_bits)((even + odd) / (even - odd));
  return (kbp_lanes)(bits + ((kbp_bits)power << 52));
}

/* For x from -pi/2 to pi/2, as is the cosine. */
KBP_INLINE kbp_lanes kbp_lanes_sin(kbp_lanes x) {
  static const double taylor[] = {
      1,           -1. / 6,        1. / 120,        -1. / 5040,
      1. / 362880, -1. / 39916800, 1. / 6227020800, -1. / 1307674368000};
  return x * kbp_lanes_polynomial(x * x, taylor, 8);
}

KBP_INLINE kbp_lanes kbp_lanes_cos(kbp_lanes x) {
  static const double taylor[] = {
      1,          -1. / 2,       1. / 24,        -1. / 720,
      1. / 40320, -1. / 3628800, 1. / 479001600, -1. / 87178291200};
  return kbp_lanes_polynomial(x * x, taylor, 8);
}

#endif
