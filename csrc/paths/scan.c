#include "paths/scan.h"

enum {
  STEM_BYTES = 256 << 10, /* of one parcel */
  SHARE_ROUTES = 1 << 13,
  TICKET_SHIFT = 15, /* a ticket is for about 2^15 routes */
};

void kbp_scan_start(kbp_scan *scan, const kbp_trellis *trellis, int64_t k,
                    bool positions, int threads) {
  kbp_split_start(&scan->split, trellis, positions);
  kbp_cutoff_start(&scan->cutoff, k, threads);
  scan->count = k;
}

void kbp_scan_release(kbp_scan *scan) {
  kbp_split_release(&scan->split);
  kbp_cutoff_release(&scan->cutoff);
}

kbp_status kbp_scan_prepare(kbp_scan *scan, int64_t *budget) {
  kbp_status status = kbp_cutoff_step(&scan->cutoff, &scan->split, budget);
  if (status != KBP_DONE)
    return status;
  scan->count = scan->cutoff.low.count + scan->cutoff.ties;
  status = kbp_split_fill(&scan->split, kbp_cutoff_bound(&scan->cutoff));
  return status == KBP_OK ? KBP_DONE : status;
}

double kbp_scan_total(const kbp_scan *scan, double slack) {
  const kbp_trellis *trellis = scan->split.map.trellis;
  return (trellis->value[0] - slack) * trellis->gain_grain;
}

/* Cursors */

void kbp_cursor_start(kbp_cursor *c, const kbp_scan *scan,
                      _Atomic int64_t *tickets, kbp_arena *arena) {
  const kbp_split *split = &scan->split;
  const kbp_trellis *trellis = split->map.trellis;
  int32_t *taken = kbp_arena_alloc(arena, trellis->depth, sizeof *taken);
  double *rows = kbp_arena_zero(arena, split->rows, sizeof *rows);
  *c = (kbp_cursor){
      .scan = scan,
      .ticket = -1,
      .ties_left = scan->cutoff.ties,
      .walker = kbp_split_heads(split, taken, kbp_cutoff_bound(&scan->cutoff)),
      .head = -1};
  c->tickets = tickets;
  if (!tickets || arena->failed)
    return;
  int32_t *best = taken; /* which is free until the walk starts */
  kbp_detours_continue(&split->map, 0, best);
  c->walker.rows = (kbp_rows){rows, 1, split->positions};
  kbp_rows_add_route(c->walker.rows, trellis, best, 0, trellis->depth, 1);
}

/* Adds as many of the stem's routes at the bound as are still wanted. */
static void add_ties(kbp_cursor *c, kbp_stretch *stem) {
  kbp_walker *walker = &c->walker;
  size_t all = kbp_list_within(stem->endings, walker->bound - stem->slack);
  int64_t ties = (int64_t)all - stem->end;
  if (ties >= c->ties_left) {
    ties = c->ties_left;
    c->end = kbp_list_within(c->middles, --walker->bound - walker->slack);
    c->share_end = c->share_end < c->end ? c->share_end : c->end;
  }
  c->ties_left -= ties;
  stem->end += (int32_t)ties;
}

static inline kbp_stretch stem_at(const kbp_cursor *c, size_t middle) {
  const kbp_list *endings =
      kbp_split_endings(&c->scan->split, c->middles, middle);
  int64_t slack = c->walker.slack + c->middles->slack[middle];
  size_t end = kbp_list_within(endings, c->scan->cutoff.low.slack - slack);
  return (kbp_stretch){
      endings, slack, {c->head, (int32_t)middle, 0}, (int32_t)end};
}

static inline kbp_stretch take_stem(kbp_cursor *c) {
  kbp_stretch stem = stem_at(c, c->middle++);
  if (c->ties_left > 0)
    add_ties(c, &stem);
  return stem;
}

/* Ties are counted even in stems that are passed over. */
static void pass_share(kbp_cursor *c) {
  while (c->ties_left > 0 && c->middle < c->share_end)
    take_stem(c);
  c->middle = c->share_end;
}

bool kbp_cursor_next_head(kbp_cursor *c) {
  c->share_end = c->end;
  pass_share(c);
  c->finished = c->finished || !kbp_walker_next(&c->walker);
  if (c->finished)
    return false;
  c->head++;
  c->middles = kbp_split_middles(&c->scan->split, &c->walker);
  c->middle = c->share_end = 0;
  c->end = kbp_list_within(c->middles, c->walker.bound - c->walker.slack);
  return true;
}

/* Moves to the next share that falls to this cursor. A share's first stem has
 * about its most routes, and so sets its length. */
static bool next_share(kbp_cursor *c) {
  for (;; pass_share(c)) {
    if (c->middle >= c->end && !kbp_cursor_next_head(c))
      return false;
    const kbp_list *endings =
        kbp_split_endings(&c->scan->split, c->middles, c->middle);
    int64_t room =
        c->walker.bound - c->walker.slack - c->middles->slack[c->middle];
    size_t routes = kbp_slots(kbp_list_within(endings, room));
    size_t stems = 1 + SHARE_ROUTES / (routes + 1);
    stems = stems < c->end - c->middle ? stems : c->end - c->middle;
    c->share_end = c->middle + stems;
    int64_t ticket = c->weight >> TICKET_SHIFT;
    c->weight += (int64_t)(stems * routes);
    while (c->ticket < ticket)
      c->ticket =
          atomic_fetch_add_explicit(c->tickets, 1, memory_order_relaxed);
    if (c->ticket == ticket)
      return true;
  }
}

static inline bool next_stem(kbp_cursor *c) {
  if (c->middle >= c->share_end && !next_share(c))
    return false;
  c->rest = take_stem(c);
  int64_t slack = c->rest.slack + c->rest.endings->slack[c->rest.end - 1];
  c->most_slack = slack > c->most_slack ? slack : c->most_slack;
  return true;
}

/* Parcels */

void kbp_parcel_start(kbp_parcel *parcel, const kbp_scan *scan,
                      kbp_arena *arena) {
  size_t rows = scan->split.rows;
  size_t runs = 1 + STEM_BYTES / (rows * sizeof(double));
  if (runs > KBP_BLOCK_SLOTS / KBP_TILE)
    runs = KBP_BLOCK_SLOTS / KBP_TILE;
  kbp_ledger ledger = scan->split.map.trellis->ledger;
  size_t scratch = kbp_block_scratch(ledger.steps);
  parcel->most_runs = runs;
  parcel->runs = kbp_arena_alloc(arena, runs, sizeof(kbp_run));
  parcel->stretches = kbp_arena_alloc(arena, runs, sizeof(kbp_stretch));
  parcel->stems = kbp_arena_alloc(arena, runs * rows, sizeof(double));
  parcel->block = (kbp_block){ledger,
                              rows,
                              parcel->runs,
                              0,
                              kbp_arena_alloc(arena, scratch, sizeof(double)),
                              NULL};
}

static inline void add_rows(double *sum, const double *a, const double *b,
                            size_t count) {
  size_t i = 0;
#pragma GCC unroll 4
  for (; i + KBP_LANES <= count; i += KBP_LANES)
    kbp_lanes_store(sum + i, kbp_lanes_load(a + i) + kbp_lanes_load(b + i));
  for (; i < count; i++)
    sum[i] = a[i] + b[i];
}

int64_t kbp_parcel_fill(kbp_parcel *parcel, kbp_cursor *c, int64_t most) {
  size_t rows = parcel->block.rows, runs = 0, routes = 0;
  size_t room = most < KBP_BLOCK_SLOTS ? kbp_slots(most) : KBP_BLOCK_SLOTS;
  size_t slots = 0;
  kbp_stretch *rest = &c->rest;
  for (; runs < parcel->most_runs && slots < room; runs++) {
    if (rest->place.ending == rest->end && !next_stem(c))
      break;
    size_t first = rest->place.ending, paths = rest->end - first;
    paths = paths < room - slots ? paths : room - slots;
    double *stem = parcel->stems + runs * rows;
    add_rows(stem, c->walker.rows.values,
             c->middles->rows + rest->place.middle * rows, rows);
    parcel->runs[runs] =
        (kbp_run){stem, rest->endings->rows + first * rows, paths};
    parcel->stretches[runs] = *rest;
    parcel->stretches[runs].end = rest->place.ending += (int32_t)paths;
    slots += kbp_slots(paths);
    routes += paths;
  }
  parcel->block.run_count = runs;
  parcel->slots = slots;
  return (int64_t)routes;
}
