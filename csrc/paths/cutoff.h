/* Finds the slack that takes in exactly k routes. Probes close in on k from
 * below, and then histograms of a narrowing band of slack find the place. No
 * pass counts far past k, however many routes tie. */
#ifndef KBP_PATHS_CUTOFF_H
#define KBP_PATHS_CUTOFF_H

#include "paths/census.h"

/* There are `count` routes of this slack or less. */
typedef struct {
  int64_t slack, count;
} kbp_mark;

typedef struct {
  int64_t k;
  int threads;
  kbp_mark earlier, low; /* the last two with at most k routes */
  kbp_mark high;         /* the nearest with more; a count of 0 is unknown */
  int probes_left;       /* once there is a high */
  /* The answer: the routes of `low`, and this many of slack low.slack + 1. */
  int64_t ties;
  bool passing;
  kbp_census census;
} kbp_cutoff;

/* Sets up a zeroed cutoff. */
void kbp_cutoff_start(kbp_cutoff *cutoff, int64_t k, int threads);
void kbp_cutoff_release(kbp_cutoff *cutoff);

/* Works until `*budget` stems are spent. KBP_DONE once the answer stands, with
 * the split built for it. */
kbp_status kbp_cutoff_step(kbp_cutoff *cutoff, kbp_split *split,
                           int64_t *budget);

/* The most slack of the routes that the answer can include. */
static inline int64_t kbp_cutoff_bound(const kbp_cutoff *cutoff) {
  return cutoff->low.slack + (cutoff->ties > 0);
}

#endif
