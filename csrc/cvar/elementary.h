/* Elementary functions in lanes, good to ten digits or more on the
 * ranges that sampling needs. Unlike a library's, they give the same bits at
 * every vector level and on every platform, so a seed means one run. */
#ifndef KBP_CVAR_ELEMENTARY_H
#define KBP_CVAR_ELEMENTARY_H

#include "base/lanes.h"

typedef uint64_t kbp_bits __attribute__((vector_size(8 * KBP_LANES)));

#define KBP_UNROLL _Pragma("GCC unroll 16")

/* Added to a small number, rounds it to a whole one in the low bits. */
#define KBP_ROUNDER 0x1.8p52

#define KBP_LOG_2 0x1.62e42fefa39efp-1

/* `x` where the mask is set, and 0 elsewhere. */
KBP_INLINE kbp_lanes kbp_lanes_where(kbp_mask mask, double x) {
  return (kbp_lanes)(mask & (kbp_mask)kbp_lanes_fill(x));
}

KBP_INLINE kbp_lanes kbp_lanes_clamp(kbp_lanes x, double low, double high) {
  return kbp_lanes_min(kbp_lanes_max(x, kbp_lanes_fill(low)),
                       kbp_lanes_fill(high));
}

/* The sum of c[i] x^i, for an even count of up to 16. Estrin's scheme, unlike
 * Horner's, has a short chain of dependent operations. */
KBP_INLINE kbp_lanes kbp_lanes_polynomial(kbp_lanes x, const double *c,
                                          int count) {
  kbp_lanes term[8];
  KBP_UNROLL
  for (int i = 0; i < count; i += 2)
    term[i / 2] = c[i] + c[i + 1] * x;
  KBP_UNROLL
  for (int apart = 1; apart < count / 2; apart *= 2) {
    x *= x;
    KBP_UNROLL
    for (int i = 0; i + apart < count / 2; i += 2 * apart)
      term[i] += term[i + apart] * x;
  }
  return term[0];
}

/* For x from -700 to 700: a power of two, times Pade's approximant of degree 4
 * to the exponential of the rest. */
KBP_INLINE kbp_lanes kbp_lanes_exp(kbp_lanes x) {
  const double log2_e = 0x1.71547652b82fep0;
  kbp_lanes power = x * log2_e + KBP_ROUNDER;
  kbp_lanes rest = x - (power - KBP_ROUNDER) * KBP_LOG_2, square = rest * rest;
  kbp_lanes even = (square + 180) * square + 1680;
  kbp_lanes odd = (20 * square + 840) * rest;
  kbp_bits bits = (kbp_bits)((even + odd) / (even - odd));
  return (kbp_lanes)(bits + ((kbp_bits)power << 52));
}

/* For a positive normal x. With x = 2^k m and m near 1, log m is twice the
 * inverse hyperbolic tangent of (m - 1) / (m + 1). */
KBP_INLINE kbp_lanes kbp_lanes_log(kbp_lanes x) {
  static const double taylor[] = {2,      2. / 3,  2. / 5,  2. / 7,
                                  2. / 9, 2. / 11, 2. / 13, 2. / 15};
  const uint64_t one = 0x3ff0000000000000, root_half = 0x3fe6a09e667f3bcd;
  kbp_bits biased = ((kbp_bits)x + (one - root_half)) >> 52;
  kbp_lanes m = (kbp_lanes)((kbp_bits)x - (biased << 52) + one);
  kbp_lanes k = (kbp_lanes)(biased + (kbp_bits)kbp_lanes_fill(KBP_ROUNDER)) -
                (KBP_ROUNDER + 1023);
  kbp_lanes ratio = (m - 1) / (m + 1);
  return k * KBP_LOG_2 + ratio * kbp_lanes_polynomial(ratio * ratio, taylor, 8);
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
