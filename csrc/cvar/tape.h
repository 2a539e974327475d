/* The record of some episodes: one row per step, stored column by column, so
 * that every pass over it runs in vector lanes.
 *
 * Episodes may be interleaved, but each one's rows are in order of time.
 * Vector loops run past the rows in use, by less than KBP_TAPE_PADDING. */
#ifndef KBP_CVAR_TAPE_H
#define KBP_CVAR_TAPE_H

#include <stdbool.h>
#include <stddef.h>

#include "base/status.h"

enum {
  KBP_TAPE_PADDING = 16,
  KBP_TAPE_CARRIES = 2,
  KBP_TAPE_MAX_CELLS = 1 << 27,
  KBP_MAX_INPUTS = 256, /* numbers in a state, or features made from it */
  KBP_MAX_OUTPUTS = 64, /* discrete actions, or continuous controls */
};

/* The sizes of the groups of columns. */
typedef struct {
  size_t inputs;  /* numbers in a state */
  size_t derived; /* features that the policy makes of them */
  size_t outputs; /* discrete actions, or continuous controls */
} kbp_tape_shape;

/* A group's columns are `stride` apart, and columns follow each other in the
 * order of their fields. */
typedef struct {
  kbp_tape_shape shape;
  size_t rows, stride;
  size_t episodes, first_episode; /* the number of episode 0 in its run */

  /* Before the step */
  double *episode;
  double *step;    /* from 0 */
  double *paid;    /* the episode's cost so far */
  double *state;   /* a group of `inputs` */
  double *derived; /* a group of `derived` */

  /* The step */
  double *action;   /* a discrete one, or a group of `outputs` controls */
  double *shock;    /* a group of `outputs`: the draw less its expectation */
  double *surprise; /* the cost less its expectation, or 0 */
  double *cost;
  double *done; /* 1 on an episode's last step, otherwise 0 */

  /* The critic's estimates, and what the estimator makes of them */
  double *value;
  double *effect;   /* a group of `outputs`: of each shock */
  double *hedge;    /* the effect of the surprise */
  double *weight;   /* of the step's score in the gradient */
  bool has_effects; /* otherwise the effects and the hedge count as 0 */

  /* One number per episode */
  double *total; /* its cost */
  double *memo;  /* for the environment's use */
  double *carry; /* for the estimator's: KBP_TAPE_CARRIES each */
  size_t episode_capacity;
} kbp_tape;

/* The rows of the episodes that are taking one step together. Their next
 * steps are the `count` rows that follow. */
typedef struct {
  kbp_tape *tape;
  size_t row, count;
  struct kbp_noise *noise;
} kbp_turn;

/* Empties a tape, whose `shape` is set, for new episodes. */
kbp_status kbp_tape_restart(kbp_tape *tape, size_t first_episode,
                            size_t episodes);

/* Moves the columns to make room for `rows`; KBP_TOO_LARGE past
 * KBP_TAPE_MAX_CELLS. */
kbp_status kbp_tape_grow(kbp_tape *tape, size_t rows);

static inline kbp_status kbp_tape_reserve(kbp_tape *tape, size_t rows) {
  return rows + KBP_TAPE_PADDING <= tape->stride ? KBP_OK
                                                 : kbp_tape_grow(tape, rows);
}

/* Zeroes the padding of `count` adjacent columns, so that it adds nothing to
 * a sum. */
void kbp_tape_pad(const kbp_tape *tape, double *column, size_t count);

/* Leaves the tape with its shape alone. */
void kbp_tape_free(kbp_tape *tape);

#endif
