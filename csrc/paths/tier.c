#include "paths/tier.h"

enum { RADIX_BITS = 11, RADIX = 1 << RADIX_BITS };

/* What building a tier works with. The arrays serve one list at a time. */
typedef struct {
  kbp_tier *tier;
  const kbp_detours *map;
  int32_t *taken;
  int64_t *slack;
  kbp_part *parts;
  int32_t *order, *spare, *ancestors;
} builder;

static kbp_walker walk_parts(const builder *b, int32_t fork) {
  const kbp_detours *map = b->map;
  return kbp_walker_start(map, b->taken, fork, map->layer_first[b->tier->stop],
                          map->reach - map->forks[fork].lead);
}

static size_t padded(const kbp_tier *tier, size_t count) {
  return tier->lanes == 1 ? count : kbp_slots(count);
}

/* The room that a tier at `layer` needs, counted no further than past `most`.
 */
static size_t count_parts(const builder *b, size_t layer, size_t most) {
  const int32_t *first = b->map->layer_first + layer;
  size_t total = 0;
  for (int32_t fork = first[0]; fork < first[1] && total <= most; fork++) {
    kbp_walker walker = walk_parts(b, fork);
    size_t count = 0;
    while (total + count <= most && kbp_walker_next(&walker))
      count++;
    total += padded(b->tier, count);
  }
  return total;
}

/* The layer that should need two thirds of `most`, if parts go on multiplying
 * as they do from the tier's stop to `high`, where they need `used`. */
static double extrapolate(const kbp_tier *tier, size_t high, size_t used,
                          size_t most) {
  double rate = log((double)used) / (double)(tier->stop - high);
  return (double)high - log(2.0 / 3 * (double)most / (double)used) / rate;
}

/* Moves the tier back until over half of `most` is used. A count that passes
 * `most` costs the most, so it bisects only where that is the shorter step.
 * Returns the most parts that one list can have. */
static size_t choose_layer(const builder *b, size_t most) {
  kbp_tier *tier = b->tier;
  size_t low = 0, high = tier->stop, used = 1;
  size_t layer = tier->layer > 0 && tier->layer < high
                     ? (tier->layer + high) / 2
                     : high / 2;
  while (low < high && 2 * used < most) {
    size_t needed = count_parts(b, layer, most);
    if (needed > most) {
      low = layer + 1;
    } else {
      high = layer;
      used = needed;
    }
    layer = (low + high) / 2;
    if (used > KBP_TILE && 2 * used < most)
      layer = (size_t)fmax((double)layer, extrapolate(tier, high, used, most));
  }
  tier->layer = high;
  return used;
}

static size_t collect(builder *b, int32_t fork) {
  kbp_walker walker = walk_parts(b, fork);
  int32_t count = 0;
  for (; kbp_walker_next(&walker); count++) {
    int32_t depth = walker.depth;
    b->ancestors[depth] = b->order[count] = count;
    b->slack[count] = walker.slack;
    b->parts[count] = depth ? (kbp_part){b->ancestors[depth - 1],
                                         walker.taken[depth - 1], walker.tip}
                            : (kbp_part){0, -1, fork};
  }
  return count;
}

/* A radix sort. It is stable, so a parent stays ahead of its children. */
static void sort_by_slack(builder *b, size_t count) {
  int bits = count < RADIX / 4 ? 6 : RADIX_BITS;
  int64_t mask = (1 << bits) - 1;
  int32_t places[RADIX + 1];
  for (int shift = 0; count > 1 && b->map->reach >> shift > 0; shift += bits) {
    memset(places, 0, (mask + 2) * sizeof *places);
    for (size_t i = 0; i < count; i++)
      places[(b->slack[i] >> shift & mask) + 1]++;
    for (int64_t digit = 0; digit < mask; digit++)
      places[digit + 1] += places[digit];
    int32_t *from = b->order, *to = b->spare;
    for (size_t i = 0; i < count; i++)
      to[places[b->slack[from[i]] >> shift & mask]++] = from[i];
    b->order = to;
    b->spare = from;
  }
}

static void make_guide(kbp_list *list) {
  int64_t last = list->slack[list->count - 1];
  while (last >> list->shift >= (int64_t)list->count)
    list->shift++;
  for (size_t i = 0; i < list->count; i++)
    list->guide[(list->slack[i] >> list->shift) + 1]++;
  for (size_t i = 0; i < list->count; i++)
    list->guide[i + 1] += list->guide[i];
}

static void make_list(builder *b, int32_t fork, kbp_list *list,
                      kbp_arena *arena) {
  size_t count = list->count = collect(b, fork);
  list->slack = kbp_arena_alloc(arena, count, sizeof *list->slack);
  list->parts = kbp_arena_alloc(arena, count, sizeof *list->parts);
  list->guide = kbp_arena_zero(arena, count + 1, sizeof *list->guide);
  if (arena->failed)
    return;
  sort_by_slack(b, count);
  int32_t *place = b->spare;
  for (size_t i = 0; i < count; i++) {
    int32_t old = b->order[i];
    place[old] = (int32_t)i;
    list->slack[i] = b->slack[old];
    list->parts[i] = b->parts[old];
    list->parts[i].parent = place[b->parts[old].parent];
  }
  make_guide(list);
}

kbp_status kbp_tier_build(kbp_tier *tier, const kbp_detours *map, size_t most,
                          int32_t *taken, kbp_arena *arena) {
  builder b = {.tier = tier, .map = map};
  b.taken = taken;
  size_t room = choose_layer(&b, most);
  const int32_t *first = map->layer_first + tier->layer;
  kbp_arena work = {0};
  b.slack = kbp_arena_alloc(&work, room, sizeof *b.slack);
  b.parts = kbp_arena_alloc(&work, room, sizeof *b.parts);
  b.order = kbp_arena_alloc(&work, room, sizeof *b.order);
  b.spare = kbp_arena_alloc(&work, room, sizeof *b.spare);
  b.ancestors = kbp_arena_alloc(&work, room, sizeof *b.ancestors);
  arena->failed |= work.failed;
  tier->lists = kbp_arena_zero(arena, first[1] - first[0], sizeof(kbp_list));
  tier->list_of = kbp_arena_alloc(arena, first[1], sizeof(kbp_list *));
  for (int32_t fork = first[1] - 1; fork >= 0 && !arena->failed; fork--) {
    if (fork < first[0]) {
      tier->list_of[fork] = tier->list_of[map->forks[fork].next];
    } else {
      tier->list_of[fork] = &tier->lists[fork - first[0]];
      make_list(&b, fork, &tier->lists[fork - first[0]], arena);
    }
  }
  kbp_arena_release(&work);
  return arena->failed ? KBP_NOMEM : KBP_OK;
}

/* The lanes left over in the last tile repeat the empty part. */
KBP_INLINE void fill_list(const kbp_list *list, const kbp_detours *map,
                          size_t count, size_t lanes, bool positions) {
  size_t rows = kbp_trellis_rows(map->trellis, positions);
  for (size_t i = 0; i < count || i % lanes != 0; i++) {
    double *own = list->rows + i / lanes * lanes * rows + i % lanes;
    if (i == 0 || i >= count) {
      for (size_t row = 0; row < rows; row++)
        own[row * lanes] = 0;
      continue;
    }
    size_t j = list->parts[i].parent;
    const double *parent = list->rows + j / lanes * lanes * rows + j % lanes;
    for (size_t row = 0; row < rows; row++)
      own[row * lanes] = parent[row * lanes];
    kbp_detours_apply(map, list->parts[i].detour,
                      (kbp_rows){own, lanes, positions}, 1);
  }
}

kbp_status kbp_tier_fill(const kbp_tier *tier, const kbp_detours *map,
                         int64_t bound, bool positions, kbp_arena *arena) {
  const int32_t *first = map->layer_first + tier->layer;
  size_t bytes = kbp_trellis_rows(map->trellis, positions) * sizeof(double);
  for (int32_t fork = first[0]; fork < first[1]; fork++) {
    kbp_list *list = &tier->lists[fork - first[0]];
    size_t count = kbp_list_within(list, bound - map->forks[fork].lead);
    list->rows = kbp_arena_alloc(arena, padded(tier, count), bytes);
    if (!list->rows)
      return KBP_NOMEM;
    if (tier->lanes == 1)
      fill_list(list, map, count, 1, positions);
    else
      fill_list(list, map, count, KBP_TILE, positions);
  }
  return KBP_OK;
}

void kbp_list_take(const kbp_list *list, size_t part, const kbp_detours *map,
                   int32_t *taken, int32_t *route) {
  size_t count = 0;
  for (; part > 0; part = list->parts[part].parent)
    taken[count++] = list->parts[part].detour;
  while (count > 0)
    kbp_detours_take(map, taken[--count], route);
}
