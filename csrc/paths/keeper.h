/* The best few of the routes that a scan scores. */
#ifndef KBP_PATHS_KEEPER_H
#define KBP_PATHS_KEEPER_H

#include "paths/scan.h"

typedef struct {
  double score;
  int64_t slack;
  kbp_place place;
} kbp_pick;

/* A higher score wins, and NaN loses to any; then less slack; then the earlier
 * place. So the picks do not depend on how the scan is shared out. */
typedef struct {
  size_t keep, count;
  kbp_pick *picks; /* room for 2 * keep */
  kbp_pick bar;    /* what a route must beat, once `keep` are held */
  bool has_bar;
  int64_t undefined; /* scores that were NaN */
} kbp_keeper;

void kbp_keeper_offer(kbp_keeper *keeper, kbp_pick pick);

/* Offers every route of the parcel. */
void kbp_keeper_sift(kbp_keeper *keeper, const kbp_parcel *parcel,
                     const double *scores);

/* Leaves at most `keep` picks, best first. */
void kbp_keeper_trim(kbp_keeper *keeper);

#endif
