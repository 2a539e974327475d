/* Policies whose outputs are linear in features of the step: the logits of a
 * softmax, or the means of independent Gaussians. */
#ifndef KBP_CVAR_POLICY_H
#define KBP_CVAR_POLICY_H

#include <stdbool.h>

#include "base/lanes.h"
#include "cvar/tape.h"

typedef enum {
  KBP_SOFTMAX,
  KBP_GAUSSIAN,
  KBP_RULE, /* `derive` writes the actions itself; nothing can be trained */
} kbp_policy_kind;

enum {
  KBP_MAX_FEATURES = KBP_MAX_INPUTS + 2, /* with the step and the cost */
  KBP_MAX_TIED_WEIGHTS = 16,
};

typedef struct kbp_policy kbp_policy;

/* Each output has `features` + 1 weights, the intercept first. `theta` is
 * those weights, output by output, and then a Gaussian's log deviations. */
struct kbp_policy {
  kbp_policy_kind kind;
  kbp_tape_shape shape;

  /* The features are adjacent columns of the tape, and this is how far the
   * first is from `step`. */
  size_t first_feature, features;

  size_t parameters;
  double *theta;

  /* Or NULL. With ties, the weights are the first of these rows plus theta[i]
   * times row i + 1; there are at most KBP_MAX_TIED_WEIGHTS. */
  const double *ties;

  /* For a Gaussian: the bounds to which each control is clipped. */
  const double *low, *high;

  /* Or NULL. Writes the turn's derived features. */
  kbp_status (*derive)(const kbp_policy *policy, const kbp_turn *turn);
  bool serial; /* `derive` must run on the calling thread */

  double tied[KBP_MAX_TIED_WEIGHTS]; /* kept by kbp_policy_refresh */
};

static inline size_t kbp_policy_count_weights(const kbp_policy *policy) {
  return policy->shape.outputs * (policy->features + 1);
}

static inline const double *
kbp_policy_log_deviations(const kbp_policy *policy) {
  return policy->theta + kbp_policy_count_weights(policy);
}

static inline double *kbp_policy_features(const kbp_policy *policy,
                                          const kbp_tape *tape) {
  return tape->step + policy->first_feature * tape->stride;
}

/* Must follow every change of theta. */
void KBP_LEVELS(kbp_policy_refresh, (kbp_policy * policy));

/* A `derive` whose one feature is the size of the state's last number. */
kbp_status KBP_LEVELS(kbp_policy_derive_size,
                      (const kbp_policy *policy, const kbp_turn *turn));

/* Writes each output's probability or mean to the turn's shocks. */
kbp_status KBP_LEVELS(kbp_policy_describe,
                      (const kbp_policy *policy, const kbp_turn *turn));

/* Draws the turn's actions, and writes their shocks: 1 for the action taken,
 * less its probability; or a control's standard normal draw. */
kbp_status KBP_LEVELS(kbp_policy_act,
                      (const kbp_policy *policy, const kbp_turn *turn));

/* Adds to `gradient`, for every row of the tape, the weight times the score,
 * plus the expected score times the effects of the shocks. Overwrites the
 * effects. */
void KBP_LEVELS(kbp_policy_gradient,
                (const kbp_policy *policy, kbp_tape *tape, double *gradient));

#endif
