/* A loop whose items are independent, shared between threads. */
#ifndef KBP_LEARN_PARALLEL_H
#define KBP_LEARN_PARALLEL_H

#include <stddef.h>

#include "base/poll.h"
#include "base/status.h"

/* One thread's share, for now. Only very slow items need the poll. */
typedef struct {
  size_t first, end;
  const kbp_poll *poll;
} kbp_range;

typedef struct {
  kbp_status (*run)(const void *context, kbp_range range);
  const void *context;
  size_t count;
  size_t cost; /* of one item, in multiplications */
  bool serial; /* whether `run` must stay on the calling thread */
} kbp_loop;

/* Runs every item, in ranges, on as many threads as OpenBLAS uses. Stops at
 * the first failure, and returns it. */
kbp_status kbp_loop_run(kbp_loop loop, const kbp_poll *poll);

#endif
