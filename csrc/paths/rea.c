#include "paths/rea.h"

#include <stdlib.h>

#include "paths/heap.h"

/* A walk from a node: the exit it takes (`item`, or -1 for the empty walk),
 * and the rank of its remainder among the walks from there. */
typedef kbp_heap_entry link;

typedef struct {
  link *walks; /* those found so far, best first */
  size_t count, room;
  kbp_heap candidates; /* at most one per exit */
  bool exhausted;
  kbp_exit exits[];
} node;

struct kbp_rea {
  kbp_network network;
  node **nodes; /* made on first use */
  node **stack;
  kbp_exit *scratch;
  int32_t *trace;
  size_t trace_room, found, links;
  kbp_arena arena;
};

kbp_rea *kbp_rea_open(kbp_network network) {
  kbp_rea *rea = kbp_alloc_zero(1, sizeof *rea);
  if (!rea)
    return NULL;
  kbp_arena *arena = &rea->arena;
  rea->network = network;
  rea->nodes = kbp_arena_zero(arena, network.nodes, sizeof(node *));
  rea->stack = kbp_arena_alloc(arena, network.nodes, sizeof(node *));
  rea->scratch = kbp_arena_alloc(arena, network.most_exits, sizeof(kbp_exit));
  if (!arena->failed)
    return rea;
  kbp_rea_close(rea);
  return NULL;
}

void kbp_rea_close(kbp_rea *rea) {
  if (!rea)
    return;
  for (size_t i = 0; rea->nodes && i < rea->network.nodes; i++)
    if (rea->nodes[i])
      free(rea->nodes[i]->walks);
  kbp_arena_release(&rea->arena);
  free(rea->trace);
  free(rea);
}

static bool reserve_walk(node *n) {
  link *walks = kbp_grow(n->walks, &n->room, n->count + 1, sizeof *walks);
  if (walks)
    n->walks = walks;
  return walks != NULL;
}

/* A node starts with its best walk, and each other exit's as a candidate. */
static node *make_node(kbp_rea *rea, int32_t id) {
  const kbp_network *network = &rea->network;
  size_t count = network->exits(network->owner, id, rea->scratch);
  size_t bytes = sizeof(node) + count * (sizeof(kbp_exit) + sizeof(link));
  node *n = kbp_arena_zero(&rea->arena, 1, bytes);
  if (!n || !reserve_walk(n))
    return NULL;
  n->candidates.entries = (link *)(n->exits + count);
  n->walks[n->count++] = (link){network->value[id], -1, 0};
  for (size_t i = 0; i < count; i++) {
    kbp_exit way = n->exits[i] = rea->scratch[i];
    double gain = way.gain + network->value[way.to];
    if (way.arc == network->choice[id])
      n->walks[0].item = (int32_t)i;
    else if (gain > -INFINITY)
      kbp_heap_push(&n->candidates, (link){gain, (int32_t)i, 0});
  }
  return rea->nodes[id] = n;
}

static inline node *node_at(kbp_rea *rea, int32_t id) {
  return rea->nodes[id] ? rea->nodes[id] : make_node(rea, id);
}

/* Stacks the nodes that need a new walk before the source can have one, each
 * with room for it. Returns how many, or 0 if memory runs out. A cycle ends
 * the descent, as it leads to an earlier walk of a stacked node. */
static size_t descend(kbp_rea *rea, node *n) {
  for (size_t depth = 0;;) {
    if (n->count == n->room && !reserve_walk(n))
      return 0;
    rea->stack[depth++] = n;
    link last = n->walks[n->count - 1];
    if (last.item < 0)
      return depth;
    n = node_at(rea, n->exits[last.item].to);
    if (!n)
      return 0;
    if (n->exhausted || (size_t)last.rank + 1 < n->count)
      return depth;
  }
}

/* The last walk's exit offers its next remainder; the best candidate wins. */
static void add_walk(const kbp_rea *rea, node *n) {
  link next = n->walks[n->count - 1];
  const kbp_exit *way = next.item < 0 ? NULL : &n->exits[next.item];
  const node *ahead = way ? rea->nodes[way->to] : NULL;
  kbp_heap *heap = &n->candidates;
  if (ahead && (size_t)++next.rank < ahead->count) {
    next.gain = way->gain + ahead->walks[next.rank].gain;
    if (heap->count > 0 && heap->entries[0].gain > next.gain)
      next = kbp_heap_replace(heap, next);
  } else if (heap->count > 0) {
    next = kbp_heap_pop(heap);
  } else {
    n->exhausted = true;
    return;
  }
  n->walks[n->count++] = next;
}

kbp_status kbp_rea_next(kbp_rea *rea, double *gain) {
  if (rea->network.value[rea->network.source] == -INFINITY)
    return KBP_DONE;
  node *source = node_at(rea, rea->network.source);
  if (!source)
    return KBP_NOMEM;
  if (rea->found == source->count && !source->exhausted) {
    if (rea->links > KBP_MAX_LINKS)
      return KBP_TOO_LARGE;
    size_t depth = descend(rea, source);
    if (depth == 0)
      return KBP_NOMEM;
    rea->links += depth;
    while (depth > 0)
      add_walk(rea, rea->stack[--depth]);
  }
  if (rea->found == source->count)
    return KBP_DONE;
  *gain = source->walks[rea->found++].gain;
  return KBP_OK;
}

size_t kbp_rea_found(const kbp_rea *rea) {
  return rea->found;
}

size_t kbp_rea_bytes(const kbp_rea *rea) {
  return rea->arena.bytes + rea->links * sizeof(link);
}

kbp_status kbp_rea_trace(kbp_rea *rea, size_t rank, const int32_t **arcs,
                         size_t *length) {
  int32_t id = rea->network.source;
  for (*length = 0;;) {
    const node *n = node_at(rea, id);
    int32_t *trace =
        kbp_grow(rea->trace, &rea->trace_room, *length + 1, sizeof *trace);
    if (trace)
      *arcs = rea->trace = trace;
    if (!n || !trace)
      return KBP_NOMEM;
    link walk = n->walks[rank];
    if (walk.item < 0)
      return KBP_OK;
    trace[(*length)++] = n->exits[walk.item].arc;
    id = n->exits[walk.item].to;
    rank = walk.rank;
  }
}

/* A trellis as a network */

static size_t trellis_exits(const void *owner, int32_t id, kbp_exit *out) {
  const kbp_trellis *trellis = owner;
  size_t low = 0, high = trellis->depth;
  while (low < high) {
    size_t middle = (low + high + 1) / 2;
    if (trellis->layers[middle].first_node <= id)
      low = middle;
    else
      high = middle - 1;
  }
  if (low == trellis->depth)
    return 0;
  const kbp_layer *layer = &trellis->layers[low];
  const int32_t *first = layer->links.first + (id - layer->first_node);
  for (int32_t arc = first[0]; arc < first[1]; arc++)
    *out++ = (kbp_exit){kbp_layer_gain(layer, arc),
                        layer[1].first_node + layer->links.arcs[arc].to, arc};
  return first[1] - first[0];
}

kbp_network kbp_trellis_network(const kbp_trellis *trellis) {
  return (kbp_network){.nodes = trellis->nodes,
                       .most_exits = trellis->most_arcs,
                       .value = trellis->value,
                       .choice = trellis->choice,
                       .exits = trellis_exits,
                       .owner = trellis};
}
