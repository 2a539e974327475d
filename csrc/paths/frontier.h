/* Routes on the frontier of excess profit against risk, where both are sums
 * over steps. The trellis must have one layer per step.
 *
 * On fixed capital a Sharpe, information or Sortino ratio rises with
 * excess / sqrt(risk). That is quasi-convex where it is positive, so its
 * maximum over all routes is at a corner of their convex hull: a route that is
 * best for excess - aversion * risk at some aversion. */
#ifndef KBP_PATHS_FRONTIER_H
#define KBP_PATHS_FRONTIER_H

#include "base/poll.h"
#include "measure/measure.h"
#include "paths/trellis.h"

enum { KBP_FRONTIER_SAMPLES = 24 };

/* Writes the route with the best ratio, the higher gain among equals, as if
 * the measure had no floor. KBP_DONE if no route has a positive excess. */
kbp_status kbp_frontier_optimum(const kbp_trellis *trellis,
                                const kbp_measure *measure,
                                const kbp_poll *poll, int32_t *route);

/* Writes KBP_FRONTIER_SAMPLES routes, spread along the frontiers of both
 * kinds of risk. On any other trellis they weigh each layer's risk alone. */
kbp_status kbp_frontier_sample(const kbp_trellis *trellis, const kbp_poll *poll,
                               int32_t *routes);

#endif
