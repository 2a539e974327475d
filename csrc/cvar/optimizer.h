/* RMSProp on a policy's parameters, with a falling rate and a running average
 * of its path.
 *
 * It steps in the weights of uncorrelated features of unit size, so one rate
 * suits states and costs of any scale and offset. */
#ifndef KBP_CVAR_OPTIMIZER_H
#define KBP_CVAR_OPTIMIZER_H

#include "cvar/policy.h"
#include "cvar/survey.h"

/* Zero it, and set the fields down to `upper`. */
typedef struct {
  kbp_policy *policy;
  double rate;
  const double *lower, *upper; /* bounds on each parameter */

  size_t steps;
  double *average; /* of theta, in which late steps count most */
  double *square;  /* the mean square of the gradient */
  double *travel;  /* the sum of the moves, in unit features */

  /* Row j holds the weights that make unit feature j. NULL with ties. */
  double *basis;
} kbp_optimizer;

kbp_status kbp_optimizer_start(kbp_optimizer *optimizer);

/* Chooses the basis from a survey of the features, which it overwrites. */
void kbp_optimizer_rescale(kbp_optimizer *optimizer, const kbp_survey *survey);

/* Moves theta against `gradient`, which is in units of a typical cost and is
 * overwritten. `left` is the share of the run that is still to come. */
void kbp_optimizer_step(kbp_optimizer *optimizer, double *gradient,
                        double left);

void kbp_optimizer_free(kbp_optimizer *optimizer);

#endif
