/* Vector lanes, and the choice of vector level at run time.
 *
 * A file named *_lanes.c is compiled once per level. It names what it exports
 * with KBP_LEVEL(name); a header declares that with KBP_LEVELS, and callers
 * reach the best copy with KBP_BEST(name):
 *
 *   void KBP_LEVELS(kbp_scale, (double *x, size_t n));      in the header
 *   void KBP_LEVEL(kbp_scale)(double *x, size_t n) {...}    in scale_lanes.c
 *   KBP_BEST(kbp_scale)(x, n);                              anywhere
 *
 * Data shared between levels is padded to KBP_MAX_LANES. A few files that need
 * no such padding, which the Makefile lists as WIDE, are also compiled for the
 * eight lanes of AVX-512. KBP_WIDEST(name) reaches those. */
#ifndef KBP_BASE_LANES_H
#define KBP_BASE_LANES_H

#include <math.h>
#include <stdint.h>
#include <string.h>

#include "base/platform.h"

#ifdef __SSE2__
#include <immintrin.h>
#endif

enum { KBP_MAX_LANES = 4 };

#if defined(KBP_LEVEL_AVX512)
#define KBP_LEVEL(name) name##_avx512
#define KBP_X86(operation) _mm512_##operation##_pd
enum { KBP_LANES = 8 };
#elif defined(KBP_LEVEL_AVX2)
#define KBP_LEVEL(name) name##_avx2
#define KBP_X86(operation) _mm256_##operation##_pd
enum { KBP_LANES = 4 };
#else
#define KBP_LEVEL(name) name##_plain
#define KBP_X86(operation) _mm_##operation##_pd
enum { KBP_LANES = 2 };
#endif

/* NOLINTNEXTLINE(bugprone-macro-parentheses): these are declarators. */
#define KBP_LEVELS(name, parameters)                                           \
  name##_plain parameters, name##_avx2 parameters, name##_avx512 parameters

#ifdef KBP_HAVE_AVX2
#define KBP_BEST(name) (kbp_platform_has_avx2() ? name##_avx2 : name##_plain)
#else
#define KBP_BEST(name) name##_plain
#endif

#ifdef KBP_HAVE_AVX512
#define KBP_WIDEST(name)                                                       \
  (kbp_platform_has_avx512() ? name##_avx512 : KBP_BEST(name))
#else
#define KBP_WIDEST(name) KBP_BEST(name)
#endif

/* For helpers whose constant arguments must fold into the caller's loop. */
#define KBP_INLINE static inline __attribute__((always_inline))

/* Before a short loop over values that should stay in registers. */
#define KBP_UNROLL _Pragma("GCC unroll 16")

/* The arithmetic operators work on lanes; a comparison gives a mask. */
typedef double kbp_lanes __attribute__((vector_size(8 * KBP_LANES)));
typedef int64_t kbp_mask __attribute__((vector_size(8 * KBP_LANES)));

KBP_INLINE kbp_lanes kbp_lanes_load(const double *from) {
  kbp_lanes x;
  memcpy(&x, from, sizeof x);
  return x;
}

KBP_INLINE void kbp_lanes_store(double *to, kbp_lanes x) {
  memcpy(to, &x, sizeof x);
}

KBP_INLINE kbp_lanes kbp_lanes_fill(double value) {
  return value - (kbp_lanes){0};
}

KBP_INLINE kbp_lanes kbp_lanes_select(kbp_mask mask, kbp_lanes yes,
                                      kbp_lanes no) {
  return (kbp_lanes)((mask & (kbp_mask)yes) | (~mask & (kbp_mask)no));
}

KBP_INLINE kbp_lanes kbp_lanes_abs(kbp_lanes x) {
  return (kbp_lanes)((kbp_mask)x & INT64_MAX);
}

/* The minimum and the maximum give `b` where either is NaN. */
KBP_INLINE kbp_lanes kbp_lanes_min(kbp_lanes a, kbp_lanes b) {
#ifdef __SSE2__
  return KBP_X86(min)(a, b);
#else
  return kbp_lanes_select(a < b, a, b);
#endif
}

KBP_INLINE kbp_lanes kbp_lanes_max(kbp_lanes a, kbp_lanes b) {
#ifdef __SSE2__
  return KBP_X86(max)(a, b);
#else
  return kbp_lanes_select(a > b, a, b);
#endif
}

KBP_INLINE kbp_lanes kbp_lanes_sqrt(kbp_lanes x) {
#ifdef __SSE2__
  return KBP_X86(sqrt)(x);
#else
  return (kbp_lanes){sqrt(x[0]), sqrt(x[1])};
#endif
}

/* a + b, to the bit. Where it can, it runs on the multipliers, which a loop of
 * sums leaves idle. */
KBP_INLINE kbp_lanes kbp_lanes_add_aside(kbp_lanes a, kbp_lanes b) {
#ifdef __FMA__
  kbp_lanes one = kbp_lanes_fill(1);
  __asm__("" : "+v"(one)); /* or the compiler would undo it */
  return KBP_X86(fmadd)(a, one, b);
#else
  return a + b;
#endif
}

/* Bit i is set where lane i of the mask is. */
KBP_INLINE unsigned kbp_mask_bits(kbp_mask mask) {
#if defined(KBP_LEVEL_AVX512)
  return _mm512_movepi64_mask((__m512i)mask);
#elif defined(__SSE2__)
  return (unsigned)KBP_X86(movemask)((kbp_lanes)mask);
#else
  return (unsigned)((mask[0] & 1) | (mask[1] & 2));
#endif
}

#endif
