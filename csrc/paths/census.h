/* One pass that counts the routes within a bound on slack, without scoring any.
 * It walks the stems and looks up their endings, on several threads if asked.
 * What it finds does not depend on their number. */
#ifndef KBP_PATHS_CENSUS_H
#define KBP_PATHS_CENSUS_H

#include "paths/split.h"

typedef struct kbp_counter kbp_counter;

/* A probe has `base` equal to `bound`, and gives up past `most` routes. A band
 * needs at most k routes within `base`. It bins the slacks above that, and
 * lowers `bound` by whole bins until at most k are within it. */
typedef struct {
  int64_t k, most, base, bound;
  int threads;
} kbp_census_plan;

typedef struct {
  kbp_census_plan plan;
  /* Once done: the routes within `bound`, or 0 if the pass gave up; the stems
   * that they took; and a slack with more than k, or KBP_NO_SLACK. */
  int64_t bound, count, stems, excess;
  const kbp_split *split;
  int shift; /* a bin is 2^shift wide */
  kbp_counter *counters;
  int counter_room;
  kbp_arena arena;
} kbp_census;

/* Starts a pass, on a census that is zeroed or has served the same split. */
kbp_status kbp_census_start(kbp_census *census, const kbp_split *split,
                            kbp_census_plan plan);

/* Works until about `*budget` stems are spent. True once the pass is done. */
bool kbp_census_step(kbp_census *census, int64_t *budget);

#endif
