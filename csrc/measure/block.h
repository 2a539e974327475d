/* Blocks of paths: the one form in which paths reach a measure. */
#ifndef KBP_MEASURE_BLOCK_H
#define KBP_MEASURE_BLOCK_H

#include <stdbool.h>
#include <stddef.h>

#include "base/lanes.h"
#include "base/status.h"

/* Paths are scored this many at a time, one in each vector lane. */
enum { KBP_TILE = 8 };

/* A loop over the vectors of a tile. */
#define KBP_EACH_PART(p)                                                       \
  _Pragma("GCC unroll 4") for (size_t p = 0; (p) < KBP_TILE / KBP_LANES; (p)++)

/* How a path's values become returns and wealth. */
typedef enum {
  KBP_FIXED,    /* profits, over a fixed capital */
  KBP_ACCOUNT,  /* profits, over the account's value before the step */
  KBP_COMPOUND, /* returns already, and wealth compounds */
} kbp_growth;

typedef struct {
  size_t steps;
  kbp_growth growth;
  double capital; /* in the units of the values; 1 for KBP_COMPOUND */
  double noise;   /* a value no larger is only rounding residue */
} kbp_ledger;

/* Paths that share a part. Row t of path 8 g + i holds
 *
 *   shared[t] + tiles[(g * rows + t) * KBP_TILE + i]
 *
 * and the last tile is filled up with values of no meaning. */
typedef struct {
  const double *shared, *tiles;
  size_t paths;
} kbp_run;

/* Rows below ledger.steps are a path's values. Any further rows are its
 * positions, one asset after another. */
typedef struct {
  kbp_ledger ledger;
  size_t rows; /* 0 for a single path that is all in `shared` */
  const kbp_run *runs;
  size_t run_count;
  double *scratch; /* room for kbp_block_scratch(steps) */
  /* If set, a scorer need only show that a path scores less than this: any
   * lower score will do for it. */
  const double *bar;
} kbp_block;

/* The most slots in a block. Each run takes whole tiles of them. */
enum { KBP_BLOCK_SLOTS = 1024 };

static inline size_t kbp_slots(size_t paths) {
  return (paths + KBP_TILE - 1) / KBP_TILE * KBP_TILE;
}

static inline size_t kbp_block_scratch(size_t steps) {
  return steps * (KBP_TILE + 2);
}

/* The tile that holds a run's path. */
static inline const double *kbp_block_tile(const kbp_block *block,
                                           const kbp_run *run, size_t path) {
  return run->tiles + path / KBP_TILE * KBP_TILE * block->rows;
}

/* Writes the returns of the tile that holds `path` to out[t * KBP_TILE + i],
 * with residue as exactly 0. Bit i of the result is set if that account is
 * ruined; its returns after the ruin are 0. */
unsigned KBP_LEVELS(kbp_block_returns,
                    (const kbp_block *block, const kbp_run *run, size_t path,
                     double *out));

/* A utility, as the search engines see it. `score` writes one number per slot
 * of the block: higher is better, and NaN is undefined. */
typedef struct {
  kbp_status (*score)(const void *context, const kbp_block *block,
                      double *scores);
  const void *context;
  bool needs_positions;
  bool thread_safe;
} kbp_scorer;

#endif
