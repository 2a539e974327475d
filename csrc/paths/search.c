#include "paths/search.h"

#include <stdlib.h>

enum {
  ROUTES_PER_HEAD = 4,        /* scored in the time that a head is counted */
  SHARED_PARCELS = 16,        /* taken at once, so that the lock is rare */
  CELLS_PER_THREAD = 1 << 21, /* less work than this does not pay for one */
};

typedef struct {
  kbp_parcel parcels[SHARED_PARCELS];
  kbp_keeper keeper;
  kbp_status status;
  _Alignas(64) double scores[KBP_BLOCK_SLOTS];
} worker;

typedef enum { PREPARING, SCORING, TRACING, FINISHED } stage;

struct kbp_search {
  kbp_search_options options;
  stage stage;
  worker *workers;
  size_t parcels; /* of each worker */
  kbp_winners winners;
  const kbp_scorer *scorer; /* during a step */
  kbp_arena arena;
  _Alignas(64) atomic_bool lock; /* on what follows */
  int64_t budget;
  kbp_scan scan;
};

kbp_search *kbp_search_open(const kbp_trellis *trellis,
                            kbp_search_options options) {
  kbp_search *search = kbp_alloc_zero(1, sizeof *search);
  if (!search)
    return NULL;
  search->options = options;
  kbp_scan_start(&search->scan, trellis, options.k, options.positions);
  return search;
}

void kbp_search_close(kbp_search *search) {
  if (!search)
    return;
  kbp_scan_release(&search->scan);
  kbp_arena_release(&search->arena);
  free(search);
}

static int useful_threads(const kbp_search *search, int64_t routes) {
  double cells = (double)routes * (double)search->scan.split.rows;
  return (int)fmin(search->options.threads, 1 + cells / CELLS_PER_THREAD);
}

static kbp_status hire_workers(kbp_search *search) {
  kbp_arena *arena = &search->arena;
  int threads = useful_threads(search, search->scan.count);
  size_t keep = search->options.keep;
  search->options.threads = threads;
  search->parcels = threads > 1 ? SHARED_PARCELS : 1;
  search->workers = kbp_arena_zero(arena, threads, sizeof(worker));
  for (int i = 0; i < threads && !arena->failed; i++) {
    worker *w = &search->workers[i];
    w->keeper.keep = keep;
    w->keeper.picks = kbp_arena_alloc(arena, 2 * keep, sizeof(kbp_pick));
    for (size_t j = 0; j < search->parcels; j++)
      kbp_parcel_start(&w->parcels[j], &search->scan, arena);
  }
  return arena->failed ? KBP_NOMEM : KBP_OK;
}

static size_t take_parcels(kbp_search *search, worker *w) {
  size_t count = 0;
  kbp_platform_lock(&search->lock);
  while (count < search->parcels &&
         kbp_scan_fill(&search->scan, &w->parcels[count], &search->budget))
    count++;
  kbp_platform_unlock(&search->lock);
  return count;
}

static void work(void *context, int index) {
  kbp_search *search = context;
  const kbp_scorer *scorer = search->scorer;
  worker *w = &search->workers[index];
  for (size_t count; (count = take_parcels(search, w)) > 0;)
    for (size_t i = 0; i < count; i++) {
      w->status =
          scorer->score(scorer->context, &w->parcels[i].block, w->scores);
      if (w->status != KBP_OK)
        return;
      kbp_keeper_sift(&w->keeper, &w->parcels[i], w->scores);
    }
}

static int64_t routes_scored(const kbp_scan *scan) {
  return scan->delivered - (int64_t)(scan->rest.end - scan->rest.first);
}

static kbp_status pool_picks(kbp_search *search) {
  kbp_keeper *pool = &search->workers[0].keeper;
  for (int i = 1; i < search->options.threads; i++) {
    const kbp_keeper *keeper = &search->workers[i].keeper;
    pool->undefined += keeper->undefined;
    for (size_t j = 0; j < keeper->count; j++)
      kbp_keeper_offer(pool, keeper->picks[j]);
  }
  kbp_keeper_trim(pool);
  return kbp_winners_start(&search->winners, pool, &search->scan,
                           &search->arena);
}

/* Each stage returns KBP_DONE when the next can start. */

static kbp_status prepare(kbp_search *search, int64_t *heads) {
  kbp_status status = kbp_scan_prepare(&search->scan, heads);
  if (status == KBP_DONE && hire_workers(search) != KBP_OK)
    return KBP_NOMEM;
  return status;
}

static kbp_status score(kbp_search *search) {
  int threads = useful_threads(search, search->budget);
  kbp_platform_run(threads, work, search);
  for (int i = 0; i < threads; i++)
    if (search->workers[i].status != KBP_OK)
      return search->workers[i].status;
  if (routes_scored(&search->scan) < search->scan.count)
    return KBP_OK;
  return pool_picks(search) == KBP_OK ? KBP_DONE : KBP_NOMEM;
}

static kbp_status run_stage(kbp_search *search) {
  if (search->stage == SCORING)
    return score(search);
  int64_t heads = 1 + search->budget / ROUTES_PER_HEAD;
  kbp_status status =
      search->stage == PREPARING
          ? prepare(search, &heads)
          : kbp_winners_step(&search->winners, &search->scan, &heads);
  search->budget = (heads - 1) * ROUTES_PER_HEAD;
  return status;
}

kbp_status kbp_search_step(kbp_search *search, const kbp_scorer *scorer,
                           int64_t budget) {
  search->scorer = scorer;
  search->budget = budget;
  while (search->stage != FINISHED && search->budget > 0) {
    kbp_status status = run_stage(search);
    if (status != KBP_DONE)
      return status;
    search->stage++;
  }
  return search->stage == FINISHED ? KBP_DONE : KBP_OK;
}

kbp_search_state kbp_search_state_of(const kbp_search *search) {
  const kbp_scan *scan = &search->scan;
  kbp_search_state state = {
      .scored = search->stage > SCORING ? scan->count : routes_scored(scan),
      .count = scan->count,
      .bytes = search->arena.bytes + scan->split.arena.bytes};
  if (search->stage == FINISHED) {
    state.undefined = search->workers[0].keeper.undefined;
    state.last_total = kbp_scan_total(scan, (double)scan->most_slack);
    state.winners = search->winners.all;
    state.winner_count = search->winners.count;
  }
  return state;
}
