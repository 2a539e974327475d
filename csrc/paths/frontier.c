#include "paths/frontier.h"

#include <stdlib.h>

#include "paths/reroute.h"

/* One squared grain of risk then outweighs any profit. */
#define UTMOST_AVERSION 0x1p60

/* Ratios this close are equal, and a point this close to a chord is on it. */
#define TOLERANCE 1e-13

typedef struct {
  double aversion; /* at which it is best */
  double excess, risk, gain;
} corner;

/* The hull between two corners, the safer first. */
typedef struct {
  corner safe, rich;
} span;

typedef struct {
  kbp_rerouter rerouter;
  int32_t *route, *best_route;
  corner best;
  span *spans; /* still to be split */
  size_t span_count, span_room;
} hull;

static corner best_at(kbp_rerouter *rerouter, double aversion, int32_t *route) {
  const kbp_trellis *trellis = rerouter->trellis;
  const kbp_taste *taste = &rerouter->taste;
  rerouter->taste.aversion = aversion;
  kbp_reroute(rerouter, route, 0, trellis->depth, trellis->depth);
  corner c = {.aversion = aversion};
  for (size_t i = 0; i < trellis->depth; i++) {
    const kbp_layer *layer = &trellis->layers[i];
    if (layer->step == KBP_NO_STEP)
      continue;
    double x = kbp_layer_profit(layer, route[i]) - taste->centre[layer->step];
    c.excess += x;
    c.risk += kbp_taste_risk(taste->downside, trellis->ledger.noise, x);
    c.gain += kbp_layer_gain(layer, route[i]);
  }
  return c;
}

static double ratio_of(const hull *h, corner c) {
  const kbp_ledger *ledger = &h->rerouter.trellis->ledger;
  bool gains = c.excess > ledger->noise * (double)ledger->steps;
  return gains ? c.excess / sqrt(fmax(c.risk, 0)) : 0;
}

static corner visit(hull *h, double aversion) {
  corner c = best_at(&h->rerouter, aversion, h->route);
  double ratio = ratio_of(h, c), best = ratio_of(h, h->best);
  if (ratio > best * (1 + TOLERANCE) ||
      (ratio >= best * (1 - TOLERANCE) && c.gain > h->best.gain)) {
    h->best = c;
    memcpy(h->best_route, h->route,
           h->rerouter.trellis->depth * sizeof(int32_t));
  }
  return c;
}

/* The hull lies within the triangle of the two corners and the point where
 * their tangents cross, so no route there beats all three. */
static bool is_promising(const hull *h, span s) {
  double run = s.rich.risk - s.safe.risk, rise = s.rich.excess - s.safe.excess;
  if (run <= 0 || rise <= 0)
    return false;
  double along =
      (rise - s.rich.aversion * run) / (s.safe.aversion - s.rich.aversion);
  along = fmin(fmax(along, 0), run);
  corner apex = {.excess = s.rich.excess - s.rich.aversion * (run - along),
                 .risk = s.safe.risk + along};
  return ratio_of(h, apex) >= ratio_of(h, h->best) * (1 - TOLERANCE);
}

static kbp_status push_span(hull *h, corner safe, corner rich) {
  span *spans =
      kbp_grow(h->spans, &h->span_room, h->span_count + 1, sizeof *spans);
  if (!spans)
    return KBP_NOMEM;
  h->spans = spans;
  spans[h->span_count++] = (span){safe, rich};
  return KBP_OK;
}

/* At the slope of the chord, the best route is a new corner or there is none.
 */
static kbp_status split_span(hull *h, span s) {
  double slope = (s.rich.excess - s.safe.excess) / (s.rich.risk - s.safe.risk);
  if (slope <= s.rich.aversion || slope >= s.safe.aversion)
    return KBP_OK;
  corner c = visit(h, slope);
  double above = c.excess - s.safe.excess - slope * (c.risk - s.safe.risk);
  if (above <= TOLERANCE * (fabs(c.excess) + slope * c.risk))
    return KBP_OK;
  /* The side that the ratio rises toward is split first. */
  bool safer_first = 2 * c.risk * slope < c.excess;
  kbp_status status =
      safer_first ? push_span(h, c, s.rich) : push_span(h, s.safe, c);
  if (status != KBP_OK)
    return status;
  return safer_first ? push_span(h, s.safe, c) : push_span(h, c, s.rich);
}

static kbp_status search_hull(hull *h, const kbp_poll *poll) {
  corner rich = visit(h, 0);
  if (ratio_of(h, rich) == 0)
    return KBP_DONE;
  kbp_status status = push_span(h, visit(h, UTMOST_AVERSION), rich);
  while (status == KBP_OK && h->span_count > 0) {
    span s = h->spans[--h->span_count];
    if (is_promising(h, s))
      status = kbp_poll_proceed(poll, 0, 1) ? split_span(h, s) : KBP_STOPPED;
  }
  return status;
}

kbp_status kbp_frontier_optimum(const kbp_trellis *trellis,
                                const kbp_measure *measure,
                                const kbp_poll *poll, int32_t *route) {
  kbp_arena arena = {0};
  hull h = {.route = kbp_arena_alloc(&arena, trellis->depth, sizeof(int32_t))};
  h.best_route = route;
  kbp_status status = kbp_rerouter_start(&h.rerouter, trellis, &arena);
  if (status == KBP_OK) {
    kbp_taste *taste = &h.rerouter.taste;
    taste->downside = measure->kind == KBP_SORTINO;
    for (size_t t = 0; t < trellis->ledger.steps; t++) {
      double rate =
          measure->benchmark ? measure->benchmark[t] : measure->hurdle;
      taste->centre[t] = rate * trellis->ledger.capital;
    }
    status = search_hull(&h, poll);
  }
  free(h.spans);
  kbp_arena_release(&arena);
  return status;
}

/* The aversion doubles from sample to sample, on the scale of the richest
 * route's steps. */
kbp_status kbp_frontier_sample(const kbp_trellis *trellis, const kbp_poll *poll,
                               int32_t *routes) {
  kbp_arena arena = {0};
  kbp_rerouter rerouter;
  kbp_status status = kbp_rerouter_start(&rerouter, trellis, &arena);
  double risk = status == KBP_OK ? best_at(&rerouter, 0, routes).risk : 0;
  double typical = 1 + sqrt(risk / (double)trellis->depth);
  for (int i = 1; i < KBP_FRONTIER_SAMPLES && status == KBP_OK; i++) {
    bool downside = rerouter.taste.downside = i % 2;
    double aversion = ldexp(1, i / 2 - (downside ? 2 : 6)) / typical;
    best_at(&rerouter, aversion, routes + i * trellis->depth);
    status = kbp_poll_proceed(poll, 0, 1) ? KBP_OK : KBP_STOPPED;
  }
  kbp_arena_release(&arena);
  return status;
}
