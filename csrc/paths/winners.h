/* The routes and ranks of a search's picks, from one more walk of the heads. */
#ifndef KBP_PATHS_WINNERS_H
#define KBP_PATHS_WINNERS_H

#include "paths/keeper.h"

typedef struct {
  kbp_pick pick;
  int64_t rank; /* by gain, from 1 */
  int32_t *route;
} kbp_winner;

typedef struct {
  size_t count, traced;
  kbp_winner *all; /* in the keeper's order */
  kbp_winner **by_place, **by_slack;
  kbp_cursor cursor;
} kbp_winners;

/* Takes the trimmed keeper's picks, of which there must be one. */
kbp_status kbp_winners_start(kbp_winners *winners, const kbp_keeper *keeper,
                             const kbp_scan *scan, kbp_arena *arena);

/* Works until `*budget` stems are spent. KBP_DONE when all are complete. */
kbp_status kbp_winners_step(kbp_winners *winners, int64_t *budget);

#endif
