/* A depth-first walk over the sequences of detours within a bound on slack.
 * It needs no heap and stores no route, and its order is fixed. */
#ifndef KBP_PATHS_WALKER_H
#define KBP_PATHS_WALKER_H

#include "paths/detours.h"

typedef struct {
  const kbp_detours *map;
  int32_t *taken; /* the current sequence; room for one per layer */
  int32_t depth;  /* its length; -1 before the first */
  int32_t root;   /* the fork that sequences start from */
  int32_t stop;   /* no detour is taken at this fork or a later one */
  int32_t tip;    /* the fork that the sequence has reached */
  int64_t slack;
  int64_t bound; /* may be lowered on the way */
  kbp_rows rows; /* kept up to date, if it has values */
} kbp_walker;

static inline kbp_walker kbp_walker_start(const kbp_detours *map,
                                          int32_t *taken, int32_t root,
                                          int32_t stop, int64_t bound) {
  return (kbp_walker){.map = map,
                      .taken = taken,
                      .depth = -1,
                      .root = root,
                      .stop = stop,
                      .tip = root,
                      .bound = bound};
}

static inline bool kbp_walker_take(kbp_walker *w, int32_t detour) {
  w->taken[w->depth++] = detour;
  w->slack += w->map->detours[detour].slack;
  w->tip = w->map->detours[detour].to;
  if (w->rows.values)
    kbp_detours_apply(w->map, detour, w->rows, 1);
  return true;
}

/* Moves to the next sequence; the first is empty. After false, the walker must
 * be started again. */
KBP_INLINE bool kbp_walker_next(kbp_walker *w) {
  const kbp_fork *forks = w->map->forks;
  const kbp_detour *detours = w->map->detours;
  if (w->depth < 0)
    return ++w->depth == 0;
  for (int32_t fork = w->tip;;) {
    int64_t room = w->bound - w->slack;
    while (fork < w->stop && forks[fork].least > room)
      fork = forks[fork].lower;
    if (fork < w->stop)
      return kbp_walker_take(w, forks[fork].first);
    if (w->depth == 0)
      return false;
    int32_t last = w->taken[--w->depth];
    w->slack -= detours[last].slack;
    if (w->rows.values)
      kbp_detours_apply(w->map, last, w->rows, -1);
    fork = detours[last].from;
    if (last + 1 < forks[fork].end &&
        detours[last + 1].slack <= w->bound - w->slack)
      return kbp_walker_take(w, last + 1);
    fork = forks[fork].next;
  }
}

#endif
