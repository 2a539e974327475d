/* Exact kernel ridge: every training row is a center. The functions are those
 * of model.h, for rows that all have weight. */
#ifndef KBP_LEARN_EXACT_H
#define KBP_LEARN_EXACT_H

#include "learn/model.h"

kbp_status kbp_exact_fit(kbp_model *model, kbp_examples examples,
                         const kbp_poll *poll);

/* Takes rows^2 operations a row. A model that was restored, or fitted with a
 * factor in floats, first factors the rows that it has. */
kbp_status kbp_exact_append(kbp_model *model, kbp_examples examples,
                            const kbp_poll *poll);

kbp_status kbp_exact_solve(kbp_model *model);

kbp_status kbp_exact_restore(kbp_model *model, kbp_model_parts parts);

void kbp_exact_free(kbp_exact *exact);

#endif
