/* kbp.graph: edges between nodes that are numbers or strings. */
#include "paths/graph.h"

#include "binding/module.h"
#include "binding/paths.h"
#include "measure/measure.h"

#define GRAPH "kbp.graph"

/* The arguments of graph(), and then its working slots. */
enum { EDGES = 1, SOURCE, TARGET, SELF, IDS, NAMES };

/* The id of the node on top of the stack, which it pops; -1 if it is no name.
 */
static int32_t pop_node(lua_State *L, kbp_graph *graph) {
  int type = lua_type(L, -1);
  if (type != LUA_TSTRING &&
      (type != LUA_TNUMBER || isnan(lua_tonumber(L, -1))))
    return -1;
  lua_pushvalue(L, -1);
  if (lua_rawget(L, IDS) != LUA_TNIL) {
    int32_t id = (int32_t)lua_tointeger(L, -1);
    lua_pop(L, 2);
    return id;
  }
  lua_copy(L, -2, -1);
  lua_rawseti(L, NAMES, (lua_Integer)graph->nodes + 1);
  lua_pushinteger(L, (lua_Integer)graph->nodes);
  lua_rawset(L, IDS);
  return (int32_t)graph->nodes++;
}

static int32_t read_node(lua_State *L, kbp_graph *graph, lua_Integer edge,
                         int end) {
  lua_rawgeti(L, -1, end);
  int32_t id = pop_node(L, graph);
  if (id < 0)
    kbp_raise(L,
              GRAPH ": the nodes of edge %I must be numbers or strings, got %s",
              edge, kbp_push_shown(L, -1));
  return id;
}

static kbp_edge read_edge(lua_State *L, kbp_graph *graph, lua_Integer index) {
  if (lua_rawgeti(L, EDGES, index) != LUA_TTABLE)
    kbp_raise(L, GRAPH ": edge %I must be { from, to, cost }, got %s", index,
              kbp_push_shown(L, -1));
  kbp_edge edge;
  edge.from = read_node(L, graph, index, 1);
  edge.to = read_node(L, graph, index, 2);
  bool is_number = lua_rawgeti(L, -1, 3) == LUA_TNUMBER;
  edge.cost = lua_tonumber(L, -1);
  if (!is_number || !(fabs(edge.cost) <= KBP_MAX_RETURN))
    kbp_raise(L,
              GRAPH ": the cost of edge %I must be a finite number within "
                    "1e100, got %s",
              index, kbp_push_shown(L, -1));
  lua_pop(L, 2);
  return edge;
}

static int32_t read_end(lua_State *L, kbp_graph *graph, int index) {
  lua_pushvalue(L, index);
  int32_t id = pop_node(L, graph);
  luaL_argcheck(L, id >= 0, index, "not a node");
  return id;
}

/* graph(edges, source, target) */
static int new_graph(lua_State *L) {
  luaL_checktype(L, EDGES, LUA_TTABLE);
  lua_settop(L, TARGET);
  kbp_graph *graph = kbp_push_object(L, GRAPH, sizeof *graph, 1);
  lua_newtable(L);
  lua_newtable(L);
  size_t count = graph->edge_count = lua_rawlen(L, EDGES), negative = 0;
  if (count > KBP_MAX_EDGES)
    kbp_raise(L, GRAPH ": more than the limit of %d edges", KBP_MAX_EDGES);
  graph->edges = kbp_arena_alloc(&graph->arena, count, sizeof(kbp_edge));
  if (!graph->edges)
    kbp_raise(L, "not enough memory");
  for (size_t e = 0; e < count; e++)
    graph->edges[e] = read_edge(L, graph, (lua_Integer)e + 1);
  graph->source = read_end(L, graph, SOURCE);
  graph->target = read_end(L, graph, TARGET);
  kbp_status status = kbp_graph_solve(graph, &negative);
  if (status == KBP_INVALID)
    kbp_raise(L,
              GRAPH ": edge %I has a negative cost and the graph has a cycle; "
                    "negative costs need an acyclic graph, as a negative cycle "
                    "leaves no cheapest walk",
              (lua_Integer)negative + 1);
  kbp_check_status(L, status);
  lua_setiuservalue(L, SELF, 1);
  lua_settop(L, SELF);
  kbp_report_memory(L, graph->arena.bytes);
  return 1;
}

static const kbp_graph *check_graph(lua_State *L) {
  const kbp_graph *graph = luaL_checkudata(L, 1, GRAPH);
  if (!graph->arena.newest)
    kbp_raise(L, "the graph has been collected");
  return graph;
}

static int graph_walks(lua_State *L) {
  const kbp_graph *graph = check_graph(L);
  kbp_push_walks(L, 1, &graph->arena, graph->network, -1);
  return 1;
}

/* graph:describe(route) -> nodes, edges */
static int graph_describe(lua_State *L) {
  size_t bytes = 0;
  const int32_t *route = (const void *)luaL_checklstring(L, 2, &bytes);
  int length = (int)(bytes / sizeof *route);
  lua_settop(L, 2);
  lua_createtable(L, length + 1, 0);
  lua_createtable(L, length, 0);
  const kbp_graph *graph = check_graph(L);
  lua_getiuservalue(L, 1, 1);
  lua_rawgeti(L, -1, graph->source + 1);
  lua_rawseti(L, 3, 1);
  for (int i = 0; i < length; i++) {
    luaL_argcheck(L, (size_t)route[i] < graph->edge_count, 2, "not a route");
    lua_rawgeti(L, -1, graph->edges[route[i]].to + 1);
    lua_rawseti(L, 3, i + 2);
    lua_pushinteger(L, route[i] + 1);
    lua_rawseti(L, 4, i + 1);
  }
  lua_pop(L, 1);
  return 2;
}

static int graph_gc(lua_State *L) {
  kbp_graph *graph = luaL_checkudata(L, 1, GRAPH);
  kbp_arena_release(&graph->arena);
  return 0;
}

void kbp_open_graph(lua_State *L) {
  static const luaL_Reg entries[] = {
      {"walks", graph_walks},
      {"describe", graph_describe},
      {"__gc", graph_gc},
      {NULL, NULL},
  };
  kbp_define_type(L, GRAPH, entries);
  lua_pushcfunction(L, new_graph);
  lua_setfield(L, -2, "graph");
}
