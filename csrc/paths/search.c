#include "paths/search.h"

#include <stdlib.h>

enum { CELLS_PER_THREAD = 1 << 21 }; /* less work does not pay for a thread */

typedef struct {
  _Alignas(64) double scores[KBP_BLOCK_SLOTS];
  kbp_cursor cursor;
  kbp_parcel parcel;
  kbp_keeper keeper;
  int64_t scored;
  kbp_status status;
} worker;

typedef enum { PREPARING, SCORING, TRACING, FINISHED } stage;

struct kbp_search {
  _Alignas(64) _Atomic int64_t budget; /* what the workers write */
  _Atomic int64_t tickets;
  _Alignas(64) kbp_search_options options;
  stage stage;
  worker *workers;
  int worker_count, threads;
  const kbp_scorer *scorer; /* during a step */
  kbp_search_state state;
  kbp_winners winners;
  kbp_arena arena;
  kbp_scan scan;
};

kbp_search *kbp_search_open(const kbp_trellis *trellis,
                            kbp_search_options options) {
  kbp_search *search = kbp_alloc_zero(1, sizeof *search);
  if (!search)
    return NULL;
  search->options = options;
  kbp_scan_start(&search->scan, trellis, options.k, options.positions,
                 options.threads);
  return search;
}

void kbp_search_close(kbp_search *search) {
  if (!search)
    return;
  kbp_scan_release(&search->scan);
  kbp_arena_release(&search->arena);
  free(search);
}

static int useful_threads(const kbp_search *search, int most, int64_t routes) {
  double cells = (double)routes * (double)search->scan.split.rows;
  return (int)fmin(most, 1 + cells / CELLS_PER_THREAD);
}

static kbp_status hire_workers(kbp_search *search) {
  kbp_arena *arena = &search->arena;
  size_t keep = search->options.keep;
  int count =
      useful_threads(search, search->options.threads, search->scan.count);
  search->worker_count = count;
  search->workers = kbp_arena_zero(arena, count, sizeof(worker));
  for (int i = 0; i < count && !arena->failed; i++) {
    worker *w = &search->workers[i];
    w->keeper.keep = keep;
    w->keeper.picks = kbp_arena_alloc(arena, 2 * keep, sizeof(kbp_pick));
    kbp_parcel_start(&w->parcel, &search->scan, arena);
    kbp_cursor_start(&w->cursor, &search->scan, &search->tickets, arena);
  }
  return arena->failed ? KBP_NOMEM : KBP_OK;
}

/* Several parcels are paid for at once, as the threads contend for the budget.
 */
static void run_worker(kbp_search *search, worker *w) {
  const kbp_scorer *scorer = search->scorer;
  int64_t batch = search->threads > 1 ? 16 * KBP_BLOCK_SLOTS : INT64_MAX;
  for (int64_t left = search->budget; left > 0 && !w->cursor.finished;) {
    int64_t wanted = left < batch ? left : batch, spent = 0, routes = 0;
    while (spent < wanted &&
           (routes = kbp_parcel_fill(&w->parcel, &w->cursor, wanted - spent))) {
      w->parcel.block.bar = w->keeper.has_bar ? &w->keeper.bar.score : NULL;
      w->status = scorer->score(scorer->context, &w->parcel.block, w->scores);
      if (w->status != KBP_OK)
        return;
      kbp_keeper_sift(&w->keeper, &w->parcel, w->scores);
      spent += routes;
    }
    w->scored += spent;
    left = atomic_fetch_sub(&search->budget, spent) - spent;
  }
}

/* A small step has fewer threads than workers. */
static void run_thread(void *context, int thread) {
  kbp_search *search = context;
  for (int i = thread; i < search->worker_count; i += search->threads)
    run_worker(search, &search->workers[i]);
}

static kbp_status pool_picks(kbp_search *search) {
  kbp_keeper *pool = &search->workers[0].keeper;
  int64_t most_slack = 0;
  for (int i = 0; i < search->worker_count; i++) {
    const worker *w = &search->workers[i];
    search->state.undefined += w->keeper.undefined;
    if (w->cursor.most_slack > most_slack)
      most_slack = w->cursor.most_slack;
    for (size_t j = 0; i > 0 && j < w->keeper.count; j++)
      kbp_keeper_offer(pool, w->keeper.picks[j]);
  }
  search->state.last_total = kbp_scan_total(&search->scan, (double)most_slack);
  kbp_keeper_trim(pool);
  return kbp_winners_start(&search->winners, pool, &search->scan,
                           &search->arena);
}

/* Each stage returns KBP_DONE when the next can start. */

static kbp_status prepare(kbp_search *search, int64_t *budget) {
  kbp_status status = kbp_scan_prepare(&search->scan, budget);
  if (status == KBP_DONE && hire_workers(search) != KBP_OK)
    return KBP_NOMEM;
  return status;
}

static kbp_status score(kbp_search *search, int64_t *budget) {
  search->budget = *budget;
  search->threads = useful_threads(search, search->worker_count, *budget);
  kbp_platform_run(search->threads, run_thread, search);
  *budget = search->budget;
  search->state.scored = 0;
  for (int i = 0; i < search->worker_count; i++) {
    if (search->workers[i].status != KBP_OK)
      return search->workers[i].status;
    search->state.scored += search->workers[i].scored;
  }
  if (search->state.scored < search->scan.count)
    return KBP_OK;
  return pool_picks(search) == KBP_OK ? KBP_DONE : KBP_NOMEM;
}

kbp_status kbp_search_step(kbp_search *search, const kbp_scorer *scorer,
                           int64_t budget) {
  search->scorer = scorer;
  for (; search->stage != FINISHED && budget > 0; search->stage++) {
    kbp_status status = search->stage == PREPARING ? prepare(search, &budget)
                        : search->stage == SCORING
                            ? score(search, &budget)
                            : kbp_winners_step(&search->winners, &budget);
    if (status != KBP_DONE)
      return status;
  }
  return search->stage == FINISHED ? KBP_DONE : KBP_OK;
}

kbp_search_state kbp_search_state_of(const kbp_search *search) {
  kbp_search_state state = search->state;
  state.count = search->scan.count;
  state.bytes = search->arena.bytes + search->scan.split.arena.bytes;
  if (search->stage == FINISHED) {
    state.winners = search->winners.all;
    state.winner_count = search->winners.count;
  }
  return state;
}
