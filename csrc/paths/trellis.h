/* A trellis: layers of nodes, from one start to one end. A route takes one arc
 * in each layer, and each arc adds to the profit of one step.
 *
 * Profits and gains are whole numbers of a power-of-two grain, small enough
 * that every sum along a route is exact in any order. */
#ifndef KBP_PATHS_TRELLIS_H
#define KBP_PATHS_TRELLIS_H

#include <stdint.h>

#include "base/memory.h"
#include "measure/block.h"

enum {
  KBP_MAX_ARCS = 1 << 27,
  KBP_MAX_NODES = 1 << 25,
  KBP_NO_STEP = -1,
};

typedef struct {
  int32_t to;   /* a node of the next layer, counted within it */
  int32_t move; /* which of the layer's `act` values it earns */
} kbp_arc;

/* Node n's arcs run from first[n] to first[n + 1]. Layers may share these. */
typedef struct {
  int32_t nodes;
  int32_t *first;
  kbp_arc *arcs;
} kbp_links;

typedef struct {
  kbp_links links;
  int32_t first_node;   /* of the layer, counted over the whole trellis */
  int32_t step;         /* KBP_NO_STEP where routes only merge, at no profit */
  double *arrive, *act; /* an arc's profit is arrive[to] + act[move] */
  double *gain;         /* each arc's source utility; NULL for its profit */
  /* Arriving at a node holds `assets` positions, from `first_asset` on.
   * Without holdings, the arc's own index stands for the position. */
  const double *holdings;
  int32_t first_asset, assets;
} kbp_layer;

typedef struct {
  kbp_ledger ledger; /* in grains */
  double grain, gain_grain;
  size_t assets;
  size_t depth;      /* layers of arcs */
  kbp_layer *layers; /* and one more, which holds the end node */
  size_t nodes, widest, most_arcs;
  double *value;   /* the most gain from each node on; -inf at a dead end */
  int32_t *choice; /* the arc that gets it */
  kbp_arena arena;
} kbp_trellis;

static inline double kbp_layer_profit(const kbp_layer *layer, int32_t arc) {
  kbp_arc a = layer->links.arcs[arc];
  return layer->arrive[a.to] + layer->act[a.move];
}

static inline double kbp_layer_gain(const kbp_layer *layer, int32_t arc) {
  return layer->gain ? layer->gain[arc] : kbp_layer_profit(layer, arc);
}

/* How many rows a path has in a kbp_block. */
static inline size_t kbp_trellis_rows(const kbp_trellis *trellis,
                                      bool positions) {
  return trellis->ledger.steps * (positions ? 1 + trellis->assets : 1);
}

/* A path's rows, `stride` apart, as arcs are added to it and taken away. */
typedef struct {
  double *values;
  size_t stride;
  bool positions;
} kbp_rows;

void kbp_rows_add_positions(kbp_rows rows, size_t steps, const kbp_layer *layer,
                            int32_t arc, double sign);

/* Adds `sign` times what the arc contributes. */
static inline void kbp_rows_add(kbp_rows rows, size_t steps,
                                const kbp_layer *layer, int32_t arc,
                                double sign) {
  if (layer->step == KBP_NO_STEP)
    return;
  rows.values[layer->step * rows.stride] += sign * kbp_layer_profit(layer, arc);
  if (rows.positions)
    kbp_rows_add_positions(rows, steps, layer, arc, sign);
}

/* Likewise for the route's layers from `first` to before `end`. Returns
 * `sign` times their gain. */
double kbp_rows_add_route(kbp_rows rows, const kbp_trellis *trellis,
                          const int32_t *route, size_t first, size_t end,
                          double sign);

/* Building. A builder calls kbp_trellis_start on a zeroed trellis, fills the
 * layers from its arena, and calls kbp_trellis_solve. Whatever happens,
 * kbp_trellis_release frees it. */

kbp_status kbp_trellis_start(kbp_trellis *trellis, size_t depth);

/* The grain for routes whose terms, in absolute value, sum to `range`. */
double kbp_trellis_grain(double range);

/* Numbers the nodes and finds the best continuation from each.
 * KBP_INVALID if no route reaches the end. */
kbp_status kbp_trellis_solve(kbp_trellis *trellis);

void kbp_trellis_release(kbp_trellis *trellis);

/* Writes the route that holds `positions` (a row of assets per step).
 * False if there is none. */
bool kbp_trellis_follow(const kbp_trellis *trellis, const double *positions,
                        int32_t *route);

#endif
