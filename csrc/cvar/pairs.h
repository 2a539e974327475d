/* Pair trading on a history of two prices, A and B.
 *
 * An episode trades the spread A - hedge * B over `steps` consecutive rows.
 * The state is the spread's z-score, `lag` rows ago, and the position held;
 * actions 0, 1 and 2 take the positions -1, 0 and 1. Costs are fractions of
 * the value of both legs at the episode's first row. */
#ifndef KBP_CVAR_PAIRS_H
#define KBP_CVAR_PAIRS_H

#include "base/matrix.h"
#include "cvar/env.h"

/* The columns of a history. The last three describe the `lookback` rows that
 * end at their own, and are zero before there are that many. */
enum {
  KBP_PAIR_A,
  KBP_PAIR_B,
  KBP_PAIR_HEDGE,     /* the slope of A's changes on B's */
  KBP_PAIR_MEAN,      /* of the spread */
  KBP_PAIR_PRECISION, /* 1 / its standard deviation, or 0 if it is constant */
  KBP_PAIR_COLUMNS,
};

/* Fills `history`, which has a row for each row of the two prices. */
void kbp_pairs_describe(kbp_matrix prices, size_t lookback, kbp_matrix history);

typedef struct {
  kbp_env env;
  kbp_matrix history;
  size_t first, starts; /* episodes start at `starts` rows from `first` */
  size_t steps, lag;
  double fee; /* as a fraction of the value traded */
  /* If not 0, that many episodes cover the starts evenly and in order.
   * Otherwise each start is drawn at random. */
  size_t sweep;
} kbp_pairs;

/* The `env` of a kbp_pairs. */
kbp_env kbp_pairs_env(void);

#endif
