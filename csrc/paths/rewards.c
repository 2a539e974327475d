#include "paths/rewards.h"

#include "measure/measure.h"

/* The most that rounding may move the best route's values, as a fraction. */
#define MOST_BLUR 1e-7

static size_t arc_count(const kbp_layer *layer) {
  return layer->links.first[layer->links.nodes];
}

static double largest_of(const double *values, size_t count) {
  double largest = 0;
  for (size_t i = 0; i < count; i++)
    if (!(fabs(values[i]) <= largest))
      largest = isnan(values[i]) ? INFINITY : fabs(values[i]);
  return largest;
}

/* How much of the best route's raw gains the grain would lose. */
static bool blurs_best_route(const kbp_trellis *trellis, double grain) {
  double size = 0, lost = 0;
  int32_t node = 0;
  for (size_t i = 0; i < trellis->depth; i++) {
    const kbp_layer *layer = &trellis->layers[i];
    int32_t arc = trellis->choice[layer->first_node + node];
    double gain = kbp_layer_gain(layer, arc);
    size += fabs(gain);
    lost += fabs(gain - round(gain / grain) * grain);
    node = layer->links.arcs[arc].to;
  }
  return lost > MOST_BLUR * size;
}

/* Turns each layer's raw gains into grains, and solves the trellis. */
static kbp_status round_gains(kbp_trellis *trellis) {
  kbp_layer *layers = trellis->layers;
  double range = 0;
  for (size_t i = 0; i < trellis->depth; i++)
    if (layers[i].gain)
      range += largest_of(layers[i].gain, arc_count(&layers[i]));
  if (range > KBP_MAX_RETURN)
    return KBP_NOT_FINITE;
  double grain = trellis->gain_grain = kbp_trellis_grain(range);
  kbp_status status = kbp_trellis_solve(trellis);
  if (status != KBP_OK)
    return status;
  if (blurs_best_route(trellis, grain))
    return KBP_SINGULAR;
  for (size_t i = 0; i < trellis->depth; i++)
    for (size_t arc = 0; layers[i].gain && arc < arc_count(&layers[i]); arc++)
      layers[i].gain[arc] = round(layers[i].gain[arc] / grain) + 0.0;
  return kbp_trellis_solve(trellis);
}

/* Lays the layer, whose node count is set, and sets that of the next. */
static kbp_status lay_stage(kbp_layer *layer, kbp_matrix stage, bool is_last,
                            kbp_arena *arena) {
  const double *from = stage.data, *to = kbp_matrix_row(stage, 1);
  kbp_links *links = &layer->links;
  layer[1].links.nodes = is_last ? 1 : 1 + (int32_t)largest_of(to, stage.cols);
  links->first = kbp_arena_zero(arena, links->nodes + 1, sizeof(int32_t));
  links->arcs = kbp_arena_alloc(arena, stage.cols, sizeof(kbp_arc));
  layer->arrive = kbp_arena_zero(arena, layer[1].links.nodes, sizeof(double));
  layer->act = layer->gain = kbp_arena_alloc(arena, stage.cols, sizeof(double));
  if (arena->failed)
    return KBP_NOMEM;
  memcpy(layer->act, kbp_matrix_row(stage, 2), stage.cols * sizeof(double));
  for (size_t arc = 0; arc < stage.cols; arc++) {
    links->arcs[arc] = (kbp_arc){is_last ? 0 : (int32_t)to[arc], (int32_t)arc};
    links->first[(size_t)from[arc] + 1]++;
  }
  for (int32_t node = 0; node < links->nodes; node++)
    links->first[node + 1] += links->first[node];
  return KBP_OK;
}

kbp_status kbp_rewards_build(kbp_trellis *trellis, const kbp_matrix *stages,
                             size_t count) {
  kbp_status status = kbp_trellis_start(trellis, count);
  if (status != KBP_OK)
    return status;
  trellis->assets = 1;
  trellis->layers[0].links.nodes = 1;
  for (size_t t = 0; t < count && status == KBP_OK; t++) {
    trellis->layers[t].step = (int32_t)t;
    trellis->layers[t].assets = 1;
    status = lay_stage(&trellis->layers[t], stages[t], t + 1 == count,
                       &trellis->arena);
  }
  if (status == KBP_OK)
    status = round_gains(trellis);
  if (status != KBP_OK)
    return status;
  trellis->grain = trellis->gain_grain;
  trellis->ledger = (kbp_ledger){.steps = count,
                                 .growth = KBP_FIXED,
                                 .capital = 1 / trellis->grain,
                                 .noise = 0.75};
  return KBP_OK;
}

kbp_status kbp_rewards_set_source(kbp_trellis *trellis, kbp_source source,
                                  void *context) {
  for (size_t i = 0; i < trellis->depth; i++) {
    kbp_layer *layer = &trellis->layers[i];
    if (layer->step == KBP_NO_STEP)
      continue;
    size_t count = arc_count(layer);
    layer->gain = kbp_arena_alloc(&trellis->arena, count, sizeof(double));
    if (!layer->gain)
      return KBP_NOMEM;
    for (size_t arc = 0; arc < count; arc++)
      layer->gain[arc] = kbp_layer_profit(layer, (int32_t)arc) * trellis->grain;
    kbp_status status = source(context, layer->gain, count);
    if (status != KBP_OK)
      return status;
  }
  return round_gains(trellis);
}
