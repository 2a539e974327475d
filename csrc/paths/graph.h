/* A directed graph with costs, made ready for REA. Gains are costs negated. */
#ifndef KBP_PATHS_GRAPH_H
#define KBP_PATHS_GRAPH_H

#include "paths/rea.h"

enum { KBP_MAX_EDGES = 1 << 27 };

typedef struct {
  int32_t from, to;
  double cost;
} kbp_edge;

/* The edges at node n are edges[first[n]] up to edges[first[n + 1]]. */
typedef struct {
  int32_t *first, *edges;
} kbp_incidence;

typedef struct {
  /* Set by the caller. Whatever comes from the arena is released with it. */
  kbp_edge *edges;
  size_t edge_count, nodes;
  int32_t source, target;
  kbp_arena arena;
  /* Set by kbp_graph_solve. */
  kbp_incidence leaving;
  kbp_network network;
} kbp_graph;

/* Finds each node's cheapest walk to the target. KBP_INVALID if the walks from
 * the source can use both a cycle and a negative edge, which `negative` then
 * names. */
kbp_status kbp_graph_solve(kbp_graph *graph, size_t *negative);

#endif
