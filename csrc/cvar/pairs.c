#include "cvar/pairs.h"

#include "cvar/noise.h"

/* Sums over a sliding window of pairs of numbers. */
typedef struct {
  double a, b, aa, ab, bb;
} moments;

static void include(moments *sums, double a, double b, double sign) {
  sums->a += sign * a;
  sums->b += sign * b;
  sums->aa += sign * a * a;
  sums->ab += sign * a * b;
  sums->bb += sign * b * b;
}

/* Levels are taken from `origin`, a row of prices nearby, to keep digits. */
typedef struct {
  const double *origin;
  moments levels, changes;
} window;

static void include_level(window *w, const double *row, double sign) {
  include(&w->levels, row[0] - w->origin[0], row[1] - w->origin[1], sign);
}

static void include_change(window *w, const double *row, double sign) {
  include(&w->changes, row[0] - row[-2], row[1] - row[-1], sign);
}

static window open_window(kbp_matrix prices, size_t last, size_t lookback) {
  window w = {.origin = kbp_matrix_row(prices, last)};
  for (size_t age = 0; age < lookback; age++) {
    include_level(&w, kbp_matrix_row(prices, last - age), 1);
    if (age + 1 < lookback)
      include_change(&w, kbp_matrix_row(prices, last - age), 1);
  }
  return w;
}

static void slide(window *w, kbp_matrix prices, size_t last, size_t lookback) {
  include_level(w, kbp_matrix_row(prices, last), 1);
  include_change(w, kbp_matrix_row(prices, last), 1);
  include_level(w, kbp_matrix_row(prices, last - lookback), -1);
  include_change(w, kbp_matrix_row(prices, last - lookback + 1), -1);
}

static double gross_value(const double *row, double hedge) {
  return fabs(row[KBP_PAIR_A]) + fabs(hedge * row[KBP_PAIR_B]);
}

/* Variation under a part in 1e7 of the price is the sums' rounding residue. */
static bool varies(double variance, double price) {
  return variance > 1e-14 * price * price;
}

static void describe(const window *w, double rows, double *to) {
  moments levels = w->levels, changes = w->changes;
  double hedge =
      varies(changes.bb / rows, w->origin[1]) ? changes.ab / changes.bb : 0;
  double mean = (levels.a - hedge * levels.b) / rows;
  double squares = levels.aa + hedge * (hedge * levels.bb - 2 * levels.ab);
  double variance = squares / rows - mean * mean;
  to[KBP_PAIR_HEDGE] = hedge;
  to[KBP_PAIR_MEAN] = mean + w->origin[0] - hedge * w->origin[1];
  to[KBP_PAIR_PRECISION] =
      varies(variance, gross_value(to, hedge)) ? 1 / sqrt(variance) : 0;
}

void kbp_pairs_describe(kbp_matrix prices, size_t lookback,
                        kbp_matrix history) {
  window w = {0};
  for (size_t row = 0; row < prices.rows; row++) {
    double *to = kbp_matrix_row(history, row);
    memset(to, 0, KBP_PAIR_COLUMNS * sizeof *to);
    memcpy(to, kbp_matrix_row(prices, row), 2 * sizeof *to);
    if (row + 1 < lookback)
      continue;
    if ((row + 1) % lookback == 0)
      w = open_window(prices, row, lookback);
    else
      slide(&w, prices, row, lookback);
    describe(&w, (double)lookback, to);
  }
}

static double spread(const double *row, double hedge) {
  return row[KBP_PAIR_A] - hedge * row[KBP_PAIR_B];
}

/* `model` is the last row that an episode has seen when it starts. */
static double z_score(const double *model, size_t step) {
  const double *row = model + step * KBP_PAIR_COLUMNS;
  return (spread(row, model[KBP_PAIR_HEDGE]) - model[KBP_PAIR_MEAN]) *
         model[KBP_PAIR_PRECISION];
}

/* Each episode's memo is its first row. */
static kbp_status reset(const kbp_env *env, const kbp_turn *turn) {
  const kbp_pairs *pairs = (const kbp_pairs *)env;
  const kbp_tape *tape = turn->tape;
  KBP_BEST(kbp_noise_uniform)(turn->noise, tape->cost + turn->row, turn->count);
  for (size_t i = turn->row; i < turn->row + turn->count; i++) {
    size_t episode = (size_t)tape->episode[i];
    size_t offset =
        pairs->sweep
            ? (tape->first_episode + episode) * pairs->starts / pairs->sweep
            : (size_t)(tape->cost[i] * (double)pairs->starts);
    size_t start = pairs->first + offset;
    tape->memo[episode] = (double)start;
    tape->state[i] =
        z_score(kbp_matrix_row(pairs->history, start - pairs->lag), 0);
    tape->state[tape->stride + i] = 0;
  }
  return KBP_OK;
}

static kbp_status step(const kbp_env *env, const kbp_turn *turn) {
  const kbp_pairs pairs = *(const kbp_pairs *)env;
  const kbp_tape tape = *turn->tape;
  double *held = tape.state + tape.stride;
  size_t count = turn->count, now = (size_t)tape.step[turn->row];
  bool done = now + 1 >= pairs.steps;
  for (size_t i = turn->row; i < turn->row + count; i++) {
    ptrdiff_t first = (ptrdiff_t)tape.memo[(ptrdiff_t)tape.episode[i]];
    const double *start = kbp_matrix_row(pairs.history, (size_t)first);
    const double *model = start - pairs.lag * KBP_PAIR_COLUMNS;
    const double *row = start + now * KBP_PAIR_COLUMNS;
    const double *next = row + KBP_PAIR_COLUMNS;
    double hedge = model[KBP_PAIR_HEDGE], position = tape.action[i] - 1;
    double traded = fabs(position - held[i]) * gross_value(row, hedge);
    if (done)
      traded += fabs(position) * gross_value(next, hedge);
    double gain = position * (spread(next, hedge) - spread(row, hedge));
    tape.cost[i] = (pairs.fee * traded - gain) / gross_value(start, hedge);
    tape.surprise[i] = 0;
    tape.done[i] = done;
    tape.state[i + count] = z_score(model, now + 1);
    held[i + count] = position;
  }
  return KBP_OK;
}

kbp_env kbp_pairs_env(void) {
  return (kbp_env){
      .reset = reset, .step = step, .inputs = 2, .actions = 3, .piece = 32};
}
