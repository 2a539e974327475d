/* Environments: what states an episode visits, and what its steps cost. */
#ifndef KBP_CVAR_ENV_H
#define KBP_CVAR_ENV_H

#include <stdbool.h>

#include "base/lanes.h"
#include "cvar/tape.h"

typedef struct kbp_env kbp_env;

/* A particular environment is a struct that starts with this one. */
struct kbp_env {
  /* Writes the first states to the turn's rows. */
  kbp_status (*reset)(const kbp_env *env, const kbp_turn *turn);

  /* Reads the turn's states and actions. Writes its cost, surprise and done,
   * and the states of the rows that follow. */
  kbp_status (*step)(const kbp_env *env, const kbp_turn *turn);

  size_t inputs;   /* numbers in a state */
  size_t actions;  /* discrete actions, or continuous controls */
  size_t piece;    /* how many episodes to put on one tape */
  bool serial;     /* one episode at a time, on the calling thread */
  bool state_only; /* a critic needs neither the step nor the cost so far */
};

/* Continuous blackjack. The state is the sum drawn; 0 stops and 1 hits. */
kbp_env KBP_LEVELS(kbp_env_blackjack, (void));

/* Fifty steps of trading a mean-reverting spread. The state is the spread and
 * the position held; actions 0, 1 and 2 take the positions -1, 0 and 1. */
kbp_env KBP_LEVELS(kbp_env_spread, (void));

#endif
