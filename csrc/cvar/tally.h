/* What the totals of some episodes say about the tail. */
#ifndef KBP_CVAR_TALLY_H
#define KBP_CVAR_TALLY_H

#include "cvar/tape.h"

/* All zero when empty. */
typedef struct {
  size_t episodes, steps;
  double cost;     /* the sum of the totals */
  double in_tail;  /* how many reach eta */
  double excess;   /* the sum of their distances above it */
  double distance; /* the sum of every total's distance from it */
  double worst;    /* the greatest total */
  size_t ties;     /* how many equal that, but for rounding */
} kbp_tally;

kbp_tally kbp_tally_tape(const kbp_tape *tape, double eta);

void kbp_tally_merge(kbp_tally *tally, const kbp_tally *more);

#endif
