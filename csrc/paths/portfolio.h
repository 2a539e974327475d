/* The trellis of a portfolio over known prices. */
#ifndef KBP_PATHS_PORTFOLIO_H
#define KBP_PATHS_PORTFOLIO_H

#include "base/matrix.h"
#include "paths/book.h"

typedef struct {
  double lot;    /* units of the asset in one lot */
  double cost;   /* on the value traded */
  double fee;    /* per lot traded */
  double borrow; /* per step, on short value */
} kbp_charges;

typedef struct {
  kbp_matrix prices; /* finite; at least two rows */
  kbp_book_rules rules;
  const kbp_charges *charges; /* one per asset */
  double capital;
  bool compound;
  /* One book for all the assets, as a rule across them needs. Otherwise each
   * asset has its own, and their layers are laid end to end. */
  bool joint;
  size_t most_arcs; /* at most KBP_MAX_ARCS */
} kbp_portfolio;

/* Fills a zeroed trellis. KBP_INVALID if the limits leave no path, and
 * KBP_NOT_FINITE if profits pass KBP_MAX_RETURN. */
kbp_status kbp_portfolio_build(const kbp_portfolio *portfolio,
                               kbp_trellis *trellis);

#endif
