/* Models that are least squares on a fixed set of terms: a constant and the
 * inputs, or the kernel at a few centers (Nystrom's method). The functions are
 * those of model.h, for rows that all have weight. */
#ifndef KBP_LEARN_FEATURES_H
#define KBP_LEARN_FEATURES_H

#include "learn/model.h"

/* Chooses the terms from the inputs `x`. The triangle starts as `scale` times
 * the square root of the penalty on the coefficients. */
kbp_status kbp_features_start(kbp_model *model, kbp_matrix x, double scale,
                              const kbp_poll *poll);

kbp_status kbp_features_append(kbp_model *model, kbp_examples examples,
                               const kbp_poll *poll);

kbp_status kbp_features_solve(kbp_model *model);

kbp_status kbp_features_apply_linear(const kbp_model *model, kbp_matrix x,
                                     kbp_matrix out, const kbp_poll *poll);

kbp_status kbp_features_restore(kbp_model *model, kbp_model_parts parts);

#endif
