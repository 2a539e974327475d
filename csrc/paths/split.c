#include "paths/split.h"

enum { ENDING_BYTES = 12 << 20, MIDDLE_BYTES = 4 << 20 };

void kbp_split_start(kbp_split *split, const kbp_trellis *trellis,
                     bool positions) {
  split->map.trellis = trellis;
  split->positions = positions;
  split->rows = kbp_trellis_rows(trellis, positions);
  split->middles.lanes = 1;
  split->endings.lanes = KBP_TILE;
  split->endings.stop = trellis->depth;
}

void kbp_split_release(kbp_split *split) {
  kbp_detours_release(&split->map);
  kbp_arena_release(&split->arena);
}

static kbp_status build_tier(kbp_split *split, kbp_tier *tier, double parts,
                             size_t bytes) {
  size_t affordable = bytes / (split->rows * sizeof(double));
  size_t most = parts < (double)affordable ? (size_t)parts : affordable;
  return kbp_tier_build(tier, &split->map, most, split->taken, &split->arena);
}

/* More endings mean fewer stems and fuller tiles, but take longer to list.
 * The powers are where those balance on windows of prices. */
kbp_status kbp_split_build(kbp_split *split, int64_t reach, int64_t routes) {
  split->routes = routes;
  kbp_arena_release(&split->arena);
  split->taken = kbp_arena_alloc(&split->arena, split->map.trellis->depth,
                                 sizeof *split->taken);
  if (!split->taken || kbp_detours_build(&split->map, reach) != KBP_OK)
    return KBP_NOMEM;
  kbp_status status = build_tier(split, &split->endings,
                                 pow((double)routes, 0.7), ENDING_BYTES);
  split->middles.stop = split->endings.layer;
  if (status == KBP_OK)
    status = build_tier(split, &split->middles, pow((double)routes, 0.55),
                        MIDDLE_BYTES);
  return status;
}

kbp_status kbp_split_fill(kbp_split *split, int64_t bound) {
  const kbp_tier *tiers[] = {&split->middles, &split->endings};
  kbp_status status = KBP_OK;
  for (int i = 0; i < 2 && status == KBP_OK; i++)
    status = kbp_tier_fill(tiers[i], &split->map, bound, split->positions,
                           &split->arena);
  return status;
}

void kbp_split_trace(const kbp_split *split, const kbp_walker *head,
                     kbp_place place, int32_t *route) {
  const kbp_detours *map = &split->map;
  const kbp_list *middles = kbp_split_middles(split, head);
  kbp_detours_continue(map, 0, route);
  for (int32_t i = 0; i < head->depth; i++)
    kbp_detours_take(map, head->taken[i], route);
  kbp_list_take(middles, place.middle, map, split->taken, route);
  kbp_list_take(kbp_split_endings(split, middles, place.middle), place.ending,
                map, split->taken, route);
}
