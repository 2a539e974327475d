/* What positions earn on a history of prices. Positions are fractions of
 * capital, one row per period and one column per asset. */
#ifndef KBP_SERIES_SIMULATE_H
#define KBP_SERIES_SIMULATE_H

#include <stdbool.h>

#include "base/matrix.h"

typedef struct {
  kbp_matrix prices;   /* above zero */
  kbp_matrix rolls;    /* shaped as prices, or with no data */
  const double *costs; /* per asset, on the fraction traded */
  const double *rates; /* per row: the risk-free return to the next row */
  bool futures;        /* whether positions tie up no capital */
} kbp_market;

/* The columns of a ledger, which has a row for each period. */
enum {
  KBP_LEDGER_EXCESS,   /* the return over the risk-free rate, after costs */
  KBP_LEDGER_COST,     /* of the trades that open the period */
  KBP_LEDGER_EXPOSURE, /* the sum of the fractions */
  KBP_LEDGER_LEVERAGE, /* the sum of their sizes */
  KBP_LEDGER_TURNOVER, /* the sum of the sizes of the trades */
  KBP_LEDGER_COLUMNS
};

/* Starts flat, and holds row i of `positions` from price row `first + i` to
 * the next, which must exist. */
void kbp_simulate(const kbp_market *market, size_t first, kbp_matrix positions,
                  kbp_matrix ledger);

/* Fills `positions` with a book that starts flat and, each period, moves the
 * share `speed` of the way to a weighted sum of aims. Each row of `aims` is one
 * model's aims, period after period, at least as many as `positions` has. */
void kbp_simulate_follow(kbp_matrix aims, const double *weights, double speed,
                         kbp_matrix positions);

#endif
