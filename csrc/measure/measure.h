/* Performance measures. docs/utilities.md has the formulas. */
#ifndef KBP_MEASURE_MEASURE_H
#define KBP_MEASURE_MEASURE_H

#include "measure/block.h"

typedef enum {
  KBP_MEAN,
  KBP_SHARPE,
  KBP_INFORMATION,
  KBP_DOWNSIDE_DEVIATION,
  KBP_SORTINO,
  KBP_MAX_DRAWDOWN,
  KBP_ANNUAL_RETURN,
  KBP_CALMAR,
  KBP_OMEGA,
  KBP_CVAR,
  KBP_ULCER,
  KBP_SUM,
  KBP_DEVIATION, /* the sample standard deviation */
  KBP_LEAST,
  KBP_MOST,
  KBP_FINAL_WEALTH,
} kbp_measure_kind;

/* The name of each kind, then NULL. */
extern const char *const kbp_measure_names[];

typedef struct {
  kbp_measure_kind kind;
  double hurdle;           /* risk_free or mar, per period */
  double periods;          /* in a year; above 0 */
  double floor;            /* the least risk that a ratio divides by */
  double tail;             /* CVaR's q, in (0, 1] */
  const double *benchmark; /* one return per step, for KBP_INFORMATION */
} kbp_measure;

/* Returns past this size would overflow their squares. */
#define KBP_MAX_RETURN 1e100

static inline bool kbp_measure_has_spread(kbp_measure_kind kind) {
  return kind == KBP_SHARPE || kind == KBP_INFORMATION || kind == KBP_DEVIATION;
}

/* The fewest returns for which the measure is defined. */
static inline size_t kbp_measure_least_steps(kbp_measure_kind kind) {
  return kbp_measure_has_spread(kind) ? 2 : 1;
}

/* Whether lower is better. */
bool kbp_measure_is_risk(kbp_measure_kind kind);

/* Writes `sign` times the measure for each slot of the block, and minus
 * infinity for a ruined account. A path's result does not depend on its
 * neighbours or on the vector level. */
void KBP_LEVELS(kbp_measure_block, (const kbp_measure *measure, double sign,
                                    const kbp_block *block, double *out));

/* The measure of one array of finite returns, of which there are at least
 * kbp_measure_least_steps. Only KBP_CVAR allocates, and so can fail. */
kbp_status kbp_measure_array(const kbp_measure *measure, const double *returns,
                             size_t count, bool compound, double *value);

/* The measure as a utility, with a risk negated. It borrows `measure`. */
kbp_scorer kbp_measure_scorer(const kbp_measure *measure);

#endif
