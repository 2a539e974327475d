#include "paths/reroute.h"

kbp_status kbp_rerouter_start(kbp_rerouter *r, const kbp_trellis *trellis,
                              kbp_arena *arena) {
  size_t steps = trellis->ledger.steps, nodes = trellis->nodes;
  *r = (kbp_rerouter){.trellis = trellis};
  r->taste.weight = kbp_arena_alloc(arena, steps, sizeof(double));
  r->taste.centre = kbp_arena_zero(arena, steps, sizeof(double));
  r->arrivals = kbp_arena_alloc(arena, nodes, sizeof *r->arrivals);
  r->reached = kbp_arena_alloc(arena, nodes, sizeof *r->reached);
  if (arena->failed)
    return KBP_NOMEM;
  for (size_t t = 0; t < steps; t++)
    r->taste.weight[t] = 1;
  for (size_t node = 0; node < nodes; node++)
    r->arrivals[node].worth = -INFINITY;
  return KBP_OK;
}

/* Offers a node's arcs to the next layer, and lists the nodes that are new.
 * Returns the new length of that list. */
KBP_INLINE size_t leave_node(kbp_rerouter *r, const kbp_layer *layer,
                             int32_t id, int32_t barred, size_t count,
                             bool downside) {
  bool merges = layer->step == KBP_NO_STEP;
  double weight = merges ? 0 : r->taste.weight[layer->step];
  double centre = merges ? 0 : r->taste.centre[layer->step];
  double aversion = r->taste.aversion, noise = r->trellis->ledger.noise;
  double before = r->arrivals[id].worth;
  kbp_arrival *ahead = r->arrivals + layer[1].first_node;
  const int32_t *first = layer->links.first + (id - layer->first_node);
  kbp_layer copy = *layer; /* which the stores below cannot alias */
  for (int32_t arc = first[0], end = first[1]; arc < end; arc++) {
    int32_t to = copy.links.arcs[arc].to;
    double x = kbp_layer_profit(&copy, arc) - centre;
    double worth =
        before + (weight * x - aversion * kbp_taste_risk(downside, noise, x));
    if (worth <= ahead[to].worth || arc == barred)
      continue;
    if (ahead[to].worth == -INFINITY)
      r->reached[count++] = layer[1].first_node + to;
    ahead[to] = (kbp_arrival){worth, id, arc};
  }
  r->work += first[1] - first[0];
  return count;
}

/* The node that the route is at when it starts a layer. */
static int32_t node_before(const kbp_trellis *trellis, const int32_t *route,
                           size_t layer) {
  const kbp_layer *at = &trellis->layers[layer];
  bool is_end = layer == 0 || layer == trellis->depth;
  return at->first_node + (is_end ? 0 : at[-1].links.arcs[route[layer - 1]].to);
}

bool kbp_reroute(kbp_rerouter *r, int32_t *route, size_t first, size_t end,
                 size_t avoid) {
  size_t done = 0, count = 1;
  r->reached[0] = node_before(r->trellis, route, first);
  r->arrivals[r->reached[0]].worth = 0;
  for (size_t i = first; i < end; i++) {
    const kbp_layer *layer = &r->trellis->layers[i];
    int32_t barred = i == avoid ? route[i] : -1;
    for (size_t last = count; done < last; done++)
      count =
          r->taste.downside
              ? leave_node(r, layer, r->reached[done], barred, count, true)
              : leave_node(r, layer, r->reached[done], barred, count, false);
  }
  int32_t node = node_before(r->trellis, route, end);
  bool found = r->arrivals[node].worth > -INFINITY;
  for (size_t i = end; found && i-- > first; node = r->arrivals[node].from)
    route[i] = r->arrivals[node].arc;
  for (size_t i = 0; i < count; i++)
    r->arrivals[r->reached[i]].worth = -INFINITY;
  return found;
}
