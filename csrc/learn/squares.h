/* Least squares on a stream of rows. Householder reflections fold each row
 * [terms, targets] into the triangle of a QR factorization, so memory does not
 * grow, the condition number is not squared, and a solve is one substitution.
 * The bits are the same on every machine. */
#ifndef KBP_LEARN_SQUARES_H
#define KBP_LEARN_SQUARES_H

#include "base/matrix.h"
#include "base/poll.h"
#include "base/status.h"
#include "learn/vector.h"

enum { KBP_SQUARES_BLOCK = 128 };

typedef struct {
  size_t terms, outputs;
  kbp_matrix triangle; /* [R, Q'Y]: a row per term, padded to whole tiles */
  kbp_matrix block;    /* where the caller writes the rows to be absorbed */
  double *reflectors;  /* scratch */
} kbp_squares;

/* Starts with no rows. Free it even after a failure. */
kbp_status kbp_squares_start(kbp_squares *squares, size_t terms,
                             size_t outputs);

void kbp_squares_free(kbp_squares *squares);

/* Gives `to` the triangle of `from`, which has the same shape. */
void kbp_squares_copy(kbp_squares *to, const kbp_squares *from);

/* Absorbs the first `rows` of the block, at 2 terms^2 operations each. */
void KBP_LEVELS(kbp_squares_absorb, (kbp_squares * squares, size_t rows));

/* Absorbs the rows of an upper triangle of the same shape, times `scale`. */
kbp_status kbp_squares_merge(kbp_squares *squares, kbp_matrix triangle,
                             double scale, const kbp_poll *poll);

/* Writes a row of coefficients for each output. A term that earlier terms
 * already span gets zero. */
kbp_status kbp_squares_solve(const kbp_squares *squares,
                             kbp_matrix coefficients);

#endif
