#include "paths/keeper.h"

#include <stdlib.h>

static inline int by_merit(const void *left, const void *right) {
  const kbp_pick *a = left, *b = right;
  if (isnan(a->score) != isnan(b->score))
    return isnan(a->score) ? 1 : -1;
  if (a->score != b->score && !isnan(a->score))
    return a->score > b->score ? -1 : 1;
  if (a->slack != b->slack)
    return a->slack < b->slack ? -1 : 1;
  if (a->head != b->head)
    return a->head < b->head ? -1 : 1;
  return (a->ending > b->ending) - (a->ending < b->ending);
}

void kbp_keeper_trim(kbp_keeper *keeper) {
  qsort(keeper->picks, keeper->count, sizeof(kbp_pick), by_merit);
  if (keeper->count < keeper->keep)
    return;
  keeper->count = keeper->keep;
  keeper->bar = keeper->picks[keeper->count - 1];
  keeper->has_bar = true;
}

void kbp_keeper_offer(kbp_keeper *keeper, kbp_pick pick) {
  if (keeper->has_bar && by_merit(&pick, &keeper->bar) > 0)
    return;
  keeper->picks[keeper->count++] = pick;
  if (keeper->count == 2 * keeper->keep)
    kbp_keeper_trim(keeper);
}

/* Whether no route of a tile, whose least slack is given, can be kept or is
 * undefined. */
static inline bool all_lose(const kbp_keeper *keeper, const double *scores,
                            int64_t slack) {
  kbp_lanes bar = kbp_lanes_fill(keeper->bar.score);
  bool loses_ties = slack > keeper->bar.slack;
  kbp_mask lose = ~(kbp_mask){0};
  for (int i = 0; i < KBP_TILE; i += KBP_LANES) {
    kbp_lanes score = kbp_lanes_load(scores + i);
    lose &= loses_ties ? score <= bar : score < bar;
  }
  return keeper->has_bar && kbp_mask_bits(lose) == (1 << KBP_LANES) - 1;
}

static void sift_tile(kbp_keeper *keeper, const kbp_stretch *stretch,
                      size_t first, const double *scores) {
  for (size_t i = first; i < first + KBP_TILE && i < stretch->end; i++) {
    double score = scores[i - first];
    int64_t slack = stretch->slack + stretch->list->slack[i];
    keeper->undefined += isnan(score) != 0;
    kbp_keeper_offer(keeper, (kbp_pick){score, slack, stretch->head, i});
  }
}

void kbp_keeper_sift(kbp_keeper *keeper, const kbp_parcel *parcel,
                     const double *scores) {
  for (size_t run = 0; run < parcel->block.run_count; run++) {
    const kbp_stretch *stretch = &parcel->stretches[run];
    for (size_t i = stretch->first; i < stretch->end; i += KBP_TILE) {
      if (!all_lose(keeper, scores, stretch->slack + stretch->list->slack[i]))
        sift_tile(keeper, stretch, i, scores);
      scores += KBP_TILE;
    }
  }
}
