/* A learned critic: a regression whose coefficients vary over a layout.
 *
 * Its channels are the tape's value, effects and hedge. They multiply 1, the
 * shocks and the surprise, and the estimator supplies the residual. Each node
 * moves by its share of the residual over the evidence that it has seen, so
 * there is no learning rate to choose. */
#ifndef KBP_CVAR_CRITIC_H
#define KBP_CVAR_CRITIC_H

#include "base/lanes.h"
#include "cvar/layout.h"

enum {
  KBP_MAX_CHANNELS = KBP_MAX_OUTPUTS + KBP_MAX_LANES,
  KBP_MAX_CORNERS = 1 << KBP_MAX_SMOOTH_AXES,
  KBP_BLOCK_ROWS = 128,
};

typedef struct {
  kbp_layout layout;
  size_t effects;       /* none, or one for each of the tape's shocks */
  double surprise_size; /* its mean square; at 0 there is no hedge */
  size_t shards;

  size_t channels;
  size_t width; /* numbers a node: 1, or the channels padded */
  size_t cells; /* numbers in a table, padded */
  double *values, *evidence;

  /* For each shard, the sums of residual times regressor and of the regressor
   * squared. Threads fill separate shards, which are added in a fixed order. */
  double *sums;
  size_t shard_size;

  /* Or 0. In a tiny table each row would wait for the last one's sum, so odd
   * rows add to a second copy, this far on. */
  size_t twin;
} kbp_critic;

/* Makes empty tables for a critic whose fields down to `shards` are set. After
 * a failure it has none. */
kbp_status kbp_critic_clear(kbp_critic *critic);

void kbp_critic_free(kbp_critic *critic);

/* Some consecutive rows, few enough to stay in cache from the critic's reading
 * until it has their residuals. */
typedef struct {
  const kbp_tape *tape;
  double eta;
  size_t row, count;
  _Alignas(64) double residual[KBP_BLOCK_ROWS];

  /* The critic's own: where the rows fall in the grid that it read last. */
  int32_t node[KBP_BLOCK_ROWS];                      /* each cell's first */
  double above[KBP_MAX_SMOOTH_AXES][KBP_BLOCK_ROWS]; /* fractions of a cell */
  double share[KBP_MAX_CORNERS][KBP_BLOCK_ROWS];     /* of each corner */
  size_t corner[KBP_MAX_CORNERS]; /* in nodes from the first */
} kbp_block;

/* Adds the critic's channels to those of the block's rows. */
void KBP_LEVELS(kbp_critic_read, (const kbp_critic *critic, kbp_block *block));

/* Adds to a shard the residuals of a block that has just been read. No value
 * changes until the refit. */
void KBP_LEVELS(kbp_critic_gather,
                (const kbp_critic *critic, kbp_block *block, size_t shard));

/* Learns from the sums and clears them. Old evidence is scaled by `keep`. */
void KBP_LEVELS(kbp_critic_refit, (kbp_critic * critic, double keep));

#endif
