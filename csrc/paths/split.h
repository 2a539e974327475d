/* Routes as heads and endings, cut at one layer.
 *
 * The endings from each fork of that layer are stored, by rising slack. Heads
 * are walked and never stored. The routes that share a head and stay within a
 * bound are then a prefix of one list: they are counted by one look-up, and
 * scored straight from its tiles. A million routes take about ten thousand
 * heads and as many endings. */
#ifndef KBP_PATHS_SPLIT_H
#define KBP_PATHS_SPLIT_H

#include "paths/walker.h"

/* An ending is an earlier one of its list plus a last detour. The first in a
 * list has none. */
typedef struct {
  int32_t parent, detour;
} kbp_ending;

typedef struct {
  size_t count;
  int64_t *slack;
  kbp_ending *endings;
  int shift; /* guide[slack >> shift] is where to start looking */
  int32_t *guide;
  double *tiles; /* what each ending adds to a head's rows, once filled */
} kbp_endings;

typedef struct {
  kbp_detours map;
  size_t rows;
  size_t cut;
  const kbp_endings **list_of; /* for each fork up to the cut */
  kbp_endings *lists;
  size_t list_count;
  int32_t *taken;
  kbp_arena arena;
} kbp_split;

/* Builds the split for routes of slack up to `reach`, of which there are about
 * `routes`. Only map.trellis and `rows` need be set the first time. */
kbp_status kbp_split_build(kbp_split *split, int64_t reach, int64_t routes);

/* Fills the tiles, as far as routes of slack up to `bound` need. */
kbp_status kbp_split_fill(kbp_split *split, int64_t bound, bool positions);

void kbp_split_release(kbp_split *split);

static inline kbp_walker kbp_split_heads(const kbp_split *split,
                                         int64_t bound) {
  return kbp_walker_start(&split->map, split->taken, 0,
                          split->map.layer_first[split->cut], bound);
}

/* Writes the route of the walker's head and one of its endings. */
void kbp_split_trace(const kbp_split *split, const kbp_walker *head,
                     size_t ending, int32_t *route);

/* How many of the endings have a slack of `room` or less. */
static inline size_t kbp_endings_within(const kbp_endings *list, int64_t room) {
  if (room < 0)
    return 0;
  if (room >= list->slack[list->count - 1])
    return list->count;
  const int32_t *guide = list->guide + (room >> list->shift);
  size_t low = guide[0];
  for (size_t span = guide[1] - guide[0]; span > 1; span -= span / 2)
    low += list->slack[low + span / 2 - 1] <= room ? span / 2 : 0;
  return low + (list->slack[low] <= room);
}

#endif
