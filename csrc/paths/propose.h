/* Random changes to a route, for a local search. Each one reroutes a few
 * layers under a random taste, so it is always a route, and often a good one:
 * richer, smoother or safer given what the other assets earn. */
#ifndef KBP_PATHS_PROPOSE_H
#define KBP_PATHS_PROPOSE_H

#include "base/random.h"
#include "paths/reroute.h"

/* A route, and what is kept up to date with it. */
typedef struct {
  int32_t *route;
  double *rows;
  double gain;
  uint64_t hash;
  double score; /* the caller's */
} kbp_candidate;

typedef struct {
  kbp_rerouter rerouter;
  kbp_random random;
  bool positions;
  size_t rows;
} kbp_proposer;

kbp_status kbp_proposer_start(kbp_proposer *proposer,
                              const kbp_trellis *trellis, bool positions,
                              uint64_t seed, kbp_arena *arena);

/* Gives the candidate its room; check the arena for failure. */
void kbp_candidate_start(kbp_candidate *candidate, const kbp_proposer *proposer,
                         kbp_arena *arena);

void kbp_candidate_set(kbp_candidate *candidate, const kbp_proposer *proposer,
                       const int32_t *route);
void kbp_candidate_copy(kbp_candidate *to, const kbp_proposer *proposer,
                        const kbp_candidate *from);

/* Changes the candidate, unless the layers that it picks allow no change. */
void kbp_propose(kbp_proposer *proposer, kbp_candidate *candidate);

#endif
