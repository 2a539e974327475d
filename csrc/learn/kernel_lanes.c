/* The built-in kernels, one center to a lane. Distances come from differences,
 * which keep their digits far from the origin. */
#include "learn/kernel.h"

/* Sums are made for this many centers, and then turned into kernel values. */
enum { BATCH = 128 };

typedef uint64_t bits __attribute__((vector_size(8 * KBP_LANES)));

/* e^r to the term in r^12, by Estrin's scheme, for |r| up to log(2) / 2. */
KBP_INLINE kbp_lanes exp_series(kbp_lanes r) {
  kbp_lanes r2 = r * r, r4 = r2 * r2;
  kbp_lanes low = (1. / 2 + r * (1. / 6)) + r2 * (1. / 24 + r * (1. / 120));
  kbp_lanes middle =
      (1. / 720 + r * (1. / 5040)) + r2 * (1. / 40320 + r * (1. / 362880));
  kbp_lanes high = (1. / 3628800 + r * (1. / 39916800)) + r2 * (1. / 479001600);
  return 1 + (r + r2 * (low + r4 * (middle + r4 * high)));
}

/* e^x for x <= 0, to three units in the last place; 0 where it would be
 * subnormal. A library's exp would round differently between machines. */
KBP_INLINE kbp_lanes exp_negative(kbp_lanes x) {
  const double log2_high = 0x1.62e42feep-1, log2_low = 0x1.a39ef35793c76p-33;
  const double rounder = 0x1.8p52 + 1023; /* leaves a biased exponent */
  kbp_lanes shifted = x * 0x1.71547652b82fep0 + rounder;
  kbp_lanes whole = shifted - rounder;
  kbp_lanes rest = (x - whole * log2_high) - whole * log2_low;
  kbp_lanes value = exp_series(rest) * (kbp_lanes)((bits)shifted << 52);
  return (kbp_lanes)((kbp_mask)value & (kbp_mask)(x > -708));
}

KBP_INLINE kbp_lanes power(kbp_lanes base, int degree) {
  kbp_lanes product = base;
  for (int i = 1; i < degree; i++)
    product *= base;
  return product;
}

/* What one input adds to the distance or the inner product. */
KBP_INLINE kbp_lanes term(kbp_kernel_kind kind, kbp_lanes x, kbp_lanes center) {
  kbp_lanes apart = x - center;
  if (kind == KBP_KERNEL_GAUSSIAN)
    return apart * apart;
  return kind == KBP_KERNEL_LAPLACIAN ? kbp_lanes_abs(apart) : x * center;
}

KBP_INLINE void sum_tile(kbp_kernel_kind kind, const double *tile,
                         const double *x, size_t inputs, double *out) {
  kbp_lanes sums[KBP_TILE_VECTORS] = {{0}};
  for (size_t input = 0; input < inputs; input++, tile += KBP_TILE) {
    kbp_lanes value = kbp_lanes_fill(x[input]);
    KBP_UNROLLED
    for (size_t v = 0; v < KBP_TILE_VECTORS; v++)
      sums[v] += term(kind, value, kbp_lanes_load(tile + v * KBP_LANES));
  }
  KBP_UNROLLED
  for (size_t v = 0; v < KBP_TILE_VECTORS; v++)
    kbp_lanes_store(out + v * KBP_LANES, sums[v]);
}

KBP_INLINE void finish(kbp_kernel_kind kind, kbp_kernel kernel, double *sums,
                       size_t count) {
  double inverse_square = 1 / (kernel.sigma * kernel.sigma);
  double decay =
      kind == KBP_KERNEL_GAUSSIAN ? -inverse_square / 2 : -1 / kernel.sigma;
  for (size_t i = 0; i < count; i += KBP_LANES) {
    kbp_lanes sum = kbp_lanes_load(sums + i);
    if (kind == KBP_KERNEL_POLYNOMIAL)
      sum = power(sum * inverse_square + kernel.offset, kernel.degree);
    else
      sum = exp_negative(sum * decay);
    kbp_lanes_store(sums + i, sum);
  }
}

KBP_INLINE void evaluate(kbp_kernel_kind kind, const kbp_kernel *kernel,
                         const double *tiles, size_t count, const double *x,
                         size_t inputs, double *values) {
  double spare[BATCH]; /* for a last batch, which runs past `values` */
  for (size_t first = 0; first < count; first += BATCH) {
    size_t size = kbp_least(BATCH, count - first);
    double *out = size % KBP_TILE ? spare : values + first;
    for (size_t i = 0; i < size; i += KBP_TILE)
      sum_tile(kind, tiles + (first + i) * inputs, x, inputs, out + i);
    if (kind != KBP_KERNEL_LINEAR)
      finish(kind, *kernel, out, size);
    if (out == spare)
      memcpy(values + first, spare, size * sizeof *spare);
  }
}

void KBP_LEVEL(kbp_kernel_tiles)(const kbp_kernel *kernel, const double *tiles,
                                 size_t count, const double *x, size_t inputs,
                                 double *values) {
  if (kernel->kind == KBP_KERNEL_GAUSSIAN)
    evaluate(KBP_KERNEL_GAUSSIAN, kernel, tiles, count, x, inputs, values);
  else if (kernel->kind == KBP_KERNEL_LAPLACIAN)
    evaluate(KBP_KERNEL_LAPLACIAN, kernel, tiles, count, x, inputs, values);
  else if (kernel->kind == KBP_KERNEL_POLYNOMIAL)
    evaluate(KBP_KERNEL_POLYNOMIAL, kernel, tiles, count, x, inputs, values);
  else
    evaluate(KBP_KERNEL_LINEAR, kernel, tiles, count, x, inputs, values);
}
