#include "paths/winners.h"

#include <stdlib.h>

static int by_place(const void *left, const void *right) {
  const kbp_winner *a = *(kbp_winner *const *)left;
  const kbp_winner *b = *(kbp_winner *const *)right;
  return (a->pick.place.head > b->pick.place.head) -
         (a->pick.place.head < b->pick.place.head);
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
                             const kbp_scan *scan, kbp_arena *arena) {
  size_t count = winners->count = keeper->count;
  size_t depth = scan->split.map.trellis->depth;
  int32_t *routes = kbp_arena_alloc(arena, count, depth * sizeof *routes);
  winners->all = kbp_arena_alloc(arena, count, sizeof(kbp_winner));
  winners->by_place = kbp_arena_alloc(arena, count, sizeof(kbp_winner *));
  winners->by_slack = kbp_arena_alloc(arena, count, sizeof(kbp_winner *));
  kbp_cursor_start(&winners->cursor, scan, NULL, arena);
  if (arena->failed)
    return KBP_NOMEM;
  for (size_t i = 0; i < count; i++) {
    winners->all[i] = (kbp_winner){keeper->picks[i], 0, routes + i * depth};
    winners->by_place[i] = winners->by_slack[i] = &winners->all[i];
  }
  qsort(winners->by_place, count, sizeof(kbp_winner *), by_place);
  qsort(winners->by_slack, count, sizeof(kbp_winner *), by_slack);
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

/* Counts each route of a stem to the first winner that it outranks. */
static inline void count_stem(const kbp_winners *winners,
                              const kbp_list *endings, int64_t slack) {
  size_t last = winners->count - 1;
  size_t at = last > 0 ? first_poorer(winners, 0, slack) : 0;
  for (size_t counted = 0; at <= last;) {
    kbp_winner *winner = winners->by_slack[at];
    size_t richer = kbp_list_within(endings, winner->pick.slack - 1 - slack);
    winner->rank += (int64_t)(richer - counted);
    if (at == last || richer == endings->count)
      return;
    counted = richer;
    at = first_poorer(winners, at, slack + endings->slack[counted]);
  }
}

static size_t count_head(const kbp_winners *winners) {
  const kbp_cursor *c = &winners->cursor;
  int64_t poorest = winners->by_slack[winners->count - 1]->pick.slack;
  size_t stems = kbp_list_within(c->middles, poorest - 1 - c->walker.slack);
  for (size_t i = 0; i < stems; i++)
    count_stem(winners, kbp_split_endings(&c->scan->split, c->middles, i),
               c->walker.slack + c->middles->slack[i]);
  return stems;
}

static void trace_head(kbp_winners *winners) {
  const kbp_cursor *c = &winners->cursor;
  for (; winners->traced < winners->count; winners->traced++) {
    const kbp_winner *next = winners->by_place[winners->traced];
    if (next->pick.place.head != c->head)
      return;
    kbp_split_trace(&c->scan->split, &c->walker, next->pick.place, next->route);
  }
}

static void add_up_ranks(const kbp_winners *winners) {
  int64_t richer = 0, rank = 0;
  for (size_t i = 0; i < winners->count; i++) {
    richer += winners->by_slack[i]->rank;
    rank = winners->by_slack[i]->rank = 1 + (richer > rank ? richer : rank);
  }
}

kbp_status kbp_winners_step(kbp_winners *winners, int64_t *budget) {
  while (*budget > 0) {
    if (!kbp_cursor_next_head(&winners->cursor)) {
      add_up_ranks(winners);
      return KBP_DONE;
    }
    *budget -= 1 + (int64_t)count_head(winners);
    trace_head(winners);
  }
  return KBP_OK;
}
