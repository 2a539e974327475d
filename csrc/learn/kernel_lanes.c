/* The built-in kernels, one center to a lane. Distances come from differences,
 * which keep their digits far from the origin. */
#include "base/elementary.h"
#include "learn/kernel.h"

/* Sums are made for this many centers, and then turned into kernel values. */
enum { BATCH = 128 };

/* e^x for x <= 0, or 0 where it would be subnormal. */
KBP_INLINE kbp_lanes exp_negative(kbp_lanes x) {
  kbp_lanes value = kbp_lanes_exp_in_range(x);
  return (kbp_lanes)((kbp_mask)value & (kbp_mask)(x > -KBP_EXP_RANGE));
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
