/* Every measure, on a tile of paths at once.
 *
 * A measure is one sweep over the steps and a closing formula. The kind and
 * the growth are constants wherever the helpers are inlined, so each pair
 * compiles to a loop that holds only the arithmetic it needs. */
#include "base/elementary.h"
#include "measure/measure.h"
#include "measure/tail.h"

enum {
  PARTS = KBP_TILE / KBP_LANES, /* vectors in a tile */
  GROUP = 16,                   /* tiles that are swept together */
  LOG_EVERY = 64,               /* steps that compound without overflow */
};

#define ZERO kbp_lanes_fill(0)

/* A tile, and what is constant over its block. */
typedef struct {
  const double *shared, *tile;
  size_t steps, stride;
  double capital;
  double unit;  /* of what next_return gives: the capital if fixed, else 1 */
  double noise; /* as a return */
  double per_step, per_degree, per_unit; /* 1 / n, 1 / (n - 1), 1 / unit */
  double root_periods;
  kbp_measure measure;
  kbp_tail tail;
  double *scratch;
  double *weights; /* of the steps in some path's tail */
  double bar;      /* a tail's mean that surely loses, in units */
} context;

/* One vector of paths, part of the way through their steps. */
typedef struct {
  kbp_lanes profit, lowest, peak; /* so far; of the sum of the values */
  kbp_lanes level;                /* compound wealth over its peak */
  kbp_lanes sum, risk;
} tally;

KBP_INLINE tally start_tally(void) {
  return (tally){.level = kbp_lanes_fill(1)};
}

KBP_INLINE kbp_lanes value_at(const context *c, size_t t, size_t part) {
  const double *lanes = c->tile + t * c->stride + part * KBP_LANES;
  return kbp_lanes_add_aside(kbp_lanes_load(lanes),
                             kbp_lanes_fill(c->shared[t]));
}

/* Books a step's value, and gives its return in units of c->unit. */
KBP_INLINE kbp_lanes next_return(const context *c, tally *s, kbp_lanes value,
                                 kbp_growth growth) {
  kbp_lanes before = s->profit;
  s->profit += value;
  s->lowest = kbp_lanes_min(s->lowest, s->profit);
  return growth == KBP_ACCOUNT ? value / (before + c->capital) : value;
}

KBP_INLINE kbp_mask is_ruined(const context *c, const tally *s) {
  return s->lowest <= kbp_lanes_fill(-c->capital * (1 - c->noise));
}

/* Wealth that has fallen to nothing stays there. */
KBP_INLINE kbp_lanes compound(kbp_lanes wealth, kbp_lanes r) {
  return kbp_lanes_max(wealth * (1 + r), ZERO);
}

/* The relative fall from the peak, once the step is booked. */
KBP_INLINE kbp_lanes next_drawdown(const context *c, tally *s, kbp_lanes r,
                                   kbp_growth growth) {
  if (growth == KBP_COMPOUND) {
    s->level = kbp_lanes_min(compound(s->level, r), kbp_lanes_fill(1));
    return 1 - s->level;
  }
  s->peak = kbp_lanes_max(s->peak, s->profit);
  return (s->peak - s->profit) / (s->peak + c->capital);
}

KBP_INLINE kbp_lanes square(kbp_lanes x) {
  return x * x;
}

KBP_INLINE kbp_lanes active_return(const context *c, kbp_lanes r, size_t t,
                                   kbp_measure_kind kind) {
  return kind == KBP_INFORMATION ? r - c->measure.benchmark[t] * c->unit : r;
}

KBP_INLINE void add_step(const context *c, tally *s, kbp_lanes value, size_t t,
                         kbp_measure_kind kind, kbp_growth growth) {
  kbp_lanes r = active_return(c, next_return(c, s, value, growth), t, kind);
  kbp_lanes shortfall = kbp_lanes_max(c->measure.hurdle * c->unit - r, ZERO);
  s->sum += r;
  switch (kind) {
  case KBP_SHARPE:
  case KBP_INFORMATION:
  case KBP_DEVIATION:
    s->risk += square(r);
    break;
  case KBP_SORTINO:
  case KBP_DOWNSIDE_DEVIATION:
    s->risk += square(shortfall);
    break;
  case KBP_OMEGA:
    s->risk += shortfall;
    break;
  case KBP_MAX_DRAWDOWN:
  case KBP_CALMAR:
    s->risk = kbp_lanes_max(s->risk, next_drawdown(c, s, r, growth));
    break;
  case KBP_ULCER:
    s->risk += square(next_drawdown(c, s, r, growth));
    break;
  case KBP_CVAR:
    s->risk += r * c->weights[t];
    break;
  case KBP_LEAST:
    s->risk = kbp_lanes_min(s->risk, r);
    break;
  case KBP_MOST:
    s->risk = kbp_lanes_max(s->risk, r);
    break;
  default:
    break;
  }
}

KBP_INLINE void sweep(const context *c, tally *s, kbp_measure_kind kind,
                      kbp_growth growth) {
  KBP_EACH_PART (p) {
    s[p] = start_tally();
    if (kind == KBP_LEAST || kind == KBP_MOST)
      s[p].risk = kbp_lanes_fill(kind == KBP_LEAST ? INFINITY : -INFINITY);
  }
#pragma GCC unroll 2
  for (size_t t = 0; t < c->steps; t++)
    KBP_EACH_PART (p)
      add_step(c, &s[p], value_at(c, t, p), t, kind, growth);
}

/* Closing formulas */

KBP_INLINE kbp_lanes without_residue(kbp_lanes x, double noise) {
  return kbp_lanes_select(kbp_lanes_abs(x) <= kbp_lanes_fill(noise), ZERO, x);
}

/* With no risk, a gain gives +inf, a loss -inf, and neither 0. */
KBP_INLINE kbp_lanes ratio(const context *c, kbp_lanes gain, double noise,
                           kbp_lanes risk) {
  gain = without_residue(gain, noise);
  risk = kbp_lanes_max(kbp_lanes_fill(c->measure.floor), risk);
  return kbp_lanes_select(gain == ZERO, ZERO, gain / risk);
}

KBP_INLINE kbp_lanes excess_ratio(const context *c, const tally *s,
                                  kbp_lanes risk) {
  kbp_lanes mean = s->sum * (c->per_step * c->per_unit);
  return ratio(c, mean - c->measure.hurdle, c->noise, risk) * c->root_periods;
}

static kbp_lanes centred_squares(context c, size_t part, kbp_lanes mean,
                                 kbp_measure_kind kind, kbp_growth growth) {
  tally s = start_tally();
  for (size_t t = 0; t < c.steps; t++) {
    kbp_lanes r = next_return(&c, &s, value_at(&c, t, part), growth);
    kbp_lanes gap = active_return(&c, r, t, kind) - mean;
    s.sum += gap;
    s.risk += square(gap);
  }
  return s.risk - square(s.sum) * c.per_step;
}

/* Raw squares do for most paths. Where they would cancel by more than three
 * digits, a second sweep centres the returns. */
KBP_INLINE kbp_lanes deviation(const context *c, const tally *s, size_t part,
                               kbp_measure_kind kind, kbp_growth growth) {
  kbp_lanes mean = s->sum * c->per_step;
  kbp_lanes squares = s->risk - s->sum * mean;
  kbp_mask cancelled = squares < s->risk * 1e-3;
  if (__builtin_expect(kbp_mask_bits(cancelled), 0)) {
    kbp_lanes centred = centred_squares(*c, part, mean, kind, growth);
    squares =
        kbp_lanes_select(cancelled, kbp_lanes_max(ZERO, centred), squares);
  }
  kbp_lanes spread = kbp_lanes_sqrt(squares * c->per_degree) * c->per_unit;
  return without_residue(spread, c->noise);
}

KBP_INLINE kbp_lanes downside(const context *c, const tally *s) {
  kbp_lanes spread = kbp_lanes_sqrt(s->risk * c->per_step) * c->per_unit;
  return without_residue(spread, c->noise);
}

KBP_INLINE double summed_noise(const context *c) {
  return c->noise * (double)c->steps;
}

KBP_INLINE kbp_lanes omega(const context *c, const tally *s) {
  double hurdles = c->measure.hurdle * (double)c->steps;
  kbp_lanes gains = (s->sum + s->risk) * c->per_unit - hurdles;
  kbp_lanes losses = without_residue(s->risk * c->per_unit, summed_noise(c));
  return ratio(c, kbp_lanes_max(ZERO, gains), summed_noise(c), losses);
}

static kbp_lanes log_compound_wealth(context c, size_t part) {
  kbp_lanes sum = ZERO;
  for (size_t first = 0; first < c.steps; first += LOG_EVERY) {
    kbp_lanes wealth = kbp_lanes_fill(1);
    for (size_t t = first; t < c.steps && t < first + LOG_EVERY; t++)
      wealth = compound(wealth, value_at(&c, t, part));
    sum += kbp_lanes_log(wealth);
  }
  return sum;
}

KBP_INLINE kbp_lanes final_wealth(const context *c, const tally *s, size_t part,
                                  kbp_growth growth) {
  if (growth != KBP_COMPOUND)
    return 1 + s->profit / c->capital;
  return kbp_lanes_exp(log_compound_wealth(*c, part));
}

KBP_INLINE kbp_lanes annual_return(const context *c, const tally *s,
                                   size_t part, kbp_growth growth) {
  double years = (double)c->steps / c->measure.periods;
  if (growth == KBP_FIXED)
    return s->profit / (c->capital * years);
  kbp_lanes log_wealth = growth == KBP_COMPOUND
                             ? log_compound_wealth(*c, part)
                             : kbp_lanes_log(kbp_lanes_max(
                                   final_wealth(c, s, part, growth), ZERO));
  return kbp_lanes_expm1(log_wealth * (1 / years));
}

KBP_INLINE kbp_lanes conclude(const context *c, const tally *s, size_t part,
                              kbp_measure_kind kind, kbp_growth growth) {
  switch (kind) {
  case KBP_MEAN:
    return s->sum / ((double)c->steps * c->unit);
  case KBP_SUM:
    return s->sum / c->unit;
  case KBP_DEVIATION:
    return deviation(c, s, part, kind, growth);
  case KBP_SHARPE:
  case KBP_INFORMATION:
    return excess_ratio(c, s, deviation(c, s, part, kind, growth));
  case KBP_DOWNSIDE_DEVIATION:
    return downside(c, s);
  case KBP_SORTINO:
    return excess_ratio(c, s, downside(c, s));
  case KBP_OMEGA:
    return omega(c, s);
  case KBP_MAX_DRAWDOWN:
    return without_residue(s->risk, summed_noise(c));
  case KBP_ULCER:
    return without_residue(kbp_lanes_sqrt(s->risk * c->per_step),
                           summed_noise(c));
  case KBP_FINAL_WEALTH:
    return final_wealth(c, s, part, growth);
  case KBP_ANNUAL_RETURN:
    return annual_return(c, s, part, growth);
  case KBP_CALMAR:
    return ratio(c, annual_return(c, s, part, growth),
                 c->noise * c->measure.periods,
                 without_residue(s->risk, summed_noise(c)));
  case KBP_CVAR:
    return without_residue(-s->risk / c->unit, c->noise);
  default:
    return s->risk / c->unit;
  }
}

/* CVaR
 *
 * A tail's mean is the least of the weighted means that any tail's weights
 * give. So one sweep with a similar path's weights shows that most paths are
 * under the bar, and only the others are sorted. */

KBP_INLINE void start_tails(context *c, const kbp_block *block) {
  c->tail = kbp_tail_of(c->steps, c->measure.tail);
  c->weights = c->scratch + c->steps * (KBP_TILE + 1);
  double bar = block->bar ? *block->bar : -INFINITY;
  c->bar = (bar - 1e-9 * fabs(bar) - summed_noise(c)) * c->unit;
  for (size_t t = 0; t < c->steps; t++)
    c->weights[t] = c->per_step;
}

/* The lanes that a weighted sweep cannot put under the bar. */
KBP_INLINE unsigned contenders(const context *c, tally *s, kbp_growth growth) {
  unsigned found = 0;
  sweep(c, s, KBP_CVAR, growth);
  KBP_EACH_PART (p)
    found |= kbp_mask_bits(~(s[p].risk < c->bar)) << p * KBP_LANES;
  return found;
}

/* Leaves the tail's mean in `risk`, or a bound on it that is under the bar. */
KBP_INLINE void sweep_tail(const context *c, tally *s, kbp_growth growth) {
  bool has_bar = c->bar > -INFINITY;
  unsigned lanes = has_bar ? contenders(c, s, growth) : 1;
  if (!lanes)
    return;
  double *returns = c->scratch, *path = returns + c->steps * KBP_TILE;
  KBP_EACH_PART (p)
    s[p] = start_tally();
  for (size_t t = 0; t < c->steps; t++)
    KBP_EACH_PART (p) {
      kbp_lanes r = next_return(c, &s[p], value_at(c, t, p), growth);
      if (growth == KBP_ACCOUNT) /* NaN cannot be ranked */
        r = kbp_lanes_min(r, kbp_lanes_fill(INFINITY));
      kbp_lanes_store(returns + t * KBP_TILE + p * KBP_LANES, r);
    }
  kbp_tile_tails tails;
  KBP_LEVEL(kbp_tails_of_tile)(&c->tail, returns, c->steps, path, &tails);
  KBP_EACH_PART (p)
    s[p].risk = kbp_lanes_load(tails.mean + p * KBP_LANES);
  int lane = __builtin_ctz(lanes);
  if (has_bar)
    kbp_tail_weights(&c->tail, returns + lane, c->steps, tails.edge[lane],
                     c->weights);
}

/* Blocks */

KBP_INLINE context context_of(const kbp_block *block) {
  const kbp_ledger *ledger = &block->ledger;
  double unit = ledger->growth == KBP_FIXED ? ledger->capital : 1;
  return (context){.steps = ledger->steps,
                   .stride = block->rows ? KBP_TILE : 0,
                   .capital = ledger->capital,
                   .unit = unit,
                   .noise = ledger->noise / ledger->capital,
                   .per_step = 1 / (double)ledger->steps,
                   .per_degree = 1 / ((double)ledger->steps - 1),
                   .per_unit = 1 / unit,
                   .scratch = block->scratch};
}

/* Only what the closing formula reads is stored, and so computed. */
KBP_INLINE void sweep_tile(const context *c, tally *out, kbp_measure_kind kind,
                           kbp_growth growth) {
  tally s[PARTS];
  if (kind == KBP_CVAR)
    sweep_tail(c, s, growth);
  else
    sweep(c, s, kind, growth);
  bool of_wealth = kind == KBP_FINAL_WEALTH || kind == KBP_ANNUAL_RETURN ||
                   kind == KBP_CALMAR;
  bool of_sum = kind == KBP_MEAN || kind == KBP_SUM || kind == KBP_SORTINO ||
                kind == KBP_OMEGA || kbp_measure_has_spread(kind);
  KBP_EACH_PART (p) {
    out[p].risk = s[p].risk;
    if (of_sum)
      out[p].sum = s[p].sum;
    if (of_wealth)
      out[p].profit = s[p].profit;
    if (growth == KBP_ACCOUNT)
      out[p].lowest = s[p].lowest;
  }
}

KBP_INLINE void conclude_tile(const context *c, const tally *s, double sign,
                              double *out, kbp_measure_kind kind,
                              kbp_growth growth) {
  KBP_EACH_PART (p) {
    kbp_lanes value = sign * conclude(c, &s[p], p, kind, growth) + 0.0;
    if (growth == KBP_ACCOUNT)
      value = kbp_lanes_select(is_ruined(c, &s[p]), kbp_lanes_fill(-INFINITY),
                               value);
    kbp_lanes_store(out + p * KBP_LANES, value);
  }
}

/* Lists the next tiles, as runs of one tile each, with no branch to mispredict
 * at the end of a run. */
static size_t next_tiles(const kbp_block *block, size_t *run, size_t *path,
                         kbp_run *tiles) {
  size_t count = 0, r = *run, p = *path;
  for (; count < GROUP && r < block->run_count; count++) {
    const kbp_run *from = &block->runs[r];
    tiles[count].shared = from->shared;
    tiles[count].tiles = kbp_block_tile(block, from, p);
    size_t goes_on = p + KBP_TILE < from->paths;
    p = (p + KBP_TILE) & -goes_on;
    r += 1 - goes_on;
  }
  *run = r;
  *path = p;
  return count;
}

/* A group of tiles is swept before any is concluded, so that their roots and
 * divisions overlap. */
KBP_INLINE void measure_runs(const kbp_measure *measure, double sign,
                             const kbp_block *block, double *out,
                             kbp_measure_kind kind, kbp_growth growth) {
  context c = context_of(block);
  c.measure = *measure;
  c.root_periods = sqrt(measure->periods);
  if (kind == KBP_CVAR)
    start_tails(&c, block);
  kbp_run tiles[GROUP];
  tally tallies[GROUP][PARTS];
  for (size_t run = 0, path = 0; run < block->run_count;) {
    size_t count = next_tiles(block, &run, &path, tiles);
    for (size_t i = 0; i < count; i++) {
      c.shared = tiles[i].shared;
      c.tile = tiles[i].tiles;
      sweep_tile(&c, tallies[i], kind, growth);
    }
    for (size_t i = 0; i < count; i++, out += KBP_TILE) {
      c.shared = tiles[i].shared;
      c.tile = tiles[i].tiles;
      conclude_tile(&c, tallies[i], sign, out, kind, growth);
    }
  }
}

KBP_INLINE void measure_kind(const kbp_measure *measure, double sign,
                             const kbp_block *block, double *out,
                             kbp_measure_kind kind) {
  if (block->ledger.growth == KBP_FIXED)
    measure_runs(measure, sign, block, out, kind, KBP_FIXED);
  else if (block->ledger.growth == KBP_ACCOUNT)
    measure_runs(measure, sign, block, out, kind, KBP_ACCOUNT);
  else
    measure_runs(measure, sign, block, out, kind, KBP_COMPOUND);
}

void KBP_LEVEL(kbp_measure_block)(const kbp_measure *measure, double sign,
                                  const kbp_block *block, double *out) {
#define CASE(kind)                                                             \
  case kind:                                                                   \
    measure_kind(measure, sign, block, out, kind);                             \
    break
  switch (measure->kind) {
    CASE(KBP_MEAN);
    CASE(KBP_SHARPE);
    CASE(KBP_INFORMATION);
    CASE(KBP_DOWNSIDE_DEVIATION);
    CASE(KBP_SORTINO);
    CASE(KBP_MAX_DRAWDOWN);
    CASE(KBP_ANNUAL_RETURN);
    CASE(KBP_CALMAR);
    CASE(KBP_OMEGA);
    CASE(KBP_CVAR);
    CASE(KBP_ULCER);
    CASE(KBP_SUM);
    CASE(KBP_DEVIATION);
    CASE(KBP_LEAST);
    CASE(KBP_MOST);
    CASE(KBP_FINAL_WEALTH);
  }
#undef CASE
}

unsigned KBP_LEVEL(kbp_block_returns)(const kbp_block *block,
                                      const kbp_run *run, size_t path,
                                      double *out) {
  context c = context_of(block);
  c.shared = run->shared;
  c.tile = kbp_block_tile(block, run, path);
  bool is_account = block->ledger.growth == KBP_ACCOUNT;
  unsigned ruined = 0;
  for (size_t p = 0; p < PARTS; p++) {
    tally s = start_tally();
    for (size_t t = 0; t < c.steps; t++) {
      kbp_lanes r = without_residue(value_at(&c, t, p), block->ledger.noise);
      if (is_account) {
        kbp_mask over = is_ruined(&c, &s);
        r = kbp_lanes_select(over, ZERO, next_return(&c, &s, r, KBP_ACCOUNT));
      } else {
        r /= c.unit;
      }
      kbp_lanes_store(out + t * KBP_TILE + p * KBP_LANES, r);
    }
    if (is_account)
      ruined |= kbp_mask_bits(is_ruined(&c, &s)) << p * KBP_LANES;
  }
  return ruined;
}
