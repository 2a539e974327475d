/* Playing episodes onto a tape. */
#ifndef KBP_CVAR_PLAY_H
#define KBP_CVAR_PLAY_H

#include "cvar/env.h"
#include "cvar/policy.h"

typedef struct {
  const kbp_env *env;
  kbp_policy *policy;
  uint64_t seed;
  int threads;
} kbp_game;

/* How many threads may share `jobs`, which take `steps` between them. */
static inline int kbp_game_threads(const kbp_game *game, size_t jobs,
                                   size_t steps) {
  enum { STEPS_WORTH_A_THREAD = 16384 };
  size_t useful = steps / STEPS_WORTH_A_THREAD;
  if (useful > jobs)
    useful = jobs;
  if (useful < 2 || game->env->serial || game->policy->serial)
    return 1;
  return useful < (size_t)game->threads ? (int)useful : game->threads;
}

/* Replaces the tape's contents by the episodes numbered from `first`. Their
 * random numbers depend only on the seed, `first` and `count`. */
kbp_status KBP_LEVELS(kbp_game_play, (const kbp_game *game, size_t first,
                                      size_t count, kbp_tape *tape));

#endif
