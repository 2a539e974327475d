/* The centers of a low-rank model. */
#ifndef KBP_LEARN_NYSTROM_H
#define KBP_LEARN_NYSTROM_H

#include "learn/model.h"

/* Chooses up to `rank` rows of `x` as centers, and starts the model's triangle
 * as `scale` times the Cholesky factor of their kernel matrix. Returns
 * KBP_SINGULAR if the kernel shows itself indefinite, or zero. */
kbp_status kbp_nystrom_start(kbp_model *model, kbp_matrix x, double scale,
                             const kbp_poll *poll);

#endif
