/* The total costs of many episodes of a fixed policy. */
#ifndef KBP_CVAR_SAMPLE_H
#define KBP_CVAR_SAMPLE_H

#include "base/poll.h"
#include "cvar/play.h"

/* The costs do not depend on the game's threads. */
kbp_status kbp_sample_costs(const kbp_game *game, double *costs, size_t count,
                            const kbp_poll *poll);

#endif
