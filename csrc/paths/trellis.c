#include "paths/trellis.h"

/* The positions that an arc leads to; `own` lends room for its index. */
static const double *positions_of(const kbp_layer *layer, int32_t arc,
                                  double *own) {
  *own = arc;
  if (!layer->holdings)
    return own;
  return layer->holdings + (size_t)layer->links.arcs[arc].to * layer->assets;
}

void kbp_rows_add_positions(kbp_rows rows, size_t steps, const kbp_layer *layer,
                            int32_t arc, double sign) {
  double own;
  const double *held = positions_of(layer, arc, &own);
  size_t row = (1 + (size_t)layer->first_asset) * steps + layer->step;
  for (int32_t i = 0; i < layer->assets; i++, row += steps)
    rows.values[row * rows.stride] += sign * held[i];
}

double kbp_rows_add_route(kbp_rows rows, const kbp_trellis *trellis,
                          const int32_t *route, size_t first, size_t end,
                          double sign) {
  double gain = 0;
  for (size_t i = first; i < end; i++) {
    const kbp_layer *layer = &trellis->layers[i];
    kbp_rows_add(rows, trellis->ledger.steps, layer, route[i], sign);
    gain += sign * kbp_layer_gain(layer, route[i]);
  }
  return gain;
}

kbp_status kbp_trellis_start(kbp_trellis *trellis, size_t depth) {
  if (depth >= KBP_MAX_NODES)
    return KBP_TOO_LARGE;
  trellis->layers =
      kbp_arena_zero(&trellis->arena, depth + 1, sizeof(kbp_layer));
  if (!trellis->layers)
    return KBP_NOMEM;
  trellis->depth = depth;
  trellis->layers[depth].links.nodes = 1;
  return KBP_OK;
}

/* Two routes differ by up to twice the range, which must stay under 2^53
 * grains after rounding. The least grain keeps capital / grain finite. */
double kbp_trellis_grain(double range) {
  int exponent;
  frexp(range * 1.01, &exponent);
  return ldexp(1, exponent - 52 < -500 ? -500 : exponent - 52);
}

static void number_nodes(kbp_trellis *trellis) {
  trellis->nodes = 0;
  for (size_t i = 0; i <= trellis->depth; i++) {
    const kbp_links *links = &trellis->layers[i].links;
    trellis->layers[i].first_node = (int32_t)trellis->nodes;
    trellis->nodes += links->nodes;
    if ((size_t)links->nodes > trellis->widest)
      trellis->widest = links->nodes;
    for (int32_t n = 0; i < trellis->depth && n < links->nodes; n++)
      if ((size_t)(links->first[n + 1] - links->first[n]) > trellis->most_arcs)
        trellis->most_arcs = links->first[n + 1] - links->first[n];
  }
}

static void solve_layer(kbp_trellis *trellis, const kbp_layer *layer) {
  const kbp_links *links = &layer->links;
  const double *ahead = trellis->value + layer[1].first_node;
  for (int32_t n = 0; n < links->nodes; n++) {
    double best = -INFINITY;
    int32_t choice = -1;
    for (int32_t arc = links->first[n]; arc < links->first[n + 1]; arc++) {
      double value = kbp_layer_gain(layer, arc) + ahead[links->arcs[arc].to];
      choice = value > best ? arc : choice;
      best = value > best ? value : best;
    }
    trellis->value[layer->first_node + n] = best;
    trellis->choice[layer->first_node + n] = choice;
  }
}

kbp_status kbp_trellis_solve(kbp_trellis *trellis) {
  if (!trellis->value) {
    number_nodes(trellis);
    kbp_arena *arena = &trellis->arena;
    trellis->value = kbp_arena_alloc(arena, trellis->nodes, sizeof(double));
    trellis->choice = kbp_arena_alloc(arena, trellis->nodes, sizeof(int32_t));
    if (arena->failed)
      return KBP_NOMEM;
  }
  trellis->value[trellis->nodes - 1] = 0;
  trellis->choice[trellis->nodes - 1] = -1;
  for (size_t i = trellis->depth; i-- > 0;)
    solve_layer(trellis, &trellis->layers[i]);
  return trellis->value[0] > -INFINITY ? KBP_OK : KBP_INVALID;
}

void kbp_trellis_release(kbp_trellis *trellis) {
  kbp_arena_release(&trellis->arena);
  *trellis = (kbp_trellis){0};
}

static bool leads_to(const kbp_trellis *trellis, const kbp_layer *layer,
                     int32_t arc, const double *positions) {
  if (layer->step == KBP_NO_STEP)
    return true;
  double own;
  const double *held = positions_of(layer, arc, &own);
  const double *wanted = positions + layer->step * trellis->assets;
  for (int32_t i = 0; i < layer->assets; i++)
    if (held[i] != wanted[layer->first_asset + i])
      return false;
  return true;
}

bool kbp_trellis_follow(const kbp_trellis *trellis, const double *positions,
                        int32_t *route) {
  int32_t node = 0;
  for (size_t i = 0; i < trellis->depth; i++) {
    const kbp_layer *layer = &trellis->layers[i];
    int32_t arc = layer->links.first[node], end = layer->links.first[node + 1];
    while (arc < end && !leads_to(trellis, layer, arc, positions))
      arc++;
    if (arc == end)
      return false;
    route[i] = arc;
    node = layer->links.arcs[arc].to;
  }
  return true;
}
