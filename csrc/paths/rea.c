#include "paths/rea.h"

#include <stdlib.h>

#include "paths/heap.h"

enum { NONE = -1 };

/* An exit other than the best. `gain` is 0 or less: what taking it changes. */
typedef struct {
  double gain;
  int32_t from, to, arc;
} detour;

/* A walk from a node: its gain less the best walk's, its first detour (`item`,
 * or NONE), and the rank of its remainder among the walks from there. */
typedef kbp_heap_entry link;

typedef struct node {
  link *walks; /* those found so far, best first; none until they are needed */
  size_t count, room;
  kbp_heap candidates; /* at most one per detour */
  size_t candidate_room;
  bool exhausted, surveyed;
  int32_t next;       /* on the best walk; NONE at the target */
  int32_t first, end; /* its own detours, best first */
  double best;        /* their most gain */
  struct node
      *better; /* the first node on the best walk with a higher `best` */
} node;

struct kbp_rea {
  kbp_network network;
  node **nodes; /* made on first use */
  node **stack, **trail;
  kbp_exit *exits;
  detour *detours;
  int32_t *trace;
  size_t detour_count, detour_room, trace_room, found, links;
  kbp_status failure;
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
  rea->trail = kbp_arena_alloc(arena, network.nodes, sizeof(node *));
  rea->exits = kbp_arena_alloc(arena, network.most_exits, sizeof(kbp_exit));
  if (!arena->failed)
    return rea;
  kbp_rea_close(rea);
  return NULL;
}

void kbp_rea_close(kbp_rea *rea) {
  if (!rea)
    return;
  for (size_t i = 0; rea->nodes && i < rea->network.nodes; i++)
    if (rea->nodes[i]) {
      free(rea->nodes[i]->walks);
      free(rea->nodes[i]->candidates.entries);
    }
  kbp_arena_release(&rea->arena);
  free(rea->detours);
  free(rea->trace);
  free(rea);
}

/* Nodes and their detours */

static int by_falling_gain(const void *left, const void *right) {
  const detour *a = left, *b = right;
  return a->gain != b->gain ? (a->gain < b->gain) * 2 - 1 : a->arc - b->arc;
}

static node *make_node(kbp_rea *rea, int32_t id) {
  const kbp_network *network = &rea->network;
  size_t exits = network->exits(network->owner, id, rea->exits), count = 0;
  detour *all = kbp_grow(rea->detours, &rea->detour_room,
                         rea->detour_count + exits, sizeof *all);
  node *n = all ? kbp_arena_zero(&rea->arena, 1, sizeof *n) : NULL;
  rea->detours = all ? all : rea->detours;
  if (!n)
    return NULL;
  detour *own = all + rea->detour_count;
  n->next = NONE;
  for (const kbp_exit *way = rea->exits; way < rea->exits + exits; way++) {
    double gain = way->gain + network->value[way->to] - network->value[id];
    if (way->arc == network->choice[id])
      n->next = way->to;
    else if (gain > -INFINITY)
      own[count++] = (detour){gain, id, way->to, way->arc};
  }
  qsort(own, count, sizeof *own, by_falling_gain);
  n->best = count > 0 ? own->gain : -INFINITY;
  n->first = (int32_t)rea->detour_count;
  n->end = (int32_t)(rea->detour_count += count);
  return rea->nodes[id] = n;
}

static node *next_node(const kbp_rea *rea, const node *n) {
  return n->next == NONE ? NULL : rea->nodes[n->next];
}

/* Makes and links the nodes on the best walk from `start`. */
static node *survey(kbp_rea *rea, int32_t start) {
  size_t count = 0;
  for (int32_t id = start; id != NONE; id = rea->nodes[id]->next) {
    if (!rea->nodes[id] && !make_node(rea, id))
      return NULL;
    if (rea->nodes[id]->surveyed)
      break;
    rea->trail[count++] = rea->nodes[id];
  }
  while (count > 0) {
    node *n = rea->trail[--count];
    n->better = next_node(rea, n);
    while (n->better && n->better->best <= n->best)
      n->better = n->better->better;
    n->surveyed = true;
  }
  return rea->nodes[start];
}

/* Candidates. A detour becomes one when a detour that is no worse is taken. */

static bool offer(kbp_rea *rea, node *n, int32_t item) {
  kbp_heap *heap = &n->candidates;
  link *entries = kbp_grow(heap->entries, &n->candidate_room, heap->count + 1,
                           sizeof *entries);
  if (!entries)
    return false;
  heap->entries = entries;
  kbp_heap_push(heap, (link){rea->detours[item].gain, item, 0});
  rea->links++;
  return true;
}

/* Offers the best detour of each node, from `from` to before `end`, that is
 * better than all before it. */
static bool offer_records(kbp_rea *rea, node *n, const node *from,
                          const node *end) {
  for (; from && from != end; from = from->better)
    if (from->first < from->end && !offer(rea, n, from->first))
      return false;
  return true;
}

static bool offer_followers(kbp_rea *rea, node *n, int32_t taken) {
  if (taken == NONE)
    return offer_records(rea, n, n, NULL);
  const node *fork = rea->nodes[rea->detours[taken].from];
  if (taken + 1 < fork->end && !offer(rea, n, taken + 1))
    return false;
  return taken != fork->first ||
         offer_records(rea, n, next_node(rea, fork), fork->better);
}

/* Walks */

static bool reserve_walk(node *n) {
  link *walks = kbp_grow(n->walks, &n->room, n->count + 1, sizeof *walks);
  if (walks)
    n->walks = walks;
  return walks != NULL;
}

/* The node, with its best walk at least. NULL if memory runs out. */
static inline node *node_at(kbp_rea *rea, int32_t id) {
  node *n = rea->nodes[id];
  if (n && n->count > 0)
    return n;
  n = survey(rea, id);
  if (!n || !reserve_walk(n))
    return NULL;
  n->walks[n->count++] = (link){0, NONE, 0};
  return n;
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
    if (last.rank == 0 && !offer_followers(rea, n, last.item))
      return 0;
    if (last.item == NONE)
      return depth;
    n = node_at(rea, rea->detours[last.item].to);
    if (!n)
      return 0;
    if (n->exhausted || (size_t)last.rank + 1 < n->count)
      return depth;
  }
}

/* Where the walk's first detour leads, if it has one and that node is made. */
static const node *node_after(const kbp_rea *rea, link walk) {
  return walk.item == NONE ? NULL : rea->nodes[rea->detours[walk.item].to];
}

/* The last walk's detour offers its next remainder; the best candidate wins.
 * Among equals that is the earliest remainder, or ties would make every walk a
 * long chain of new ones. */
static void add_walk(const kbp_rea *rea, node *n) {
  link next = n->walks[n->count - 1];
  const node *ahead = node_after(rea, next);
  kbp_heap *heap = &n->candidates;
  if (ahead && (size_t)++next.rank < ahead->count) {
    next.gain = rea->detours[next.item].gain + ahead->walks[next.rank].gain;
    if (heap->count > 0 && kbp_heap_precedes(heap->entries[0], next))
      next = kbp_heap_replace(heap, next);
  } else if (heap->count > 0) {
    next = kbp_heap_pop(heap);
  } else {
    n->exhausted = true;
    return;
  }
  n->walks[n->count++] = next;
  ahead = node_after(rea, next);
  if (ahead && ahead->walks) /* what the next call will read */
    __builtin_prefetch(ahead->walks + next.rank + 1);
}

static kbp_status extend(kbp_rea *rea) {
  if (rea->links > KBP_MAX_LINKS)
    return KBP_TOO_LARGE;
  node *source = node_at(rea, rea->network.source);
  if (source && (rea->found == 0 || source->exhausted))
    return KBP_OK;
  size_t depth = source ? descend(rea, source) : 0;
  rea->links += depth;
  for (size_t i = depth; i > 0; i--)
    add_walk(rea, rea->stack[i - 1]);
  return depth > 0 ? KBP_OK : KBP_NOMEM;
}

kbp_status kbp_rea_next(kbp_rea *rea, double *gain) {
  double best = rea->network.value[rea->network.source];
  if (best == -INFINITY)
    return KBP_DONE;
  if (rea->failure == KBP_OK)
    rea->failure = extend(rea);
  if (rea->failure != KBP_OK)
    return rea->failure;
  const node *source = rea->nodes[rea->network.source];
  if (rea->found == source->count)
    return KBP_DONE;
  *gain = best + source->walks[rea->found++].gain;
  return KBP_OK;
}

size_t kbp_rea_found(const kbp_rea *rea) {
  return rea->found;
}

size_t kbp_rea_bytes(const kbp_rea *rea) {
  return rea->arena.bytes + rea->detour_count * sizeof(detour) +
         rea->links * sizeof(link);
}

kbp_status kbp_rea_trace(kbp_rea *rea, size_t rank, const int32_t **arcs,
                         size_t *length) {
  int32_t id = rea->network.source;
  link walk = rea->nodes[id]->walks[rank];
  for (*length = 0;;) {
    int32_t *trace =
        kbp_grow(rea->trace, &rea->trace_room, *length + 1, sizeof *trace);
    if (!trace)
      return KBP_NOMEM;
    *arcs = rea->trace = trace;
    if (walk.item != NONE && rea->detours[walk.item].from == id) {
      trace[(*length)++] = rea->detours[walk.item].arc;
      id = rea->detours[walk.item].to;
      const node *n = node_at(rea, id);
      if (!n)
        return KBP_NOMEM;
      walk = n->walks[walk.rank];
    } else if (rea->nodes[id]->next != NONE) {
      trace[(*length)++] = rea->network.choice[id];
      id = rea->nodes[id]->next;
    } else {
      return KBP_OK;
    }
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
