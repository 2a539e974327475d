#include "paths/graph.h"

#include "paths/heap.h"

enum { FROM_SOURCE = 1, TO_TARGET = 2, ON_A_WALK = FROM_SOURCE | TO_TARGET };

typedef struct {
  const kbp_graph *graph;
  kbp_incidence entering;
  double *value;
  int32_t *choice;
  int32_t *queue, *pending; /* one per node */
  unsigned char *marks;
  kbp_heap heap;
} solver;

static int32_t end_of(kbp_edge edge, bool head) {
  return head ? edge.to : edge.from;
}

static kbp_incidence group_edges(const kbp_graph *graph, bool by_head,
                                 kbp_arena *arena) {
  int32_t *first = kbp_arena_zero(arena, graph->nodes + 2, sizeof *first);
  int32_t *edges = kbp_arena_alloc(arena, graph->edge_count, sizeof *edges);
  if (!first || !edges)
    return (kbp_incidence){0};
  for (size_t e = 0; e < graph->edge_count; e++)
    first[end_of(graph->edges[e], by_head) + 2]++;
  for (size_t n = 0; n < graph->nodes; n++)
    first[n + 2] += first[n + 1];
  for (size_t e = 0; e < graph->edge_count; e++)
    edges[first[end_of(graph->edges[e], by_head) + 1]++] = (int32_t)e;
  return (kbp_incidence){first, edges};
}

static void mark_reachable(solver *s, bool forward) {
  const kbp_graph *graph = s->graph;
  kbp_incidence at = forward ? graph->leaving : s->entering;
  unsigned char mark = forward ? FROM_SOURCE : TO_TARGET;
  size_t count = 0;
  s->queue[count++] = forward ? graph->source : graph->target;
  s->marks[s->queue[0]] |= mark;
  for (size_t i = 0; i < count; i++)
    for (int32_t j = at.first[s->queue[i]]; j < at.first[s->queue[i] + 1];
         j++) {
      int32_t next = end_of(graph->edges[at.edges[j]], forward);
      if (!(s->marks[next] & mark))
        s->queue[count++] = next;
      s->marks[next] |= mark;
    }
}

static bool is_used(const solver *s, kbp_edge edge) {
  return s->marks[edge.from] == ON_A_WALK && s->marks[edge.to] == ON_A_WALK;
}

/* The first negative edge that a walk can use, or the number of edges. */
static size_t first_negative(solver *s) {
  const kbp_graph *graph = s->graph;
  mark_reachable(s, true);
  mark_reachable(s, false);
  size_t e = 0;
  while (e < graph->edge_count &&
         !(graph->edges[e].cost < 0 && is_used(s, graph->edges[e])))
    e++;
  return e;
}

static bool relax(solver *s, int32_t e) {
  kbp_edge edge = s->graph->edges[e];
  double value = s->value[edge.to] - edge.cost;
  if (value <= s->value[edge.from] || !is_used(s, edge))
    return false;
  s->value[edge.from] = value;
  s->choice[edge.from] = e;
  return true;
}

static void solve_by_dijkstra(solver *s) {
  kbp_heap_push(&s->heap, (kbp_heap_entry){0, s->graph->target, 0});
  while (s->heap.count > 0) {
    kbp_heap_entry top = kbp_heap_pop(&s->heap);
    if (top.gain < s->value[top.item])
      continue;
    const int32_t *first = s->entering.first + top.item;
    for (int32_t j = first[0]; j < first[1]; j++) {
      int32_t e = s->entering.edges[j], from = s->graph->edges[e].from;
      if (relax(s, e))
        kbp_heap_push(&s->heap, (kbp_heap_entry){s->value[from], from, 0});
    }
  }
}

/* Settles a node once all its successors are. False if a cycle prevents it. */
static bool solve_acyclic(solver *s) {
  const kbp_graph *graph = s->graph;
  for (size_t e = 0; e < graph->edge_count; e++)
    s->pending[graph->edges[e].from] += is_used(s, graph->edges[e]);
  size_t count = s->pending[graph->target] == 0;
  s->queue[0] = graph->target;
  for (size_t i = 0; i < count; i++) {
    const int32_t *first = s->entering.first + s->queue[i];
    for (int32_t j = first[0]; j < first[1]; j++) {
      kbp_edge edge = graph->edges[s->entering.edges[j]];
      relax(s, s->entering.edges[j]);
      if (is_used(s, edge) && --s->pending[edge.from] == 0)
        s->queue[count++] = edge.from;
    }
  }
  return s->pending[graph->source] == 0;
}

static size_t graph_exits(const void *owner, int32_t node, kbp_exit *out) {
  const kbp_graph *graph = owner;
  const int32_t *first = graph->leaving.first + node;
  for (int32_t j = first[0]; j < first[1]; j++) {
    int32_t e = graph->leaving.edges[j];
    *out++ = (kbp_exit){-graph->edges[e].cost, graph->edges[e].to, e};
  }
  return first[1] - first[0];
}

static kbp_status solve(kbp_graph *graph, solver *s, size_t *negative) {
  size_t most_exits = 0;
  for (size_t n = 0; n < graph->nodes; n++) {
    s->value[n] = (int32_t)n == graph->target ? 0 : -INFINITY;
    s->choice[n] = -1;
    size_t exits = graph->leaving.first[n + 1] - graph->leaving.first[n];
    most_exits = exits > most_exits ? exits : most_exits;
  }
  graph->network =
      (kbp_network){graph->nodes, most_exits,  graph->source, s->value,
                    s->choice,    graph_exits, graph};
  *negative = first_negative(s);
  if (*negative < graph->edge_count)
    return solve_acyclic(s) ? KBP_OK : KBP_INVALID;
  solve_by_dijkstra(s);
  return KBP_OK;
}

kbp_status kbp_graph_solve(kbp_graph *graph, size_t *negative) {
  kbp_arena work = {0}, *kept = &graph->arena;
  size_t nodes = graph->nodes;
  graph->leaving = group_edges(graph, false, kept);
  solver s = {.graph = graph};
  s.value = kbp_arena_alloc(kept, nodes, sizeof *s.value);
  s.choice = kbp_arena_alloc(kept, nodes, sizeof *s.choice);
  s.entering = group_edges(graph, true, &work);
  s.queue = kbp_arena_alloc(&work, nodes, sizeof *s.queue);
  s.pending = kbp_arena_zero(&work, nodes, sizeof *s.pending);
  s.marks = kbp_arena_zero(&work, nodes, sizeof *s.marks);
  s.heap.entries =
      kbp_arena_alloc(&work, graph->edge_count + 1, sizeof(kbp_heap_entry));
  bool grouped = graph->leaving.first && s.entering.first;
  bool ready = grouped && !kept->failed && !work.failed;
  kbp_status status = ready ? solve(graph, &s, negative) : KBP_NOMEM;
  kbp_arena_release(&work);
  return status;
}
