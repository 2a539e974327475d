/* Training a policy, and measuring an estimator at a fixed one. */
#ifndef KBP_CVAR_TRAIN_H
#define KBP_CVAR_TRAIN_H

#include "base/matrix.h"
#include "cvar/batch.h"

/* The columns of a history; theta takes the rest. Each row describes the
 * episodes since the last, as they were played. */
enum {
  KBP_HISTORY_EPISODES, /* so far; 0 in a row that was not needed */
  KBP_HISTORY_STEPS,    /* so far */
  KBP_HISTORY_MEAN,
  KBP_HISTORY_VAR,  /* the mean of eta */
  KBP_HISTORY_CVAR, /* the mean of eta + Z / q */
  KBP_HISTORY_THETA,
};

typedef struct {
  size_t episodes; /* in all, and more than the pilot */
  size_t pilot, batch;
  const kbp_poll *poll;
} kbp_schedule;

typedef struct {
  double rate;
  const double *lower, *upper; /* bounds on each parameter */
  kbp_matrix history;          /* filled at even intervals */

  /* Whether the mean counts too at first, if the estimator can leak. An
   * untrained policy may fail alike in its whole tail, which teaches nothing.
   */
  bool soft_start;
} kbp_training;

/* Leaves the trained parameters, an average of the path, in the policy. */
kbp_status kbp_train(const kbp_game *game, kbp_estimator *estimator,
                     kbp_schedule schedule, kbp_training training);

/* Lets the estimator learn from `warmup` episodes, the pilot among them, and
 * freezes it. Then writes, for each parameter, the mean gradient of the other
 * batches and its variance times the batch size. These must be whole, and at
 * least two. */
kbp_status kbp_probe(const kbp_game *game, kbp_estimator *estimator,
                     kbp_schedule schedule, size_t warmup, double *mean,
                     double *variance);

#endif
