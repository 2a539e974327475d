#include "paths/scan.h"

enum { MOST_HEAD_BYTES = 256 << 10 };

void kbp_scan_start(kbp_scan *scan, const kbp_trellis *trellis, int64_t k,
                    bool positions) {
  scan->split.map.trellis = trellis;
  scan->split.rows = kbp_trellis_rows(trellis, positions);
  scan->positions = positions;
  scan->count = k;
  kbp_cutoff_start(&scan->cutoff, k);
}

void kbp_scan_release(kbp_scan *scan) {
  kbp_split_release(&scan->split);
}

kbp_status kbp_scan_prepare(kbp_scan *scan, int64_t *budget) {
  kbp_split *split = &scan->split;
  kbp_status status = kbp_cutoff_step(&scan->cutoff, split, budget);
  if (status != KBP_DONE)
    return status;
  scan->count = scan->cutoff.low.count + scan->cutoff.ties;
  scan->rows = kbp_arena_alloc(&split->arena, split->rows, sizeof(double));
  int64_t bound = kbp_cutoff_bound(&scan->cutoff);
  if (!scan->rows || kbp_split_fill(split, bound, scan->positions) != KBP_OK)
    return KBP_NOMEM;
  kbp_scan_rewind(scan, true);
  return KBP_DONE;
}

void kbp_scan_rewind(kbp_scan *scan, bool with_rows) {
  const kbp_split *split = &scan->split;
  scan->walker = kbp_split_heads(split, kbp_cutoff_bound(&scan->cutoff));
  scan->rest = (kbp_stretch){.head = -1};
  scan->ties_left = scan->cutoff.ties;
  scan->delivered = 0;
  if (!with_rows)
    return;
  const kbp_trellis *trellis = split->map.trellis;
  int32_t *best = split->taken; /* free until the walk starts */
  kbp_detours_continue(&split->map, 0, best);
  memset(scan->rows, 0, split->rows * sizeof(double));
  scan->walker.rows = (kbp_rows){scan->rows, 1, scan->positions};
  kbp_rows_add_route(scan->walker.rows, trellis, best, 0, trellis->depth, 1);
}

/* Adds as many of the head's routes at the bound as are still wanted. */
static size_t add_ties(kbp_scan *scan, const kbp_endings *list, size_t count) {
  kbp_walker *walker = &scan->walker;
  size_t end = kbp_endings_within(list, walker->bound - walker->slack);
  if ((int64_t)(end - count) >= scan->ties_left) {
    end = count + scan->ties_left;
    walker->bound--;
  }
  scan->ties_left -= (int64_t)(end - count);
  return end;
}

bool kbp_scan_next_head(kbp_scan *scan) {
  kbp_walker *walker = &scan->walker;
  if (scan->delivered == scan->count || !kbp_walker_next(walker))
    return false;
  const kbp_endings *list = scan->split.list_of[walker->tip];
  size_t end = kbp_endings_within(list, scan->cutoff.low.slack - walker->slack);
  if (scan->ties_left > 0)
    end = add_ties(scan, list, end);
  scan->rest = (kbp_stretch){list, scan->rest.head + 1, walker->slack, 0, end};
  scan->delivered += (int64_t)end;
  if (walker->slack + list->slack[end - 1] > scan->most_slack)
    scan->most_slack = walker->slack + list->slack[end - 1];
  return true;
}

void kbp_parcel_start(kbp_parcel *parcel, const kbp_scan *scan,
                      kbp_arena *arena) {
  size_t rows = scan->split.rows;
  size_t runs = 1 + MOST_HEAD_BYTES / (rows * sizeof(double));
  if (runs > KBP_BLOCK_SLOTS / KBP_TILE)
    runs = KBP_BLOCK_SLOTS / KBP_TILE;
  kbp_ledger ledger = scan->split.map.trellis->ledger;
  parcel->most_runs = runs;
  parcel->runs = kbp_arena_alloc(arena, runs, sizeof(kbp_run));
  parcel->stretches = kbp_arena_alloc(arena, runs, sizeof(kbp_stretch));
  parcel->heads = kbp_arena_alloc(arena, runs * rows, sizeof(double));
  parcel->block =
      (kbp_block){.ledger = ledger,
                  .rows = rows,
                  .runs = parcel->runs,
                  .scratch = kbp_arena_alloc(
                      arena, kbp_block_scratch(ledger.steps), sizeof(double))};
}

bool kbp_scan_fill(kbp_scan *scan, kbp_parcel *parcel, int64_t *budget) {
  size_t rows = scan->split.rows, runs = 0, slots = KBP_BLOCK_SLOTS;
  kbp_stretch *rest = &scan->rest;
  for (; runs < parcel->most_runs && slots > 0 && *budget > 0; runs++) {
    if (rest->first == rest->end && !kbp_scan_next_head(scan))
      break;
    size_t paths = *budget < (int64_t)slots ? kbp_slots(*budget) : slots;
    if (paths > rest->end - rest->first)
      paths = rest->end - rest->first;
    double *head = parcel->heads + runs * rows;
    memcpy(head, scan->rows, rows * sizeof(double));
    parcel->runs[runs] =
        (kbp_run){head, rest->list->tiles + rest->first * rows, paths};
    parcel->stretches[runs] = *rest;
    parcel->stretches[runs].end = rest->first += paths;
    slots -= kbp_slots(paths);
    *budget -= (int64_t)paths;
  }
  parcel->block.run_count = runs;
  return runs > 0;
}

double kbp_scan_total(const kbp_scan *scan, double slack) {
  const kbp_trellis *trellis = scan->split.map.trellis;
  return (trellis->value[0] - slack) * trellis->gain_grain;
}
