#include "cvar/critic.h"

#include <stdlib.h>

#include "base/memory.h"

enum { GAP = 8 }; /* zeros before the sums, which a narrow refit reads */

enum { FEW_CELLS = 32 };

static size_t pad(size_t count) {
  return (count + KBP_MAX_LANES - 1) / KBP_MAX_LANES * KBP_MAX_LANES;
}

kbp_status kbp_critic_clear(kbp_critic *critic) {
  critic->channels = 1 + critic->effects + (critic->surprise_size > 0);
  critic->width = critic->channels == 1 ? 1 : pad(critic->channels);
  critic->cells = pad(critic->layout.nodes * critic->width);
  critic->shard_size = (critic->width == 1 ? 4 : 2) * critic->cells;
  critic->twin =
      critic->width == 1 && critic->cells <= FEW_CELLS ? critic->shard_size : 0;
  critic->shard_size += critic->twin;
  size_t tables = 2 * critic->cells + GAP;
  free(critic->values);
  critic->values = kbp_alloc_zero(tables + critic->shards * critic->shard_size,
                                  sizeof(double));
  if (!critic->values) {
    kbp_critic_free(critic);
    return KBP_NOMEM;
  }
  critic->evidence = critic->values + critic->cells;
  critic->sums = critic->values + tables;
  return KBP_OK;
}

void kbp_critic_free(kbp_critic *critic) {
  kbp_layout_free(&critic->layout);
  free(critic->values);
  critic->values = NULL;
}
