/* Estimators of the gradient of J = q CVaR = min over eta of q eta + E[Z],
 * where Z = max(total cost - eta, 0).
 *
 * An estimator gives each step a weight for its score. It learns eta, the
 * value at risk, and its critic from the episodes that it has weighed; never
 * before weighing them, which would bias it. */
#ifndef KBP_CVAR_ESTIMATOR_H
#define KBP_CVAR_ESTIMATOR_H

#include "cvar/critic.h"
#include "cvar/tally.h"

typedef enum {
  KBP_MEAN,        /* as KBP_DR, of the mean cost */
  KBP_GCVAR,       /* Z at the batch's own value at risk */
  KBP_NCVAR,       /* Z */
  KBP_PCVAR_PLAIN, /* costs to go, each times the chance of the tail; biased */
  KBP_PCVAR,       /* the same, corrected for the cost so far */
  KBP_DR,          /* Z less the critic's control variates */
} kbp_estimator_kind;

typedef struct kbp_estimator kbp_estimator;

/* Zero it, and set the fields down to `shards`. */
struct kbp_estimator {
  kbp_estimator_kind kind;
  double q;
  double eta;      /* NaN to take it from the first episodes */
  double eta_rate; /* 1 for the usual steps, 0 to hold eta still */
  bool state_only; /* see kbp_env */

  /* Or NULL. Stands in for the learned critic: writes the tape's value, and
   * for KBP_MEAN and KBP_DR its effects and hedge. Not for other threads. */
  kbp_status (*consult)(const kbp_estimator *estimator, const kbp_tape *tape,
                        double eta);
  void *context;
  size_t shards; /* of the critic's sums; at least 1 */

  /* For KBP_DR: the weight of a cost below eta, where one above it has 1. */
  double leak;

  size_t seen;      /* episodes learned from */
  double scale;     /* their recent mean distance from eta */
  kbp_tally recent; /* those since the last verdict on `flat` */
  bool flat;        /* the worst cost alone has probability q or more */

  kbp_survey survey;
  kbp_critic critic;
  kbp_tally pending; /* what the critic has gathered and not yet learned */
};

/* Whether the critic is the predictor of the chance of ending in the tail. */
static inline bool kbp_estimator_predicts(const kbp_estimator *estimator) {
  return estimator->kind == KBP_PCVAR || estimator->kind == KBP_PCVAR_PLAIN;
}

/* Whether the critic gives control variates. */
static inline bool kbp_estimator_controls(const kbp_estimator *estimator) {
  return estimator->kind == KBP_MEAN || estimator->kind == KBP_DR;
}

enum { KBP_NO_SHARD = -1 };

/* Writes every row's weight, and its effects if the estimator has any. With a
 * shard, also gathers there what the critic will learn. Threads may do so at
 * once, each to shards of its own. */
kbp_status KBP_LEVELS(kbp_estimator_weigh, (const kbp_estimator *estimator,
                                            kbp_tape *tape, int shard));

/* Writes as weights the costs whose sums to go are Z less a baseline; or, if
 * `pathwise`, each cost times the chance of the tail. The estimator is one
 * that predicts. */
kbp_status KBP_LEVELS(kbp_estimator_reweight, (const kbp_estimator *estimator,
                                               kbp_tape *tape, bool pathwise));

/* Shows the critic a tape, so that its ranges follow the policy. */
kbp_status kbp_estimator_survey(kbp_estimator *estimator, const kbp_tape *tape);

/* Moves eta and the critic after a batch, given the tally of all its tapes.
 * A large critic waits until it has gathered enough to be worth a refit. */
kbp_status kbp_estimator_learn(kbp_estimator *estimator,
                               const kbp_tally *batch);

/* Weighs, surveys and learns at once from a whole batch. The first batch must
 * come this way, as it sets eta and the critic's ranges. */
kbp_status kbp_estimator_update(kbp_estimator *estimator, kbp_tape *tape);

/* From 0 to 1: how far to follow its gradient. A young predictor biases it,
 * until there has been an episode in the tail for each of its nodes. */
double kbp_estimator_trust(const kbp_estimator *estimator);

void kbp_estimator_free(kbp_estimator *estimator);

#endif
