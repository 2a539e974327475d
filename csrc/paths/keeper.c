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
  kbp_place x = a->place, y = b->place;
  if (x.head != y.head)
    return x.head < y.head ? -1 : 1;
  return x.middle != y.middle ? x.middle - y.middle : x.ending - y.ending;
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

/* Whether none of the slots, whose least slack is given, can be kept or is
 * undefined. */
static inline bool all_lose(const kbp_keeper *keeper, const double *scores,
                            size_t slots, int64_t slack) {
  kbp_lanes bar = kbp_lanes_fill(keeper->bar.score);
  bool loses_ties = slack > keeper->bar.slack;
  unsigned all = (1 << KBP_LANES) - 1, lose = all;
  for (const double *end = scores + slots; scores < end; scores += KBP_TILE)
#pragma GCC unroll 4
    for (int i = 0; i < KBP_TILE; i += KBP_LANES) {
      kbp_lanes score = kbp_lanes_load(scores + i);
      lose &=
          loses_ties ? kbp_mask_bits(score <= bar) : kbp_mask_bits(score < bar);
    }
  return keeper->has_bar && lose == all;
}

static void sift_tile(kbp_keeper *keeper, const kbp_stretch *stretch,
                      int32_t first, const double *scores) {
  kbp_pick pick = {.place = stretch->place};
  for (int32_t i = first; i < first + KBP_TILE && i < stretch->end; i++) {
    pick.score = scores[i - first];
    pick.slack = stretch->slack + stretch->endings->slack[i];
    pick.place.ending = i;
    keeper->undefined += isnan(pick.score) != 0;
    kbp_keeper_offer(keeper, pick);
  }
}

void kbp_keeper_sift(kbp_keeper *keeper, const kbp_parcel *parcel,
                     const double *scores) {
  const kbp_stretch *first = parcel->stretches,
                    *end = first + parcel->block.run_count;
  int64_t least = first->slack;
  for (const kbp_stretch *s = first; s < end; s++)
    least = s->slack < least ? s->slack : least;
  if (all_lose(keeper, scores, parcel->slots, least))
    return;
  for (const kbp_stretch *s = first; s < end; s++)
    for (int32_t i = s->place.ending; i < s->end; i += KBP_TILE) {
      if (!all_lose(keeper, scores, KBP_TILE, s->slack + s->endings->slack[i]))
        sift_tile(keeper, s, i, scores);
      scores += KBP_TILE;
    }
}
