#include "paths/portfolio.h"

#include <float.h>
#include <stdlib.h>

#include "measure/measure.h"

/* What one lot of an asset earns or pays in a step. */
typedef struct {
  double move, trade, borrow, close;
} terms;

typedef struct {
  const kbp_portfolio *portfolio;
  kbp_trellis *trellis;
  size_t steps;
  kbp_limits *limits; /* cut down to what the steps can reach */
  terms *terms;       /* room for one per asset */
  size_t states_left, arcs_left;
} builder;

static terms terms_of(const builder *b, size_t step, size_t asset) {
  const kbp_portfolio *portfolio = b->portfolio;
  const kbp_charges *c = &portfolio->charges[asset];
  double price = kbp_matrix_row(portfolio->prices, step)[asset];
  double next = kbp_matrix_row(portfolio->prices, step + 1)[asset];
  bool closes = portfolio->rules.close && step + 1 == b->steps;
  return (terms){.move = c->lot * (next - price),
                 .trade = c->cost * c->lot * fabs(price) + c->fee,
                 .borrow = c->borrow * c->lot * fabs(price),
                 .close = closes ? c->cost * c->lot * fabs(next) + c->fee : 0};
}

static kbp_limits reachable(kbp_limits limits, size_t steps) {
  double reach = (double)limits.trade * (double)steps;
  limits.least = (int32_t)fmax(limits.least, limits.start - reach);
  limits.most = (int32_t)fmin(limits.most, limits.start + reach);
  double widest = fmax(fmax(limits.most, limits.start), 0) -
                  fmin(fmin(limits.least, limits.start), 0);
  limits.trade = (int32_t)fmin(limits.trade, widest);
  return limits;
}

/* Sets the grain, and the noise: a grain or two for each lot's rounded terms,
 * and the last bits of the prices themselves. */
static kbp_status choose_grain(const builder *b) {
  const kbp_portfolio *portfolio = b->portfolio;
  double range = 0, lots = 0, value = 0;
  for (size_t i = 0; i < portfolio->rules.assets; i++) {
    const kbp_limits *limits = &b->limits[i];
    double held = fmax(abs(limits->least), abs(limits->most)), highest = 0;
    for (size_t t = 0; t < b->steps; t++) {
      terms u = terms_of(b, t, i);
      range += held * (fabs(u.move) + u.borrow + u.close);
      range += limits->trade * u.trade;
      highest = fmax(highest, fabs(kbp_matrix_row(portfolio->prices, t)[i]));
    }
    lots += held;
    value += held * highest * portfolio->charges[i].lot;
  }
  if (!(range + value <= KBP_MAX_RETURN))
    return KBP_NOT_FINITE;
  kbp_trellis *trellis = b->trellis;
  double grain = trellis->grain = trellis->gain_grain =
      kbp_trellis_grain(range);
  trellis->ledger =
      (kbp_ledger){.steps = b->steps,
                   .growth = portfolio->compound ? KBP_ACCOUNT : KBP_FIXED,
                   .capital = portfolio->capital / grain,
                   .noise = 2 * lots + 2 * DBL_EPSILON * value / grain};
  return KBP_OK;
}

/* Only the terms of one lot are rounded, so equal trades tie exactly. */
static void price_layer(const builder *b, const kbp_book *book,
                        kbp_layer *layer) {
  double per_grain = 1 / b->trellis->grain;
  for (int32_t i = 0; i < layer->assets; i++) {
    terms u = terms_of(b, layer->step, (size_t)layer->first_asset + i);
    b->terms[i] =
        (terms){round(u.move * per_grain), round(u.trade * per_grain),
                round(u.borrow * per_grain), round(u.close * per_grain)};
  }
  const double *lots = book->holdings;
  for (size_t state = 0; state < book->states; state++) {
    double profit = 0;
    for (int32_t i = 0; i < layer->assets; i++, lots++) {
      const terms *u = &b->terms[i];
      profit += *lots * (*lots < 0 ? u->move + u->borrow + u->close
                                   : u->move - u->close);
    }
    layer->arrive[state] = profit;
  }
  layer->act[0] = 0;
  for (size_t i = 1; i < book->move_count; i++) {
    kbp_move move = book->moves[i];
    layer->act[i] =
        layer->act[move.parent] - move.lots * b->terms[move.asset].trade;
  }
}

/* Lays a layer for each step, and one more that merges the closed books. */
static kbp_status lay_group(builder *b, size_t first_asset, size_t assets,
                            kbp_layer *layers) {
  kbp_arena *arena = &b->trellis->arena;
  kbp_book_rules rules = b->portfolio->rules;
  rules.limits = b->limits + first_asset;
  rules.assets = assets;
  kbp_book book;
  kbp_status status =
      kbp_book_build(&book, &rules, b->states_left, b->arcs_left, arena);
  if (status != KBP_OK)
    return status;
  b->states_left -= book.states;
  b->arcs_left -= book.trading.first[book.states];
  size_t width = book.states + book.move_count;
  double *values = kbp_arena_alloc(arena, b->steps * width + 1, sizeof(double));
  if (!values)
    return KBP_NOMEM;
  for (size_t t = 0; t < b->steps; t++, values += width) {
    layers[t] = (kbp_layer){.links = t == 0 ? book.opening : book.trading,
                            .step = (int32_t)t,
                            .arrive = values,
                            .act = values + book.states,
                            .holdings = book.holdings,
                            .first_asset = (int32_t)first_asset,
                            .assets = (int32_t)assets};
    price_layer(b, &book, &layers[t]);
  }
  *values = 0;
  layers[b->steps] = (kbp_layer){.links = book.closing,
                                 .step = KBP_NO_STEP,
                                 .arrive = values,
                                 .act = values};
  return KBP_OK;
}

kbp_status kbp_portfolio_build(const kbp_portfolio *portfolio,
                               kbp_trellis *trellis) {
  size_t assets = portfolio->rules.assets, steps = portfolio->prices.rows - 1;
  size_t groups = portfolio->joint ? 1 : assets, size = assets / groups;
  builder b = {.portfolio = portfolio,
               .trellis = trellis,
               .steps = steps,
               .limits =
                   kbp_arena_alloc(&trellis->arena, assets, sizeof(kbp_limits)),
               .terms = kbp_arena_alloc(&trellis->arena, assets, sizeof(terms)),
               .states_left = KBP_MAX_NODES / steps,
               .arcs_left = portfolio->most_arcs / steps};
  if (trellis->arena.failed)
    return KBP_NOMEM;
  trellis->assets = assets;
  for (size_t i = 0; i < assets; i++)
    b.limits[i] = reachable(portfolio->rules.limits[i], steps);
  kbp_status status = kbp_trellis_start(trellis, groups * (steps + 1));
  if (status == KBP_OK)
    status = choose_grain(&b);
  for (size_t g = 0; g < groups && status == KBP_OK; g++)
    status = lay_group(&b, g * size, size, trellis->layers + g * (steps + 1));
  return status == KBP_OK ? kbp_trellis_solve(trellis) : status;
}
