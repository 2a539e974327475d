/* Kernels, and the centers that they are taken against. A built-in kernel
 * gives the same bits on every machine, wherever its center is stored. */
#ifndef KBP_LEARN_KERNEL_H
#define KBP_LEARN_KERNEL_H

#include "base/matrix.h"
#include "base/poll.h"
#include "base/status.h"
#include "learn/vector.h"

typedef enum {
  KBP_KERNEL_GAUSSIAN,   /* exp(-|x - y|^2 / (2 sigma^2)) */
  KBP_KERNEL_LAPLACIAN,  /* exp(-sum |x - y| / sigma) */
  KBP_KERNEL_POLYNOMIAL, /* (x.y / sigma^2 + offset)^degree */
  KBP_KERNEL_LINEAR,     /* x.y */
  KBP_KERNEL_CUSTOM,
} kbp_kernel_kind;

typedef struct {
  kbp_kernel_kind kind;
  double sigma, offset;
  int degree;
  /* A custom kernel runs on the calling thread, and returns false to stop. */
  bool (*custom)(void *context, const double *x, const double *y, size_t inputs,
                 double *value);
  void *context;
} kbp_kernel;

/* Points, held as rows and again as tiles: KBP_LEARN_TILE points side by side,
 * input by input, and then their squared lengths. Start with zeros; lowering
 * `points.rows` forgets the last ones. */
typedef struct {
  kbp_matrix points;
  double *tiles;
  size_t capacity; /* in points */
} kbp_centers;

/* The numbers that a point takes up in a tile. */
static inline size_t kbp_centers_width(size_t inputs) {
  return inputs + 1;
}

/* |x|^2, summed in the order of a kernel's inner products. */
static inline double kbp_kernel_square(const double *x, size_t inputs) {
  double square = 0;
  for (size_t input = 0; input < inputs; input++)
    square += x[input] * x[input];
  return square;
}

/* Copies in the rows of `points`; on failure, none. */
kbp_status kbp_centers_add(kbp_centers *centers, kbp_matrix points);

void kbp_centers_free(kbp_centers *centers);

/* Writes k(x, center) for the centers from `first`, a multiple of
 * KBP_LEARN_TILE, to before `end`. Returns KBP_NOT_FINITE if a value is too
 * large. */
kbp_status kbp_kernel_row(const kbp_kernel *kernel, const kbp_centers *centers,
                          size_t first, size_t end, const double *x,
                          double *values);

/* About how many multiplications one value costs. */
size_t kbp_kernel_cost(const kbp_kernel *kernel, size_t inputs);

/* out[i][j] = sum over c of k(x[i], center c) * coefficients[j][c], for the
 * first coefficients.cols centers. No row's result depends on the others. */
kbp_status kbp_kernel_expand(const kbp_kernel *kernel,
                             const kbp_centers *centers,
                             kbp_matrix coefficients, kbp_matrix x,
                             kbp_matrix out, const kbp_poll *poll);

/* kbp_kernel_row for a built-in kernel, on `count` points in tiles. */
void KBP_LEVELS(kbp_kernel_tiles,
                (const kbp_kernel *kernel, const double *tiles, size_t count,
                 const double *x, size_t inputs, double *values));

#endif
