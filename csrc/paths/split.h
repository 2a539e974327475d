/* Routes cut at two layers, into a head, a middle and an ending.
 *
 * Heads are walked and never stored. Middles and endings are listed by rising
 * slack, so those that keep a route within a bound are a prefix of one list.
 * A head and a middle are a stem. A stem's routes are counted by one look-up,
 * and scored straight from the tiles of its endings. A million routes take
 * some thousands of each kind of part. */
#ifndef KBP_PATHS_SPLIT_H
#define KBP_PATHS_SPLIT_H

#include "paths/tier.h"

typedef struct {
  kbp_detours map;
  bool positions;
  size_t rows;
  int64_t routes; /* that it was built for */
  kbp_tier middles, endings;
  int32_t *taken; /* room for one walker */
  kbp_arena arena;
} kbp_split;

/* Where a route stands in the order of a scan. */
typedef struct {
  int64_t head;
  int32_t middle, ending;
} kbp_place;

/* Sets up a zeroed split, which borrows the trellis. */
void kbp_split_start(kbp_split *split, const kbp_trellis *trellis,
                     bool positions);
void kbp_split_release(kbp_split *split);

/* Builds the split, over any earlier one, for routes of slack up to `reach`,
 * of which there are about `routes`. */
kbp_status kbp_split_build(kbp_split *split, int64_t reach, int64_t routes);

/* Fills the parts' rows, as far as routes of slack up to `bound` need. */
kbp_status kbp_split_fill(kbp_split *split, int64_t bound);

static inline kbp_walker kbp_split_heads(const kbp_split *split, int32_t *taken,
                                         int64_t bound) {
  return kbp_walker_start(&split->map, taken, 0,
                          split->map.layer_first[split->middles.layer], bound);
}

static inline const kbp_list *kbp_split_middles(const kbp_split *split,
                                                const kbp_walker *head) {
  return split->middles.list_of[head->tip];
}

static inline const kbp_list *
kbp_split_endings(const kbp_split *split, const kbp_list *middles, size_t at) {
  return split->endings.list_of[middles->parts[at].tip];
}

/* Writes the route at a place, whose head the walker is at. */
void kbp_split_trace(const kbp_split *split, const kbp_walker *head,
                     kbp_place place, int32_t *route);

#endif
