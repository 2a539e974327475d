/* The positions that a group of assets may hold, and the trades between them.
 * Prices play no part, so one book serves every step. */
#ifndef KBP_PATHS_BOOK_H
#define KBP_PATHS_BOOK_H

#include "paths/trellis.h"

enum { KBP_MAX_STATES = 1 << 20 };

/* One asset's limits, in lots. `trade` need not exceed the widest trade. */
typedef struct {
  int32_t least, most, trade, start;
} kbp_limits;

typedef struct {
  const kbp_limits *limits;
  size_t assets;
  double max_gross; /* on the sum of absolute lots; may be infinite */
  bool close;
  /* Optional. Clears keep[i] for each row of holdings that is not allowed. */
  kbp_status (*allow)(void *context, const double *holdings, size_t states,
                      bool *keep);
  void *context;
} kbp_book_rules;

/* The size of a trade: that of an earlier move, plus `lots` of `asset`.
 * Move 0 is no trade. */
typedef struct {
  int32_t parent, asset, lots;
} kbp_move;

typedef struct {
  size_t states;
  double *holdings; /* a row of lots per state, in lexicographic order */
  kbp_links opening, trading, closing;
  size_t move_count;
  kbp_move *moves;
} kbp_book;

/* Builds the book in `arena`. KBP_TOO_LARGE, and soon, if it would have more
 * than `most_states` states or `most_arcs` trades between them. */
kbp_status kbp_book_build(kbp_book *book, const kbp_book_rules *rules,
                          size_t most_states, size_t most_arcs,
                          kbp_arena *arena);

#endif
