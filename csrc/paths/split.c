#include "paths/split.h"

enum { MOST_TILE_BYTES = 12 << 20, RADIX_BITS = 11, RADIX = 1 << RADIX_BITS };

static kbp_walker walk_endings(const kbp_split *split, int32_t fork) {
  const kbp_detours *map = &split->map;
  return kbp_walker_start(map, split->taken, fork, (int32_t)map->fork_count - 1,
                          map->reach - map->forks[fork].lead);
}

/* The endings from a fork, counted no further than past `most`. */
static size_t count_endings(const kbp_split *split, int32_t fork, size_t most) {
  kbp_walker walker = walk_endings(split, fork);
  size_t count = 0;
  while (count <= most && kbp_walker_next(&walker))
    count++;
  return count;
}

static size_t count_slots(const kbp_split *split, size_t cut, size_t most) {
  const int32_t *first = split->map.layer_first + cut;
  size_t slots = 0;
  for (int32_t fork = first[0]; fork < first[1] && slots <= most; fork++)
    slots += kbp_slots(count_endings(split, fork, most - slots));
  return slots;
}

/* Cuts where the endings about equal the heads in number, which for n routes
 * is near n^0.65 of each, as far as memory allows. Returns their slots. */
static size_t choose_cut(kbp_split *split, int64_t routes) {
  double affordable = MOST_TILE_BYTES / ((double)split->rows * sizeof(double));
  size_t most = (size_t)fmin(1.5 * pow((double)routes, 0.65), affordable);
  size_t low = 0, high = split->map.trellis->depth, slots = KBP_TILE;
  size_t cut = split->cut > 0 && split->cut < high ? split->cut : high / 2;
  for (; low < high && 2 * slots < most; cut = (low + high) / 2) {
    size_t needed = count_slots(split, cut, most);
    if (needed > most) {
      low = cut + 1;
    } else {
      high = cut;
      slots = needed;
    }
  }
  split->cut = high;
  return slots;
}

/* Room to sort the endings of one list. */
typedef struct {
  int64_t *slack;
  kbp_ending *endings;
  int32_t *order, *spare, *ancestors;
} sorter;

static size_t collect(const kbp_split *split, int32_t fork, sorter *s) {
  kbp_walker walker = walk_endings(split, fork);
  int32_t count = 0;
  for (; kbp_walker_next(&walker); count++) {
    int32_t depth = walker.depth;
    s->ancestors[depth] = s->order[count] = count;
    s->slack[count] = walker.slack;
    s->endings[count] =
        depth ? (kbp_ending){s->ancestors[depth - 1], walker.taken[depth - 1]}
              : (kbp_ending){0, -1};
  }
  return count;
}

/* A radix sort. It is stable, so a parent stays ahead of its children. */
static void sort_by_slack(sorter *s, size_t count, int64_t reach) {
  int bits = count < RADIX ? 6 : RADIX_BITS;
  int64_t mask = (1 << bits) - 1;
  int32_t places[RADIX + 1];
  for (int shift = 0; shift < 63 && reach >> shift > 0; shift += bits) {
    memset(places, 0, (mask + 2) * sizeof *places);
    for (size_t i = 0; i < count; i++)
      places[(s->slack[i] >> shift & mask) + 1]++;
    for (int64_t digit = 0; digit < mask; digit++)
      places[digit + 1] += places[digit];
    int32_t *from = s->order, *to = s->spare;
    for (size_t i = 0; i < count; i++)
      to[places[s->slack[from[i]] >> shift & mask]++] = from[i];
    s->order = to;
    s->spare = from;
  }
}

static void make_guide(kbp_endings *list) {
  int64_t last = list->slack[list->count - 1];
  while (last >> list->shift >= (int64_t)list->count)
    list->shift++;
  for (size_t i = 0; i < list->count; i++)
    list->guide[(list->slack[i] >> list->shift) + 1]++;
  for (size_t i = 0; i < list->count; i++)
    list->guide[i + 1] += list->guide[i];
}

static kbp_status make_list(kbp_split *split, int32_t fork, sorter *s,
                            kbp_endings *list) {
  size_t count = list->count = collect(split, fork, s);
  list->slack = kbp_arena_alloc(&split->arena, count, sizeof(int64_t));
  list->endings = kbp_arena_alloc(&split->arena, count, sizeof(kbp_ending));
  list->guide = kbp_arena_zero(&split->arena, count + 1, sizeof(int32_t));
  if (split->arena.failed)
    return KBP_NOMEM;
  sort_by_slack(s, count, split->map.reach);
  int32_t *place = s->spare;
  for (size_t i = 0; i < count; i++) {
    kbp_ending ending = s->endings[s->order[i]];
    place[s->order[i]] = (int32_t)i;
    list->slack[i] = s->slack[s->order[i]];
    list->endings[i] = (kbp_ending){place[ending.parent], ending.detour};
  }
  make_guide(list);
  return KBP_OK;
}

static kbp_status make_lists(kbp_split *split, size_t slots) {
  const kbp_detours *map = &split->map;
  const int32_t *first = map->layer_first + split->cut;
  kbp_arena *arena = &split->arena;
  split->list_count = first[1] - first[0];
  split->lists = kbp_arena_zero(arena, split->list_count, sizeof(kbp_endings));
  split->list_of = kbp_arena_alloc(arena, first[1], sizeof(kbp_endings *));
  sorter s;
  s.slack = kbp_arena_alloc(arena, slots, sizeof *s.slack);
  s.endings = kbp_arena_alloc(arena, slots, sizeof *s.endings);
  s.order = kbp_arena_alloc(arena, slots, sizeof *s.order);
  s.spare = kbp_arena_alloc(arena, slots, sizeof *s.spare);
  s.ancestors = kbp_arena_alloc(arena, slots, sizeof *s.ancestors);
  for (int32_t fork = first[0]; fork < first[1] && !arena->failed; fork++) {
    split->list_of[fork] = &split->lists[fork - first[0]];
    make_list(split, fork, &s, &split->lists[fork - first[0]]);
  }
  if (arena->failed)
    return KBP_NOMEM;
  for (int32_t fork = first[0] - 1; fork >= 0; fork--)
    split->list_of[fork] = split->list_of[map->forks[fork].next];
  return KBP_OK;
}

kbp_status kbp_split_build(kbp_split *split, int64_t reach, int64_t routes) {
  kbp_arena_release(&split->arena);
  split->taken = kbp_arena_alloc(&split->arena, split->map.trellis->depth,
                                 sizeof *split->taken);
  if (!split->taken || kbp_detours_build(&split->map, reach) != KBP_OK)
    return KBP_NOMEM;
  return make_lists(split, choose_cut(split, routes));
}

static double *lane_of(const kbp_split *split, const kbp_endings *list,
                       size_t ending) {
  size_t lane = ending % KBP_TILE;
  return list->tiles + (ending - lane) * split->rows + lane;
}

/* The lanes left over in the last tile repeat the first ending. */
static void fill_list(const kbp_split *split, const kbp_endings *list,
                      size_t count, bool positions) {
  size_t rows = split->rows;
  for (size_t i = 0; i < kbp_slots(count); i++) {
    double *lane = lane_of(split, list, i);
    if (i == 0 || i >= count) {
      for (size_t row = 0; row < rows; row++)
        lane[row * KBP_TILE] = 0;
      continue;
    }
    const double *parent = lane_of(split, list, list->endings[i].parent);
    for (size_t row = 0; row < rows; row++)
      lane[row * KBP_TILE] = parent[row * KBP_TILE];
    kbp_detours_apply(&split->map, list->endings[i].detour,
                      (kbp_rows){lane, KBP_TILE, positions}, 1);
  }
}

kbp_status kbp_split_fill(kbp_split *split, int64_t bound, bool positions) {
  const kbp_fork *forks = split->map.forks + split->map.layer_first[split->cut];
  for (size_t i = 0; i < split->list_count; i++) {
    kbp_endings *list = &split->lists[i];
    size_t count = kbp_endings_within(list, bound - forks[i].lead);
    list->tiles = kbp_arena_alloc(&split->arena, kbp_slots(count),
                                  split->rows * sizeof(double));
    if (!list->tiles)
      return KBP_NOMEM;
    fill_list(split, list, count, positions);
  }
  return KBP_OK;
}

void kbp_split_release(kbp_split *split) {
  kbp_detours_release(&split->map);
  kbp_arena_release(&split->arena);
}

void kbp_split_trace(const kbp_split *split, const kbp_walker *head,
                     size_t ending, int32_t *route) {
  const kbp_ending *endings = split->list_of[head->tip]->endings;
  /* The ending's detours come last first; stack them above the head's. */
  int32_t *taken = head->taken, depth = head->depth;
  for (; ending > 0; ending = endings[ending].parent)
    taken[depth++] = endings[ending].detour;
  kbp_detours_continue(&split->map, 0, route);
  for (int32_t i = 0; i < head->depth; i++)
    kbp_detours_take(&split->map, taken[i], route);
  while (depth > head->depth)
    kbp_detours_take(&split->map, taken[--depth], route);
}
