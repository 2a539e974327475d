/* Episodes as users record them: arrays of steps, each a table. These
 * functions raise, so Lua must own the tape. */
#ifndef KBP_BINDING_CVAR_EPISODES_H
#define KBP_BINDING_CVAR_EPISODES_H

#include "binding/cvar_site.h"

/* The sizes that the first step of the episodes at `index` implies. */
kbp_tape_shape kbp_episodes_shape(kbp_site *site, int index);

/* Fills a tape, whose shape is set, one episode after another. */
void kbp_episodes_read(kbp_site *site, int index, kbp_tape *tape);

/* Pushes the mean gradient of the episodes, given their weighed tape. */
void kbp_episodes_push_gradient(kbp_site *site, int index,
                                const kbp_tape *tape);

#endif
