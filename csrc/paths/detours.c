#include "paths/detours.h"

#include <stdlib.h>

/* The fork for a node of `layer`, added if it is new; -1 without memory.
 * fork_of is never cleared: an entry counts if its fork points back. */
static int32_t reach_fork(kbp_detours *map, int32_t layer, int32_t node,
                          int64_t lead, int64_t lag) {
  int32_t id = map->fork_of[node];
  if ((size_t)id < map->fork_count && map->forks[id].layer == layer &&
      map->forks[id].node == node) {
    kbp_fork *fork = &map->forks[id];
    fork->lead = lead < fork->lead ? lead : fork->lead;
    fork->lag = lag > fork->lag ? lag : fork->lag;
    return id;
  }
  kbp_fork *forks =
      kbp_grow(map->forks, &map->fork_room, map->fork_count + 1, sizeof *forks);
  if (!forks)
    return -1;
  map->forks = forks;
  id = map->fork_of[node] = (int32_t)map->fork_count++;
  forks[id] = (kbp_fork){.least = KBP_NO_SLACK,
                         .layer = layer,
                         .node = node,
                         .lead = lead,
                         .lag = lag};
  return id;
}

static int by_slack(const void *left, const void *right) {
  const kbp_detour *a = left, *b = right;
  if (a->slack != b->slack)
    return a->slack < b->slack ? -1 : 1;
  return a->arc - b->arc;
}

/* Adds the fork's detours, and the forks that its arcs lead to. */
static kbp_status expand(kbp_detours *map, int32_t id) {
  const kbp_trellis *trellis = map->trellis;
  kbp_fork fork = map->forks[id];
  const kbp_layer *layer = &trellis->layers[fork.layer];
  const double *ahead = trellis->value + layer[1].first_node;
  const int32_t *first = layer->links.first + fork.node;
  double best = trellis->value[layer->first_node + fork.node];
  kbp_detour *detours =
      kbp_grow(map->detours, &map->detour_room,
               map->detour_count + (first[1] - first[0]), sizeof *detours);
  if (!detours)
    return KBP_NOMEM;
  map->detours = detours;
  fork.arc = trellis->choice[layer->first_node + fork.node];
  fork.first = fork.end = (int32_t)map->detour_count;
  for (int32_t arc = first[0]; arc < first[1]; arc++) {
    int32_t node = layer->links.arcs[arc].to;
    if (ahead[node] == -INFINITY)
      continue;
    int64_t slack =
        (int64_t)(best - (kbp_layer_gain(layer, arc) + ahead[node]));
    int64_t lead = fork.lead + slack;
    if (lead > map->reach) {
      map->beyond = lead < map->beyond ? lead : map->beyond;
      continue;
    }
    int32_t to = reach_fork(map, fork.layer + 1, node, lead, fork.lag + slack);
    if (to < 0)
      return KBP_NOMEM;
    if (arc == fork.arc)
      fork.next = to;
    else
      detours[fork.end++] = (kbp_detour){slack, id, to, arc};
  }
  if (fork.end > fork.first) {
    qsort(detours + fork.first, fork.end - fork.first, sizeof *detours,
          by_slack);
    fork.least = detours[fork.first].slack;
  }
  map->detour_count = fork.end;
  map->forks[id] = fork;
  return KBP_OK;
}

static void link_lower(kbp_detours *map) {
  kbp_fork *forks = map->forks;
  int32_t end = (int32_t)map->fork_count - 1;
  for (int32_t id = end - 1; id >= 0; id--) {
    int32_t lower = forks[id].next;
    while (lower != end && forks[lower].least >= forks[id].least)
      lower = forks[lower].lower;
    forks[id].lower = lower;
  }
}

kbp_status kbp_detours_build(kbp_detours *map, int64_t reach) {
  const kbp_trellis *trellis = map->trellis;
  if (!map->fork_of)
    map->fork_of = kbp_alloc_zero(trellis->widest, sizeof(int32_t));
  if (!map->layer_first)
    map->layer_first = kbp_alloc_zero(trellis->depth + 2, sizeof(int32_t));
  map->reach = reach;
  map->beyond = KBP_NO_SLACK;
  map->fork_count = map->detour_count = 0;
  if (!map->fork_of || !map->layer_first || reach_fork(map, 0, 0, 0, 0) < 0)
    return KBP_NOMEM;
  int32_t *first = map->layer_first;
  for (size_t layer = 0; layer <= trellis->depth; layer++) {
    first[layer + 1] = (int32_t)map->fork_count;
    for (int32_t id = first[layer];
         layer < trellis->depth && id < first[layer + 1]; id++)
      if (expand(map, id) != KBP_OK)
        return KBP_NOMEM;
  }
  link_lower(map);
  return KBP_OK;
}

void kbp_detours_release(kbp_detours *map) {
  free(map->forks);
  free(map->detours);
  free(map->layer_first);
  free(map->fork_of);
  *map = (kbp_detours){0};
}

/* The two continuations differ only until they meet. */
void kbp_detours_apply(const kbp_detours *map, int32_t detour, kbp_rows rows,
                       double sign) {
  const kbp_detour *d = &map->detours[detour];
  const kbp_fork *forks = map->forks, *left = &forks[d->from];
  const kbp_layer *layer = &map->trellis->layers[left->layer];
  size_t steps = map->trellis->ledger.steps;
  int32_t arc = d->arc, to = d->to;
  for (;; layer++) {
    kbp_rows_add(rows, steps, layer, left->arc, -sign);
    kbp_rows_add(rows, steps, layer, arc, sign);
    if (to == left->next)
      return;
    left = &forks[left->next];
    arc = forks[to].arc;
    to = forks[to].next;
  }
}

void kbp_detours_continue(const kbp_detours *map, int32_t fork,
                          int32_t *route) {
  for (; (size_t)fork + 1 < map->fork_count; fork = map->forks[fork].next)
    route[map->forks[fork].layer] = map->forks[fork].arc;
}

void kbp_detours_take(const kbp_detours *map, int32_t detour, int32_t *route) {
  const kbp_detour *d = &map->detours[detour];
  route[map->forks[d->from].layer] = d->arc;
  kbp_detours_continue(map, d->to, route);
}
