/* Jimenez and Marzal's Recursive Enumeration Algorithm, on an explicit stack:
 * the walks from a source to a target, by falling gain. Cycles are fine if
 * none has a positive gain.
 *
 * Its arcs are Eppstein's sidetracks: follow the best walk for a while, then
 * take a detour. A walk so costs a link or two however long it is, where the
 * plain algorithm stores one at every node whose remainder is new. */
#ifndef KBP_PATHS_REA_H
#define KBP_PATHS_REA_H

#include "paths/trellis.h"

enum { KBP_MAX_LINKS = 1 << 28 }; /* of 16 bytes */

typedef struct {
  double gain;
  int32_t to, arc;
} kbp_exit;

/* A graph whose best walks are known. The enumerator borrows all of it. */
typedef struct {
  size_t nodes, most_exits;
  int32_t source;
  const double *value;   /* the most gain to the target; -inf if cut off */
  const int32_t *choice; /* the arc that gets it; -1 at the target */
  size_t (*exits)(const void *owner, int32_t node, kbp_exit *out);
  const void *owner;
} kbp_network;

kbp_network kbp_trellis_network(const kbp_trellis *trellis);

typedef struct kbp_rea kbp_rea;

/* NULL when memory runs out. */
kbp_rea *kbp_rea_open(kbp_network network);
void kbp_rea_close(kbp_rea *rea);

/* Finds the next walk. KBP_DONE when none is left, and KBP_TOO_LARGE past
 * KBP_MAX_LINKS. A failure is final, but the walks found can still be traced.
 */
kbp_status kbp_rea_next(kbp_rea *rea, double *gain);

size_t kbp_rea_found(const kbp_rea *rea);
size_t kbp_rea_bytes(const kbp_rea *rea);

/* The arcs of a walk already found, counted from 0. They are valid until the
 * next trace. */
kbp_status kbp_rea_trace(kbp_rea *rea, size_t rank, const int32_t **arcs,
                         size_t *length);

#endif
