/* The best of the k best routes under a utility, found in bounded steps. */
#ifndef KBP_PATHS_SEARCH_H
#define KBP_PATHS_SEARCH_H

#include "paths/winners.h"

/* On keep times the numbers that describe one path. */
enum { KBP_MAX_KEPT_CELLS = 1 << 26 };

typedef struct kbp_search kbp_search;

typedef struct {
  int64_t k;
  size_t keep;    /* from 1 to k */
  int threads;    /* 1 unless the scorer is thread-safe */
  bool positions; /* as the scorer needs */
} kbp_search_options;

typedef struct {
  int64_t scored, count; /* so far; and in all, at most */
  int64_t undefined;
  double last_total;
  size_t bytes;
  const kbp_winner *winners; /* best first, once the search is done */
  size_t winner_count;
} kbp_search_state;

/* The search borrows the trellis. NULL when memory runs out. */
kbp_search *kbp_search_open(const kbp_trellis *trellis,
                            kbp_search_options options);
void kbp_search_close(kbp_search *search);

/* Does about as much work as scoring `budget` routes. KBP_DONE at the end.
 * After a failure the search can only be closed. */
kbp_status kbp_search_step(kbp_search *search, const kbp_scorer *scorer,
                           int64_t budget);

kbp_search_state kbp_search_state_of(const kbp_search *search);

#endif
