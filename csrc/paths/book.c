#include "paths/book.h"

#include <stdlib.h>

/* Bounds on the builder's own tables and work, to keep a refusal quick. */
enum { MOST_CELLS = 1 << 25, MOST_VISITS = 1 << 26 };

/* States */

static int32_t nearest_flat(const kbp_limits *limits) {
  return limits->least > 0  ? limits->least
         : limits->most < 0 ? -limits->most
                            : 0;
}

/* An odometer over the positions within the gross limit. `spare` is the gross
 * exposure beyond what the later assets cannot avoid. */
typedef struct {
  const kbp_book_rules *rules;
  double *lots, spare;
} odometer;

static void set_lots(odometer *o, size_t asset, double lots) {
  o->spare += fabs(o->lots[asset]) - fabs(lots);
  o->lots[asset] = lots;
}

static void reset_from(odometer *o, size_t first) {
  for (size_t i = first; i < o->rules->assets; i++) {
    double affordable = floor(o->spare + fabs(o->lots[i]));
    set_lots(o, i, fmax(o->rules->limits[i].least, -affordable));
  }
}

static bool start_odometer(odometer *o) {
  o->spare = floor(o->rules->max_gross);
  for (size_t i = 0; i < o->rules->assets; i++) {
    if (o->rules->limits[i].least > o->rules->limits[i].most)
      return false;
    o->lots[i] = 0;
    set_lots(o, i, nearest_flat(&o->rules->limits[i]));
  }
  if (o->spare < 0)
    return false;
  reset_from(o, 0);
  return true;
}

static bool turn_odometer(odometer *o) {
  for (size_t i = o->rules->assets; i-- > 0;) {
    set_lots(o, i, o->lots[i] + 1);
    if (o->lots[i] <= o->rules->limits[i].most && o->spare >= 0) {
      reset_from(o, i + 1);
      return true;
    }
    set_lots(o, i, nearest_flat(&o->rules->limits[i]));
  }
  return false;
}

static kbp_status keep_allowed(kbp_book *book, const kbp_book_rules *rules) {
  bool *keep = kbp_alloc(book->states, sizeof *keep);
  if (!keep)
    return KBP_NOMEM;
  memset(keep, true, book->states);
  kbp_status status =
      rules->allow(rules->context, book->holdings, book->states, keep);
  size_t kept = 0, width = rules->assets;
  for (size_t i = 0; i < book->states; i++)
    if (keep[i])
      memmove(book->holdings + kept++ * width, book->holdings + i * width,
              width * sizeof(double));
  book->states = kept;
  free(keep);
  return status;
}

static kbp_status list_states(kbp_book *book, const kbp_book_rules *rules,
                              kbp_arena *arena) {
  size_t width = rules->assets;
  odometer o = {rules, kbp_arena_alloc(arena, width, sizeof(double)), 0};
  if (!o.lots)
    return KBP_NOMEM;
  for (bool more = start_odometer(&o); more; more = turn_odometer(&o))
    if (++book->states > KBP_MAX_STATES || book->states * width > MOST_CELLS)
      return KBP_TOO_LARGE;
  book->holdings = kbp_arena_alloc(arena, book->states * width, sizeof(double));
  if (!book->holdings)
    return KBP_NOMEM;
  double *row = book->holdings;
  for (bool more = start_odometer(&o); more; more = turn_odometer(&o))
    for (size_t i = 0; i < width; i++)
      *row++ = o.lots[i] + 0.0;
  return rules->allow ? keep_allowed(book, rules) : KBP_OK;
}

/* Trades */

typedef struct {
  const kbp_book *book;
  const kbp_book_rules *rules;
  const double *from; /* the position being traded out of */
  kbp_status status;
  size_t visits, most_arcs;
  kbp_arc *arcs;
  size_t arc_count, arc_room;
  kbp_move *moves;
  size_t move_count, move_room;
  /* children[move * span + offsets[asset] + lots] extends a move; 0 if new */
  int32_t *children;
  size_t *offsets, span, child_count, child_room;
} linker;

static int32_t fail(linker *k, kbp_status status) {
  k->status = status;
  return 0;
}

static int32_t add_move(linker *k, kbp_move move) {
  kbp_move *moves =
      kbp_grow(k->moves, &k->move_room, k->move_count + 1, sizeof move);
  if (!moves)
    return fail(k, KBP_NOMEM);
  k->moves = moves;
  moves[k->move_count] = move;
  return (int32_t)k->move_count++;
}

static int32_t extend_move(linker *k, int32_t move, size_t asset,
                           int32_t lots) {
  if (lots == 0)
    return move;
  size_t slot = move * k->span + k->offsets[asset] + lots;
  if (slot >= MOST_CELLS)
    return fail(k, KBP_TOO_LARGE);
  int32_t *children =
      kbp_grow(k->children, &k->child_room, slot + 1, sizeof *children);
  if (!children)
    return fail(k, KBP_NOMEM);
  k->children = children;
  while (k->child_count <= slot)
    children[k->child_count++] = 0;
  if (!children[slot])
    children[slot] = add_move(k, (kbp_move){move, (int32_t)asset, lots});
  return children[slot];
}

static int32_t add_arc(linker *k, size_t to, int32_t move) {
  if (k->arc_count == k->most_arcs)
    return fail(k, KBP_TOO_LARGE);
  kbp_arc *arcs =
      kbp_grow(k->arcs, &k->arc_room, k->arc_count + 1, sizeof *arcs);
  if (!arcs)
    return fail(k, KBP_NOMEM);
  k->arcs = arcs;
  arcs[k->arc_count] = (kbp_arc){(int32_t)to, move};
  return (int32_t)k->arc_count++;
}

static double lots_of(const linker *k, size_t state, size_t asset) {
  return k->book->holdings[state * k->rules->assets + asset];
}

/* The first state from `low` to `high` with at least `lots` of the asset. */
static size_t first_holding(const linker *k, size_t asset, double lots,
                            size_t low, size_t high) {
  while (low < high) {
    size_t middle = (low + high) / 2;
    if (lots_of(k, middle, asset) < lots)
      low = middle + 1;
    else
      high = middle;
  }
  return low;
}

/* Links k->from to what it can reach among the states from `low` to `high`,
 * which agree on every earlier asset. */
/* NOLINTNEXTLINE(misc-no-recursion): as deep as the number of assets. */
static void link_states(linker *k, size_t asset, size_t low, size_t high,
                        int32_t move) {
  if (asset == k->rules->assets) {
    add_arc(k, low, move);
    return;
  }
  if (++k->visits > MOST_VISITS)
    fail(k, KBP_TOO_LARGE);
  double held = k->from[asset], trade = k->rules->limits[asset].trade;
  low = first_holding(k, asset, held - trade, low, high);
  while (low < high && lots_of(k, low, asset) <= held + trade &&
         k->status == KBP_OK) {
    double lots = lots_of(k, low, asset);
    size_t end = first_holding(k, asset, lots + 1, low + 1, high);
    int32_t longer = extend_move(k, move, asset, (int32_t)fabs(lots - held));
    link_states(k, asset + 1, low, end, longer);
    low = end;
  }
}

static void link_closing(linker *k) {
  for (size_t i = 0; k->rules->close && i < k->rules->assets; i++)
    if (fabs(k->from[i]) > k->rules->limits[i].trade)
      return;
  add_arc(k, 0, 0);
}

static void link_trades(linker *k) {
  link_states(k, 0, 0, k->book->states, 0);
}

static void *copy_to(kbp_arena *arena, const void *items, size_t count,
                     size_t size) {
  void *copy = kbp_arena_alloc(arena, count, size);
  return copy && count ? memcpy(copy, items, count * size) : copy;
}

static kbp_links link_rows(linker *k, const double *rows, size_t count,
                           void (*link)(linker *), kbp_arena *arena) {
  int32_t *first = kbp_arena_zero(arena, count + 1, sizeof *first);
  k->arc_count = 0;
  for (size_t i = 0; first && i < count && k->status == KBP_OK; i++) {
    k->from = rows + i * k->rules->assets;
    link(k);
    first[i + 1] = (int32_t)k->arc_count;
  }
  if (k->status != KBP_OK)
    return (kbp_links){0};
  return (kbp_links){(int32_t)count, first,
                     copy_to(arena, k->arcs, k->arc_count, sizeof(kbp_arc))};
}

static kbp_status link_book(kbp_book *book, linker *k, kbp_arena *arena) {
  size_t assets = k->rules->assets;
  double *start = kbp_arena_alloc(arena, assets, sizeof *start);
  k->offsets = kbp_arena_alloc(arena, assets, sizeof *k->offsets);
  if (arena->failed)
    return KBP_NOMEM;
  for (size_t i = 0; i < assets; i++) {
    start[i] = k->rules->limits[i].start;
    k->offsets[i] = k->span;
    k->span += k->rules->limits[i].trade;
  }
  add_move(k, (kbp_move){0});
  book->opening = link_rows(k, start, 1, link_trades, arena);
  book->trading =
      link_rows(k, book->holdings, book->states, link_trades, arena);
  book->closing =
      link_rows(k, book->holdings, book->states, link_closing, arena);
  book->move_count = k->move_count;
  book->moves = copy_to(arena, k->moves, k->move_count, sizeof(kbp_move));
  return arena->failed ? KBP_NOMEM : k->status;
}

kbp_status kbp_book_build(kbp_book *book, const kbp_book_rules *rules,
                          size_t most_states, size_t most_arcs,
                          kbp_arena *arena) {
  *book = (kbp_book){0};
  kbp_status status = list_states(book, rules, arena);
  if (status != KBP_OK)
    return status;
  if (book->states > most_states)
    return KBP_TOO_LARGE;
  linker k = {.book = book,
              .rules = rules,
              .most_arcs = most_arcs < MOST_CELLS ? most_arcs : MOST_CELLS};
  status = link_book(book, &k, arena);
  free(k.arcs);
  free(k.moves);
  free(k.children);
  return status;
}
