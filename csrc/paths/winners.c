#include "paths/winners.h"

#include <stdlib.h>

static int by_place(const void *left, const void *right) {
  const kbp_winner *a = *(kbp_winner *const *)left;
  const kbp_winner *b = *(kbp_winner *const *)right;
  return (a->pick.head > b->pick.head) - (a->pick.head < b->pick.head);
}

/* Among equal gains, the better pick takes the better rank. */
static int by_slack(const void *left, const void *right) {
  const kbp_winner *a = *(kbp_winner *const *)left;
  const kbp_winner *b = *(kbp_winner *const *)right;
  if (a->pick.slack != b->pick.slack)
    return a->pick.slack < b->pick.slack ? -1 : 1;
  return (a > b) - (a < b);
}

kbp_status kbp_winners_start(kbp_winners *winners, const kbp_keeper *keeper,
                             kbp_scan *scan, kbp_arena *arena) {
  size_t count = winners->count = keeper->count;
  size_t depth = scan->split.map.trellis->depth;
  int32_t *routes = kbp_arena_alloc(arena, count, depth * sizeof *routes);
  winners->all = kbp_arena_alloc(arena, count, sizeof(kbp_winner));
  winners->by_place = kbp_arena_alloc(arena, count, sizeof(kbp_winner *));
  winners->by_slack = kbp_arena_alloc(arena, count, sizeof(kbp_winner *));
  if (arena->failed)
    return KBP_NOMEM;
  for (size_t i = 0; i < count; i++) {
    winners->all[i] = (kbp_winner){keeper->picks[i], 0, routes + i * depth};
    winners->by_place[i] = winners->by_slack[i] = &winners->all[i];
  }
  qsort(winners->by_place, count, sizeof(kbp_winner *), by_place);
  qsort(winners->by_slack, count, sizeof(kbp_winner *), by_slack);
  kbp_scan_rewind(scan, false);
  return KBP_OK;
}

/* The first winner, from `low` on, with more slack than this. */
static size_t first_poorer(const kbp_winners *winners, size_t low,
                           int64_t slack) {
  for (size_t high = winners->count; low < high;) {
    size_t middle = (low + high) / 2;
    if (winners->by_slack[middle]->pick.slack <= slack)
      low = middle + 1;
    else
      high = middle;
  }
  return low;
}

/* Counts each of the head's routes to the first winner that it outranks. */
static void count_richer(const kbp_winners *winners, const kbp_stretch *head) {
  for (size_t ending = 0, at = 0; ending < head->end;) {
    at = first_poorer(winners, at, head->slack + head->list->slack[ending]);
    if (at == winners->count)
      return;
    kbp_winner *winner = winners->by_slack[at];
    size_t end =
        kbp_endings_within(head->list, winner->pick.slack - 1 - head->slack);
    winner->rank += (int64_t)(end - ending);
    ending = end;
  }
}

static void add_up_ranks(const kbp_winners *winners) {
  int64_t richer = 0, rank = 0;
  for (size_t i = 0; i < winners->count; i++) {
    richer += winners->by_slack[i]->rank;
    rank = winners->by_slack[i]->rank = 1 + (richer > rank ? richer : rank);
  }
}

kbp_status kbp_winners_step(kbp_winners *winners, kbp_scan *scan,
                            int64_t *budget) {
  for (; *budget > 0; --*budget) {
    if (!kbp_scan_next_head(scan)) {
      add_up_ranks(winners);
      return KBP_DONE;
    }
    count_richer(winners, &scan->rest);
    for (; winners->traced < winners->count; winners->traced++) {
      const kbp_winner *next = winners->by_place[winners->traced];
      if (next->pick.head != scan->rest.head)
        break;
      kbp_split_trace(&scan->split, &scan->walker, next->pick.ending,
                      next->route);
    }
  }
  return KBP_OK;
}
