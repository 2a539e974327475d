/* The best way through some layers of a trellis, under a utility of one step's
 * profit that can change from call to call. */
#ifndef KBP_PATHS_REROUTE_H
#define KBP_PATHS_REROUTE_H

#include "paths/trellis.h"

/* With x = profit - centre[t], step t is worth
 *
 *   weight[t] * x - aversion * kbp_taste_risk(x)
 *
 * all in grains. */
typedef struct {
  double *weight, *centre;
  double aversion;
  bool downside; /* whether only a shortfall is a risk */
} kbp_taste;

static inline double kbp_taste_risk(bool downside, double noise, double x) {
  return downside && x >= -noise ? 0 : x * x;
}

/* How the best way reaches a node. */
typedef struct {
  double worth;
  int32_t from, arc;
} kbp_arrival;

typedef struct {
  const kbp_trellis *trellis;
  kbp_taste taste;       /* weights start at 1 and centres at 0 */
  kbp_arrival *arrivals; /* one per node */
  int32_t *reached;      /* nodes, layer by layer */
  size_t work;           /* arcs tried so far */
} kbp_rerouter;

kbp_status kbp_rerouter_start(kbp_rerouter *rerouter,
                              const kbp_trellis *trellis, kbp_arena *arena);

/* Rewrites the route's layers from `first` to before `end`, between the same
 * two nodes. If `avoid` is one of those layers, the route's present arc there
 * is barred. False, with the route unchanged, if that leaves no way. The whole
 * route may be asked for without giving one. */
bool kbp_reroute(kbp_rerouter *rerouter, int32_t *route, size_t first,
                 size_t end, size_t avoid);

#endif
