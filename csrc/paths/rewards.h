/* Trellises whose arcs are valued by the user: a process's rewards, and a
 * source utility. Both return KBP_NOT_FINITE for a value past KBP_MAX_RETURN,
 * and KBP_SINGULAR where some values are so much larger than those of the best
 * route that the grain would blur it. */
#ifndef KBP_PATHS_REWARDS_H
#define KBP_PATHS_REWARDS_H

#include "base/matrix.h"
#include "paths/trellis.h"

/* Fills a zeroed trellis. A stage has a column per arc and three rows: the
 * node it leaves, in rising order; the node it reaches; and its reward. Nodes
 * count from 0 in each stage, and those that the last stage reaches are one
 * end. */
kbp_status kbp_rewards_build(kbp_trellis *trellis, const kbp_matrix *stages,
                             size_t count);

/* Replaces each of `count` profits by its source utility. */
typedef kbp_status (*kbp_source)(void *context, double *profits, size_t count);

/* Ranks routes by the sum of that utility. The trellis must have one layer per
 * step. After a failure it can only be released. */
kbp_status kbp_rewards_set_source(kbp_trellis *trellis, kbp_source source,
                                  void *context);

#endif
