/* The equations of exact kernel ridge: (K + lambda / weights) a = targets. */
#ifndef KBP_LEARN_SYSTEM_H
#define KBP_LEARN_SYSTEM_H

#include "learn/examples.h"
#include "learn/kernel.h"
#include "learn/triangle.h"

typedef struct {
  kbp_triangle gram; /* K, in doubles */
  kbp_examples examples;
  double lambda;
  double tolerance; /* the relative error at which refinement ends */
} kbp_system;

/* Writes the rows of K from `first` on. The centers are the examples' own. */
kbp_status kbp_system_fill(const kbp_system *system, const kbp_kernel *kernel,
                           const kbp_centers *centers, size_t first,
                           const kbp_poll *poll);

/* Extends `factor`, whose rows before `first` are done, over all examples. It
 * may be in either precision, and may be `gram` itself. */
kbp_status kbp_system_factor(const kbp_system *system, kbp_triangle factor,
                             size_t first, const kbp_poll *poll);

/* Whether a factor in floats should serve, and repay the refinement of
 * `vectors` solutions. */
bool kbp_system_suits_single(const kbp_system *system, double vectors);

/* Writes the targets of the examples from `first` to `end`, a row per output,
 * to those columns of `to`. */
void kbp_system_targets(const kbp_system *system, size_t first, size_t end,
                        kbp_matrix to);

/* Solves for the first solution.cols examples alone, a row per output. With a
 * factor in floats it refines the solution to the tolerance, or returns
 * KBP_SINGULAR. */
kbp_status kbp_system_solve(const kbp_system *system, kbp_triangle factor,
                            kbp_matrix solution, const kbp_poll *poll);

#endif
