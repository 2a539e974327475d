#include "measure/measure.h"

#include <float.h>
#include <stdlib.h>

#include "base/memory.h"
#include "measure/tail.h"

const char *const kbp_measure_names[] = {
    [KBP_MEAN] = "mean",
    [KBP_SHARPE] = "sharpe",
    [KBP_INFORMATION] = "information",
    [KBP_DOWNSIDE_DEVIATION] = "downside_deviation",
    [KBP_SORTINO] = "sortino",
    [KBP_MAX_DRAWDOWN] = "max_drawdown",
    [KBP_ANNUAL_RETURN] = "annual_return",
    [KBP_CALMAR] = "calmar",
    [KBP_OMEGA] = "omega",
    [KBP_CVAR] = "cvar",
    [KBP_ULCER] = "ulcer",
    [KBP_SUM] = "sum",
    [KBP_DEVIATION] = "std",
    [KBP_LEAST] = "min",
    [KBP_MOST] = "max",
    [KBP_FINAL_WEALTH] = "final_wealth",
    NULL,
};

bool kbp_measure_is_risk(kbp_measure_kind kind) {
  return kind == KBP_DOWNSIDE_DEVIATION || kind == KBP_MAX_DRAWDOWN ||
         kind == KBP_CVAR || kind == KBP_ULCER || kind == KBP_DEVIATION;
}

/* A return worked out as p1 / p0 - 1 carries the rounding of 1, however small
 * it is. Returns that are all tiny are judged on their own scale. */
static double noise_of(const double *returns, size_t count) {
  double largest = 0;
  for (size_t i = 0; i < count; i++)
    largest = fabs(returns[i]) > largest ? fabs(returns[i]) : largest;
  return fmin(4 * DBL_EPSILON * (1 + largest), 1e-9 * largest);
}

static kbp_status array_cvar(const double *returns, size_t count, double tail,
                             double *value) {
  double *copy = kbp_alloc(count, sizeof *copy);
  if (!copy)
    return KBP_NOMEM;
  memcpy(copy, returns, count * sizeof *copy);
  *value = 0 - kbp_tail_mean(copy, count, tail);
  free(copy);
  return KBP_OK;
}

kbp_status kbp_measure_array(const kbp_measure *measure, const double *returns,
                             size_t count, bool compound, double *value) {
  if (measure->kind == KBP_CVAR)
    return array_cvar(returns, count, measure->tail, value);
  static const double zeros[KBP_TILE];
  kbp_run run = {returns, zeros, 1};
  kbp_block block = {.ledger = {count, compound ? KBP_COMPOUND : KBP_FIXED, 1,
                                noise_of(returns, count)},
                     .runs = &run,
                     .run_count = 1};
  double values[KBP_TILE];
  KBP_WIDEST(kbp_measure_block)(measure, 1, &block, values);
  *value = values[0];
  return KBP_OK;
}

static kbp_status score(const void *context, const kbp_block *block,
                        double *scores) {
  const kbp_measure *measure = context;
  double sign = kbp_measure_is_risk(measure->kind) ? -1 : 1;
  KBP_WIDEST(kbp_measure_block)(measure, sign, block, scores);
  return KBP_OK;
}

kbp_scorer kbp_measure_scorer(const kbp_measure *measure) {
  return (kbp_scorer){.score = score, .context = measure, .thread_safe = true};
}
