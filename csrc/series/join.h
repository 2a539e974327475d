/* Brings assets onto their common dates, in time linear in their rows once the
 * dates are sorted. Dates are whole seconds, held in doubles. */
#ifndef KBP_SERIES_JOIN_H
#define KBP_SERIES_JOIN_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "base/matrix.h"

/* One asset's prices, in any order. NaN is a missing price. */
typedef struct {
  const double *seconds, *values;
  size_t count;
  size_t priced; /* set by kbp_join_count: the dates that have a price */
} kbp_track;

/* What the join knows of one date. All zeros at first. */
typedef struct {
  uint32_t holders; /* tracks with a price on it */
  uint32_t track;   /* the last of them, from 1 */
  uint32_t row;     /* its row there; later, the row of the result */
} kbp_join_slot;

typedef struct {
  const double *axis; /* the dates of all tracks, ascending and distinct */
  kbp_join_slot *slots;
  size_t date_count;
  kbp_track *tracks;
  size_t track_count;
} kbp_join;

/* Two rows of a track that give one date different prices. */
typedef struct {
  size_t track, row, other_row;
} kbp_join_conflict;

/* Sorts dates and drops the repeats, and returns how many are left. It merges
 * the runs that it finds, rising or falling. `scratch` holds `count`. */
size_t kbp_join_distinct(double *seconds, size_t count, double *scratch);

/* Counts the dates on which every track has a price, or returns false. */
bool kbp_join_count(kbp_join *join, size_t *common,
                    kbp_join_conflict *conflict);

/* After kbp_join_count, writes those dates and a row of prices for each. */
void kbp_join_fill(kbp_join *join, double *seconds, kbp_matrix values,
                   int threads);

#endif
