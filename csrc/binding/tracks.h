/* What the bindings of the price reader share. */
#ifndef KBP_BINDING_TRACKS_H
#define KBP_BINDING_TRACKS_H

#include "binding/binding.h"

/* As kbp_check_vector, for row numbers from 1 to `count`. */
kbp_matrix kbp_check_rows(lua_State *L, int index, size_t count);

/* The threads that are worth starting for work on so many cells. */
int kbp_threads_for_cells(size_t cells);

#endif
