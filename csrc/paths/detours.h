/* The part of a trellis that routes within some slack of the best can use.
 *
 * From each node one arc continues best. Any other is a detour, whose slack is
 * the gain that it gives up. A route is the best route plus a sequence of
 * detours, and its slack is the sum of theirs. */
#ifndef KBP_PATHS_DETOURS_H
#define KBP_PATHS_DETOURS_H

#include "paths/trellis.h"

#define KBP_NO_SLACK INT64_MAX

typedef struct {
  int64_t slack;
  int32_t from, to; /* forks */
  int32_t arc;
} kbp_detour;

/* A node within reach. Forks are numbered layer by layer, from the start. */
typedef struct {
  int64_t least;      /* slack of its detours, or KBP_NO_SLACK */
  int32_t lower;      /* the first fork ahead with a smaller `least` */
  int32_t next;       /* the fork that its best arc leads to */
  int32_t first, end; /* its detours, by rising slack */
  int32_t layer, node, arc;
  int64_t lead, lag; /* the least and most slack that it is reached with */
} kbp_fork;

typedef struct {
  const kbp_trellis *trellis;
  int64_t reach;   /* every route of this slack or less is here */
  int64_t beyond;  /* the least slack of one that is not, or KBP_NO_SLACK */
  kbp_fork *forks; /* the last is the end */
  kbp_detour *detours;
  int32_t *layer_first; /* each layer's first fork, and then their count */
  int32_t *fork_of;     /* for each node of a layer, while building */
  size_t fork_count, fork_room, detour_count, detour_room;
} kbp_detours;

/* Builds the map for `reach`, over any earlier one. Only `trellis` need be set
 * the first time. */
kbp_status kbp_detours_build(kbp_detours *map, int64_t reach);
void kbp_detours_release(kbp_detours *map);

/* The most slack of any route that the map holds. */
static inline int64_t kbp_detours_longest(const kbp_detours *map) {
  return map->forks[map->fork_count - 1].lag;
}

/* Adds `sign` times the change that a detour makes to a path's rows. */
void kbp_detours_apply(const kbp_detours *map, int32_t detour, kbp_rows rows,
                       double sign);

/* Rewrites the route from `fork` on as the best continuation. */
void kbp_detours_continue(const kbp_detours *map, int32_t fork, int32_t *route);

/* Rewrites the route to take a detour, and the best continuation after it. */
void kbp_detours_take(const kbp_detours *map, int32_t detour, int32_t *route);

#endif
