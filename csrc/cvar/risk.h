/* The empirical value at risk and CVaR of costs. */
#ifndef KBP_CVAR_RISK_H
#define KBP_CVAR_RISK_H

#include <stddef.h>

/* The ceil((1 - q) count)-th smallest cost, or the smallest. `scratch` has
 * room for `count` numbers. */
double kbp_value_at_risk(const double *costs, size_t count, double q,
                         double *scratch);

typedef struct {
  double mean, var, cvar;
  double mean_error, cvar_error; /* standard errors */
} kbp_risk;

/* The errors come from the scatter of `blocks` runs of consecutive costs, so
 * they hold where neighbours are correlated. With one block they are infinite.
 */
kbp_risk kbp_risk_measure(const double *costs, size_t count, double q,
                          size_t blocks, double *scratch);

#endif
