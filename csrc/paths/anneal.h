/* A good route under any utility, within a budget of evaluations: simulated
 * annealing of a tile of routes at once, from the best of some seeds. */
#ifndef KBP_PATHS_ANNEAL_H
#define KBP_PATHS_ANNEAL_H

#include "base/poll.h"
#include "paths/trellis.h"

typedef struct {
  const kbp_trellis *trellis;
  const kbp_scorer *scorer;
  const int32_t *const *seeds; /* routes, the most trusted first */
  size_t seed_count;           /* at least 1 */
  int64_t budget;              /* at least 1 */
  uint64_t random_seed;
  const kbp_poll *poll;
} kbp_annealing;

typedef struct {
  int32_t *route; /* the caller's room */
  double score;   /* NaN if every score was */
  int64_t evaluations;
} kbp_annealed;

kbp_status kbp_anneal(const kbp_annealing *job, kbp_annealed *result);

#endif
