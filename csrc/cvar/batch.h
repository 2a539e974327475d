/* Playing batch after batch, and estimating the gradient from each.
 *
 * A batch is cut into shards by its size alone. Threads take whole shards, and
 * their sums are added in order, so no result depends on the threads. */
#ifndef KBP_CVAR_BATCH_H
#define KBP_CVAR_BATCH_H

#include "base/poll.h"
#include "cvar/estimator.h"
#include "cvar/play.h"

enum { KBP_MAX_SHARDS = 32 };

/* Zero it, and set the fields down to `poll`. */
typedef struct {
  const kbp_game *game;
  kbp_estimator *estimator;
  size_t size;          /* the most episodes in a batch */
  size_t planned;       /* episodes in all, for the poll */
  kbp_survey *features; /* or NULL: kept up for an optimizer */
  const kbp_poll *poll;

  bool frozen;      /* the estimator learns nothing more */
  size_t played;    /* episodes so far */
  kbp_tally tally;  /* of the last batch */
  double *gradient; /* its mean; the caller may overwrite it */

  size_t shards, unpolled_steps;
  struct kbp_worker *workers;
} kbp_batches;

/* Plays a first batch of `pilot` episodes, from which the estimator takes its
 * eta and its ranges. It gives no gradient. Free the batches even on failure.
 */
kbp_status kbp_batches_start(kbp_batches *batches, size_t pilot);

/* Plays a batch of `count` episodes, and then lets the estimator learn. */
kbp_status kbp_batches_next(kbp_batches *batches, size_t count);

void kbp_batches_free(kbp_batches *batches);

#endif
