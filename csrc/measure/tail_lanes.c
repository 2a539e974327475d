/* The tails of a tile of paths at once. */
#include "measure/block.h"
#include "measure/tail.h"

enum {
  PARTS = KBP_TILE / KBP_LANES,
  REGISTER_TAIL = 4, /* a tail this short is kept in registers */
  SORTED_TAIL = 48,  /* a longer one is found by selection */
};

/* Passes each value down a sorted list of the `count` lowest so far. */
KBP_INLINE void sort_tails(const kbp_tail *tail, size_t count,
                           const double *values, size_t steps,
                           kbp_lanes (*lowest)[PARTS], kbp_tile_tails *out) {
  KBP_EACH_PART (p)
    for (size_t i = 0; i < count; i++)
      lowest[i][p] = kbp_lanes_fill(INFINITY);
  for (size_t t = 0; t < steps; t++, values += KBP_TILE) {
    kbp_lanes r[PARTS];
    KBP_EACH_PART (p)
      r[p] = kbp_lanes_load(values + p * KBP_LANES);
#pragma GCC unroll 4
    for (size_t i = 0; i < count; i++)
      KBP_EACH_PART (p) {
        kbp_lanes higher = kbp_lanes_max(lowest[i][p], r[p]);
        lowest[i][p] = kbp_lanes_min(lowest[i][p], r[p]);
        r[p] = higher;
      }
  }
  KBP_EACH_PART (p) {
    kbp_lanes edge = lowest[count - 1][p], sum = kbp_lanes_fill(0);
    for (size_t i = 0; i + 1 < count; i++)
      sum += lowest[i][p];
    sum += edge * tail->last_weight;
    kbp_lanes_store(out->mean + p * KBP_LANES, sum / tail->mass);
    kbp_lanes_store(out->edge + p * KBP_LANES, edge);
  }
}

static void select_tails(const kbp_tail *tail, const double *values,
                         size_t steps, double *path, kbp_tile_tails *out) {
  for (size_t i = 0; i < KBP_TILE; i++) {
    for (size_t t = 0; t < steps; t++)
      path[t] = values[t * KBP_TILE + i];
    out->mean[i] = kbp_tail_mean_of(tail, path, steps);
    out->edge[i] = path[tail->count - 1];
  }
}

void KBP_LEVEL(kbp_tails_of_tile)(const kbp_tail *tail, const double *values,
                                  size_t steps, double *scratch,
                                  kbp_tile_tails *out) {
  kbp_lanes few[REGISTER_TAIL][PARTS], many[SORTED_TAIL][PARTS];
  if (tail->count <= 1)
    sort_tails(tail, 1, values, steps, few, out);
  else if (tail->count == 2)
    sort_tails(tail, 2, values, steps, few, out);
  else if (tail->count == 3)
    sort_tails(tail, 3, values, steps, few, out);
  else if (tail->count == REGISTER_TAIL)
    sort_tails(tail, REGISTER_TAIL, values, steps, few, out);
  else if (tail->count <= SORTED_TAIL)
    sort_tails(tail, tail->count, values, steps, many, out);
  else
    select_tails(tail, values, steps, scratch, out);
}
