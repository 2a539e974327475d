#include "paths/propose.h"

kbp_status kbp_proposer_start(kbp_proposer *proposer,
                              const kbp_trellis *trellis, bool positions,
                              uint64_t seed, kbp_arena *arena) {
  proposer->random = kbp_random_start(seed, 0);
  proposer->positions = positions;
  proposer->rows = kbp_trellis_rows(trellis, positions);
  return kbp_rerouter_start(&proposer->rerouter, trellis, arena);
}

void kbp_candidate_start(kbp_candidate *c, const kbp_proposer *proposer,
                         kbp_arena *arena) {
  size_t depth = proposer->rerouter.trellis->depth;
  c->route = kbp_arena_alloc(arena, depth, sizeof *c->route);
  c->rows = kbp_arena_alloc(arena, proposer->rows, sizeof *c->rows);
}

/* Adds some layers of the route to the candidate's sums, or takes them out. */
static void account(kbp_candidate *c, const kbp_proposer *proposer,
                    size_t first, size_t end, double sign) {
  kbp_rows rows = {c->rows, 1, proposer->positions};
  c->gain += kbp_rows_add_route(rows, proposer->rerouter.trellis, c->route,
                                first, end, sign);
  for (size_t i = first; i < end; i++)
    c->hash ^= kbp_random_mix((uint64_t)i << 32 | (uint32_t)c->route[i]);
}

void kbp_candidate_set(kbp_candidate *c, const kbp_proposer *proposer,
                       const int32_t *route) {
  size_t depth = proposer->rerouter.trellis->depth;
  memcpy(c->route, route, depth * sizeof *route);
  memset(c->rows, 0, proposer->rows * sizeof *c->rows);
  c->gain = 0;
  c->hash = 1;
  account(c, proposer, 0, depth, 1);
}

void kbp_candidate_copy(kbp_candidate *to, const kbp_proposer *proposer,
                        const kbp_candidate *from) {
  size_t depth = proposer->rerouter.trellis->depth;
  memcpy(to->route, from->route, depth * sizeof *to->route);
  memcpy(to->rows, from->rows, proposer->rows * sizeof *to->rows);
  *to =
      (kbp_candidate){to->route, to->rows, from->gain, from->hash, from->score};
}

/* Tastes */

typedef enum { RICH, SMOOTH, SAFE, STRAY, STYLES } style;

/* A style, on the scale of a route's steps. */
typedef struct {
  style style;
  double level; /* the profit that it aims at, or fears to fall below */
  double scatter;
} mood;

static double uniform(kbp_proposer *p) {
  return kbp_random_uniform(&p->random);
}

/* Bell-shaped, from -1 to 1. */
static double jitter(kbp_proposer *p) {
  double rise = uniform(p);
  return rise - uniform(p);
}

static mood draw_mood(kbp_proposer *p, const kbp_candidate *c) {
  const kbp_trellis *trellis = p->rerouter.trellis;
  size_t steps = trellis->ledger.steps;
  double mean = 0, size = 0;
  for (size_t t = 0; t < steps; t++) {
    mean += c->rows[t] / (double)steps;
    size += fabs(c->rows[t]) / (double)steps;
  }
  /* A flat route still needs a scale; no route passes 2^52 grains. */
  size = fmax(size, 0x1p44 / (double)steps);
  mood m = {(style)kbp_random_below(&p->random, STYLES), 0, uniform(p)};
  kbp_taste *taste = &p->rerouter.taste;
  taste->downside = m.style == SAFE;
  taste->aversion = m.style == RICH ? 0 : 1;
  if (m.style == SMOOTH)
    m.level = mean + size * jitter(p) / 2;
  if (m.style == SAFE) {
    m.level = fmax(mean * (2 * uniform(p) - 1), 0);
    taste->aversion = exp2(8 * uniform(p) - 2) / size;
  }
  if (m.style == STRAY)
    m.scatter *= 3 * size;
  return m;
}

/* Sets the taste of a layer whose arc is not in the candidate's rows now. */
static void set_taste(kbp_proposer *p, const kbp_candidate *c, size_t at,
                      mood m) {
  const kbp_layer *layer = &p->rerouter.trellis->layers[at];
  kbp_taste *taste = &p->rerouter.taste;
  int32_t t = layer->step;
  if (t == KBP_NO_STEP)
    return;
  bool wants_profit = m.style == RICH || m.style == SAFE;
  taste->weight[t] =
      wants_profit ? 1 + 2 * m.scatter * m.scatter * jitter(p) : 0;
  taste->centre[t] = m.style == STRAY ? kbp_layer_profit(layer, c->route[at]) +
                                            m.scatter * jitter(p)
                                      : m.level - c->rows[t];
}

/* Changes */

/* Mostly two or three layers. A wide trellis is slower to cross, and gets long
 * windows less often. */
static size_t draw_width(kbp_proposer *p) {
  const kbp_trellis *trellis = p->rerouter.trellis;
  double power = trellis->most_arcs > 9 ? 0.25 : 0.6;
  double width = 2 * pow(1 - uniform(p), -power);
  return (size_t)fmin(width, fmin((double)trellis->depth, 64));
}

static void change_around(kbp_proposer *p, kbp_candidate *c, size_t at,
                          bool must_differ) {
  size_t depth = p->rerouter.trellis->depth, width = draw_width(p);
  size_t back = kbp_random_below(&p->random, (uint32_t)width);
  size_t first = at < back ? 0 : at - back;
  size_t end = first + width < depth ? first + width : depth;
  mood m = draw_mood(p, c);
  account(c, p, first, end, -1);
  for (size_t i = first; i < end; i++)
    set_taste(p, c, i, m);
  kbp_reroute(&p->rerouter, c->route, first, end, must_differ ? at : depth);
  account(c, p, first, end, 1);
}

/* A second change lets another asset make up for the first at the same step,
 * or another step make up for it. */
void kbp_propose(kbp_proposer *p, kbp_candidate *c) {
  const kbp_trellis *trellis = p->rerouter.trellis;
  uint32_t depth = (uint32_t)trellis->depth;
  uint32_t period = (uint32_t)trellis->ledger.steps + 1,
           groups = depth / period;
  uint32_t at = kbp_random_below(&p->random, depth);
  change_around(p, c, at, true);
  while (groups > 1 && uniform(p) < 0.35) {
    at = (at + period * (1 + kbp_random_below(&p->random, groups - 1))) % depth;
    change_around(p, c, at, uniform(p) < 0.5);
  }
  if (uniform(p) < 0.15)
    change_around(p, c, kbp_random_below(&p->random, depth), true);
}
