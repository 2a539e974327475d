/* A tier: for each fork of one layer, the stored list of its parts. A part is
 * a sequence of detours from that fork to a later layer. */
#ifndef KBP_PATHS_TIER_H
#define KBP_PATHS_TIER_H

#include "paths/walker.h"

/* An earlier part of the same list plus a last detour, which reaches the fork
 * `tip`. The first part of a list is empty. */
typedef struct {
  int32_t parent, detour, tip;
} kbp_part;

/* By rising slack. */
typedef struct {
  size_t count;
  int64_t *slack;
  kbp_part *parts;
  int shift; /* guide[slack >> shift] is where to start looking */
  int32_t *guide;
  double *rows; /* what each part adds to a path's rows, once filled */
} kbp_list;

typedef struct {
  size_t layer, stop;
  size_t lanes; /* parts whose rows are interleaved: 1, or KBP_TILE */
  kbp_list *lists;
  const kbp_list **list_of; /* for each fork up to the layer */
} kbp_tier;

/* Starts the tier as early as about `most` parts allow, and lists them. Set
 * `stop` and `lanes` first; `layer` is taken as a first guess. `taken` is room
 * for a walker. */
kbp_status kbp_tier_build(kbp_tier *tier, const kbp_detours *map, size_t most,
                          int32_t *taken, kbp_arena *arena);

/* Fills the rows of the parts that routes of slack up to `bound` can have. */
kbp_status kbp_tier_fill(const kbp_tier *tier, const kbp_detours *map,
                         int64_t bound, bool positions, kbp_arena *arena);

/* Rewrites the route to take a part's detours. `taken` is room for them. */
void kbp_list_take(const kbp_list *list, size_t part, const kbp_detours *map,
                   int32_t *taken, int32_t *route);

/* How many of the parts have a slack of `room` or less. */
static inline size_t kbp_list_within(const kbp_list *list, int64_t room) {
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
