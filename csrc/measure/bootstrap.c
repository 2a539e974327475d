#include "measure/bootstrap.h"

#include <float.h>
#include <stdlib.h>

#include "base/memory.h"
#include "base/random.h"

/* Fills a tile with one resample in each lane. `wrapped` holds the returns
 * twice over, so that a block may run past the last one. */
static void draw_tile(const kbp_bootstrap *plan, const double *restrict wrapped,
                      kbp_random *random, double *restrict tile) {
  for (size_t row = 0; row < plan->count; row += plan->block) {
    const double *from[KBP_TILE];
    for (int lane = 0; lane < KBP_TILE; lane++)
      from[lane] = wrapped + kbp_random_below(random, (uint32_t)plan->count);
    size_t left = plan->count - row;
    size_t length = left < plan->block ? left : plan->block;
    for (size_t t = 0; t < length; t++)
#pragma GCC unroll 8
      for (int lane = 0; lane < KBP_TILE; lane++)
        *tile++ = from[lane][t];
  }
}

kbp_status kbp_bootstrap_run(const kbp_bootstrap *plan,
                             const kbp_measure *measure, const kbp_poll *poll,
                             double *values) {
  size_t count = plan->count;
  double *tile = kbp_alloc_zero(
      (KBP_TILE + 3) * count + kbp_block_scratch(count), sizeof *tile);
  if (!tile)
    return KBP_NOMEM;
  double *zeros = tile + KBP_TILE * count, *wrapped = zeros + count;
  memcpy(wrapped, plan->returns, count * sizeof *wrapped);
  memcpy(wrapped + count, plan->returns, count * sizeof *wrapped);

  kbp_run run = {.shared = zeros, .tiles = tile, .paths = KBP_TILE};
  kbp_block block = {
      .ledger = {.steps = count,
                 .growth = plan->compound ? KBP_COMPOUND : KBP_FIXED,
                 .capital = 1,
                 .noise = 4 * DBL_EPSILON},
      .rows = count,
      .runs = &run,
      .run_count = 1,
      .scratch = wrapped + 2 * count};
  kbp_random random = kbp_random_start(plan->seed, 0);
  size_t done = 0;
  for (; done < plan->resamples; done += KBP_TILE) {
    if (!kbp_poll_proceed(poll, (double)done, (double)plan->resamples))
      break;
    draw_tile(plan, wrapped, &random, tile);
    KBP_WIDEST(kbp_measure_block)(measure, 1, &block, values + done);
  }
  free(tile);
  return done < plan->resamples ? KBP_STOPPED : KBP_OK;
}
