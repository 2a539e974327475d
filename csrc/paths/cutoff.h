/* Finds the slack that takes in exactly k routes, without scoring any.
 *
 * Each pass walks the stems and counts their endings. Probes close in on k from
 * below, and then histograms of a narrowing band of slack find the place. A
 * pass never counts far past k, however many routes tie. */
#ifndef KBP_PATHS_CUTOFF_H
#define KBP_PATHS_CUTOFF_H

#include "paths/split.h"

enum { KBP_CUTOFF_BINS = 4096 };

/* There are `count` routes of this slack or less. */
typedef struct {
  int64_t slack, count;
} kbp_census;

typedef struct {
  int64_t k;
  kbp_census earlier, low; /* the last two with at most k routes */
  kbp_census high;         /* the nearest with more; a count of 0 is unknown */
  int probes_left;         /* once there is a high */
  /* The answer: the routes of `low`, and this many of slack low.slack + 1. */
  int64_t ties;
  /* The pass under way, which bins the slacks above `base`. */
  bool passing;
  kbp_walker walker;
  int64_t base, found, stems;
  const kbp_list *middles; /* of the walker's head */
  size_t middle;
  int shift;
  int64_t bins[KBP_CUTOFF_BINS];
} kbp_cutoff;

void kbp_cutoff_start(kbp_cutoff *cutoff, int64_t k);

/* Works until `*budget` stems are spent. KBP_DONE once the answer stands, with
 * the split built for it. */
kbp_status kbp_cutoff_step(kbp_cutoff *cutoff, kbp_split *split,
                           int64_t *budget);

/* The most slack of the routes that the answer can include. */
static inline int64_t kbp_cutoff_bound(const kbp_cutoff *cutoff) {
  return cutoff->low.slack + (cutoff->ties > 0);
}

#endif
