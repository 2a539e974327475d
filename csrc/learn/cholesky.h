/* Cholesky factors that grow by rows. */
#ifndef KBP_LEARN_CHOLESKY_H
#define KBP_LEARN_CHOLESKY_H

#include "base/poll.h"
#include "base/status.h"
#include "learn/triangle.h"

/* The rows before `first` hold a factor, and those from there to `end` more
 * rows of its symmetric matrix. Turns these into rows of the factor too.
 * Returns KBP_SINGULAR if a pivot is negative or lost in rounding. The rows
 * before `first` never change. */
kbp_status kbp_cholesky_extend(kbp_triangle t, size_t first, size_t end,
                               const kbp_poll *poll);

#endif
