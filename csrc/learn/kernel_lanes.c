/* The built-in kernels, one center to a lane. Distances come from differences,
 * which keep their digits far from the origin. */
#include "base/elementary.h"
#include "learn/kernel.h"

/* Sums are made for this many centers, and then turned into kernel values. */
enum { BATCH = 128 };

/* Replaces each sum by e^(rate * sum), where that is at most 1, and by 0 where
 * it would be subnormal. Two loops with short chains of operations overlap
 * better than one with a long chain. */
KBP_INLINE void decay(double *sums, size_t count, double rate) {
  kbp_lanes powers[BATCH / KBP_LANES];
  for (size_t i = 0; i < count; i += KBP_LANES) {
    kbp_lanes x = kbp_lanes_load(sums + i) * rate;
    kbp_mask normal = (kbp_mask)(x > -KBP_EXP_RANGE);
    kbp_exponential e = kbp_lanes_reduce(x);
    powers[i / KBP_LANES] = (kbp_lanes)((kbp_mask)e.power & normal);
    kbp_lanes_store(sums + i, (kbp_lanes)((kbp_mask)e.rest & normal));
  }
  for (size_t i = 0; i < count; i += KBP_LANES) {
    kbp_lanes rest = kbp_lanes_expm1_reduced(kbp_lanes_load(sums + i));
    kbp_lanes_store(sums + i, (1 + rest) * powers[i / KBP_LANES]);
  }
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
  if (kind == KBP_KERNEL_GAUSSIAN)
    decay(sums, count, -inverse_square / 2);
  else if (kind == KBP_KERNEL_LAPLACIAN)
    decay(sums, count, -1 / kernel.sigma);
  else
    for (size_t i = 0; i < count; i += KBP_LANES) {
      kbp_lanes base =
          kbp_lanes_load(sums + i) * inverse_square + kernel.offset;
      kbp_lanes_store(sums + i, power(base, kernel.degree));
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
