/* The built-in kernels, one center to a lane. */
#include "base/elementary.h"
#include "learn/kernel.h"

/* Sums are made for this many centers, and then turned into kernel values. */
enum { BATCH = 128 };

/* Squared lengths of up to this many sigma^2 leave a Gaussian's value, made
 * from an inner product, within about 1e-14 of the truth. */
enum { NEAR = 32 };

/* Replaces each sum by e^(rate * sum), which is at most about 1, and by 0 where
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
#pragma GCC unroll 4
  for (size_t input = 0; input < inputs; input++, tile += KBP_LEARN_TILE) {
    kbp_lanes value = kbp_lanes_fill(x[input]);
    KBP_UNROLL
    for (size_t v = 0; v < KBP_TILE_VECTORS; v++)
      sums[v] += term(kind, value, kbp_lanes_load(tile + v * KBP_LANES));
  }
  KBP_UNROLL
  for (size_t v = 0; v < KBP_TILE_VECTORS; v++)
    kbp_lanes_store(out + v * KBP_LANES, sums[v]);
}

/* |x - c|^2 as |x|^2 + |c|^2 - 2 x.c, which takes half the additions. That
 * loses digits far from the origin, so a pair whose squared lengths add up to
 * more than `near` gets the sum of its squared differences. */
KBP_INLINE void gaussian_tile(const double *tile, const double *x,
                              size_t inputs, double square, double near,
                              double *out) {
  kbp_lanes both[KBP_TILE_VECTORS];
  kbp_mask any_near = {0}, any_far = {0};
  KBP_UNROLL
  for (size_t v = 0; v < KBP_TILE_VECTORS; v++) {
    both[v] =
        square + kbp_lanes_load(tile + inputs * KBP_LEARN_TILE + v * KBP_LANES);
    any_near |= (kbp_mask)(both[v] <= near);
    any_far |= (kbp_mask)(both[v] > near);
  }
  if (kbp_mask_bits(any_far))
    sum_tile(KBP_KERNEL_GAUSSIAN, tile, x, inputs, out);
  if (!kbp_mask_bits(any_near))
    return;
  double products[KBP_LEARN_TILE];
  sum_tile(KBP_KERNEL_LINEAR, tile, x, inputs, products);
  KBP_UNROLL
  for (size_t v = 0; v < KBP_TILE_VECTORS; v++) {
    kbp_lanes apart = both[v] - 2 * kbp_lanes_load(products + v * KBP_LANES);
    if (kbp_mask_bits(any_far))
      apart = kbp_lanes_select((kbp_mask)(both[v] <= near), apart,
                               kbp_lanes_load(out + v * KBP_LANES));
    kbp_lanes_store(out + v * KBP_LANES, apart);
  }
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
  double square = kbp_kernel_square(x, inputs);
  double near = NEAR * kernel->sigma * kernel->sigma;
  for (size_t first = 0; first < count; first += BATCH) {
    size_t size = kbp_least(BATCH, count - first);
    double *out = size % KBP_LEARN_TILE ? spare : values + first;
    for (size_t i = 0; i < size; i += KBP_LEARN_TILE) {
      const double *tile = tiles + (first + i) * kbp_centers_width(inputs);
      if (kind == KBP_KERNEL_GAUSSIAN)
        gaussian_tile(tile, x, inputs, square, near, out + i);
      else
        sum_tile(kind, tile, x, inputs, out + i);
    }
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
