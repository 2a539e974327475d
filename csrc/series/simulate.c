#include "series/simulate.h"

#include <math.h>
#include <string.h>

/* At a roll the old contract is closed and the new one opened, so whatever is
 * carried across is traded twice. */
static double traded(double before, double after, bool rolled) {
  return rolled ? fabs(before) + fabs(after) : fabs(after - before);
}

/* `before` is NULL for a flat book. */
static void hold(const kbp_market *market, size_t row, const double *before,
                 const double *held, double *entry) {
  const double *open = kbp_matrix_row(market->prices, row);
  const double *close = kbp_matrix_row(market->prices, row + 1);
  const double *rolls =
      market->rolls.data ? kbp_matrix_row(market->rolls, row) : NULL;
  double financing = market->futures ? 0 : market->rates[row];
  memset(entry, 0, KBP_LEDGER_COLUMNS * sizeof *entry);
  for (size_t i = 0; i < market->prices.cols; i++) {
    double trade = traded(before ? before[i] : 0, held[i], rolls && rolls[i]);
    entry[KBP_LEDGER_EXCESS] += held[i] * (close[i] / open[i] - 1 - financing);
    entry[KBP_LEDGER_COST] += market->costs[i] * trade;
    entry[KBP_LEDGER_EXPOSURE] += held[i];
    entry[KBP_LEDGER_LEVERAGE] += fabs(held[i]);
    entry[KBP_LEDGER_TURNOVER] += trade;
  }
  entry[KBP_LEDGER_EXCESS] -= entry[KBP_LEDGER_COST];
}

void kbp_simulate(const kbp_market *market, size_t first, kbp_matrix positions,
                  kbp_matrix ledger) {
  const double *before = NULL;
  for (size_t i = 0; i < positions.rows; i++) {
    const double *held = kbp_matrix_row(positions, i);
    hold(market, first + i, before, held, kbp_matrix_row(ledger, i));
    before = held;
  }
}

void kbp_simulate_follow(kbp_matrix aims, const double *weights, double speed,
                         kbp_matrix positions) {
  size_t cells = positions.rows * positions.cols;
  double *book = positions.data;
  memset(book, 0, cells * sizeof *book);
  for (size_t model = 0; model < aims.rows; model++)
    if (weights[model] != 0)
      for (size_t i = 0; i < cells; i++)
        book[i] += weights[model] * kbp_matrix_row(aims, model)[i];
  for (size_t i = 0; i < cells; i++) {
    double before = i < positions.cols ? 0 : book[i - positions.cols];
    book[i] = before + speed * (book[i] - before);
  }
}
