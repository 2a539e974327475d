/* Exponentials and logarithms in lanes, good to three units in the last place.
 * Unlike a library's, they give the same bits at every vector level and on
 * every platform. */
#ifndef KBP_BASE_ELEMENTARY_H
#define KBP_BASE_ELEMENTARY_H

#include <float.h>

#include "base/lanes.h"

typedef uint64_t kbp_bits __attribute__((vector_size(8 * KBP_LANES)));

/* Added to a small number, rounds it to a whole one in the low bits. */
#define KBP_ROUNDER 0x1.8p52

#define KBP_LOG_2 0x1.62e42fefa39efp-1

/* e^x is a normal number where |x| is less. */
#define KBP_EXP_RANGE 708.0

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

/* e^x = power * (1 + rest), where `power` is a power of two. */
typedef struct {
  kbp_lanes power, rest;
} kbp_exponential;

/* The first half of the work: e^x = power * e^rest, with a small `rest`. */
KBP_INLINE kbp_exponential kbp_lanes_reduce(kbp_lanes x) {
  const double log2_high = 0x1.62e42feep-1, log2_low = 0x1.a39ef35793c76p-33;
  const double rounder = KBP_ROUNDER + 1023; /* leaves a biased exponent */
  kbp_lanes shifted = x * 0x1.71547652b82fep0 + rounder;
  kbp_lanes whole = shifted - rounder;
  kbp_lanes r = (x - whole * log2_high) - whole * log2_low;
  return (kbp_exponential){(kbp_lanes)((kbp_bits)shifted << 52), r};
}

/* The second half: e^r - 1, for such a `rest`. */
KBP_INLINE kbp_lanes kbp_lanes_expm1_reduced(kbp_lanes r) {
  kbp_lanes r2 = r * r, r4 = r2 * r2;
  kbp_lanes low = (1. / 2 + r * (1. / 6)) + r2 * (1. / 24 + r * (1. / 120));
  kbp_lanes middle =
      (1. / 720 + r * (1. / 5040)) + r2 * (1. / 40320 + r * (1. / 362880));
  kbp_lanes high = (1. / 3628800 + r * (1. / 39916800)) + r2 * (1. / 479001600);
  return r + r2 * (low + r4 * (middle + r4 * high));
}

KBP_INLINE kbp_exponential kbp_lanes_exponential(kbp_lanes x) {
  kbp_exponential e = kbp_lanes_reduce(x);
  return (kbp_exponential){e.power, kbp_lanes_expm1_reduced(e.rest)};
}

/* For |x| under KBP_EXP_RANGE. */
KBP_INLINE kbp_lanes kbp_lanes_exp_in_range(kbp_lanes x) {
  kbp_exponential e = kbp_lanes_exponential(x);
  return (1 + e.rest) * e.power;
}

/* For a positive normal x. With x = 2^k m and m near 1, log m is twice the
 * inverse hyperbolic tangent of (m - 1) / (m + 1). */
KBP_INLINE kbp_lanes kbp_lanes_log_in_range(kbp_lanes x) {
  static const double taylor[] = {2,       2. / 3,  2. / 5,  2. / 7,  2. / 9,
                                  2. / 11, 2. / 13, 2. / 15, 2. / 17, 2. / 19};
  const uint64_t one = 0x3ff0000000000000, root_half = 0x3fe6a09e667f3bcd;
  kbp_bits biased = ((kbp_bits)x + (one - root_half)) >> 52;
  kbp_lanes m = (kbp_lanes)((kbp_bits)x - (biased << 52) + one);
  kbp_lanes k = (kbp_lanes)(biased + (kbp_bits)kbp_lanes_fill(KBP_ROUNDER)) -
                (KBP_ROUNDER + 1023);
  kbp_lanes ratio = (m - 1) / (m + 1);
  return k * KBP_LOG_2 +
         ratio * kbp_lanes_polynomial(ratio * ratio, taylor, 10);
}

/* `y`, with the lanes that are out of range left to the library. */
KBP_INLINE kbp_lanes kbp_lanes_mend(kbp_lanes y, kbp_mask in_range,
                                    double (*function)(double), kbp_lanes x) {
  if (__builtin_expect(kbp_mask_bits(~in_range), 0))
    for (int i = 0; i < KBP_LANES; i++)
      y[i] = in_range[i] ? y[i] : function(x[i]);
  return y;
}

/* These take any x. */

KBP_INLINE kbp_lanes kbp_lanes_exp(kbp_lanes x) {
  return kbp_lanes_mend(kbp_lanes_exp_in_range(x),
                        kbp_lanes_abs(x) < KBP_EXP_RANGE, exp, x);
}

KBP_INLINE kbp_lanes kbp_lanes_expm1(kbp_lanes x) {
  kbp_exponential e = kbp_lanes_exponential(x);
  return kbp_lanes_mend(e.rest * e.power + (e.power - 1),
                        kbp_lanes_abs(x) < KBP_EXP_RANGE, expm1, x);
}

KBP_INLINE kbp_lanes kbp_lanes_log(kbp_lanes x) {
  return kbp_lanes_mend(kbp_lanes_log_in_range(x),
                        (x >= DBL_MIN) & (x <= DBL_MAX), log, x);
}

#endif
