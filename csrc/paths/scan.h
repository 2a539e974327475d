/* The k best routes of a trellis, as blocks to score. They come in a fixed
 * order, which is not that of their gain; where k cuts a group of equal gain,
 * the first in that order are taken. Memory does not grow with k. */
#ifndef KBP_PATHS_SCAN_H
#define KBP_PATHS_SCAN_H

#include "paths/cutoff.h"

#define KBP_MAX_K ((int64_t)1000000000000000)

/* The routes of one head that are among the k best. */
typedef struct {
  const kbp_endings *list;
  int64_t head;      /* its place in the order */
  int64_t slack;     /* the head's own */
  size_t first, end; /* its endings */
} kbp_stretch;

typedef struct {
  kbp_split split;
  kbp_cutoff cutoff;
  bool positions;
  int64_t count;      /* k, or the number of routes if that is less */
  int64_t delivered;  /* since the last rewind */
  int64_t most_slack; /* among those */
  int64_t ties_left;
  kbp_walker walker;
  kbp_stretch rest; /* of the current head */
  double *rows;
} kbp_scan;

/* A block, and where each of its runs came from. */
typedef struct {
  kbp_block block;
  kbp_run *runs;
  kbp_stretch *stretches;
  double *heads;
  size_t most_runs;
} kbp_parcel;

/* Sets up a zeroed scan, which borrows the trellis. */
void kbp_scan_start(kbp_scan *scan, const kbp_trellis *trellis, int64_t k,
                    bool positions);
void kbp_scan_release(kbp_scan *scan);

/* Prepares, until `*budget` heads are spent. KBP_DONE once the scan is ready
 * and rewound; then do not call it again. */
kbp_status kbp_scan_prepare(kbp_scan *scan, int64_t *budget);

/* Starts from the first route. Without `with_rows`, only kbp_scan_next_head
 * may follow. */
void kbp_scan_rewind(kbp_scan *scan, bool with_rows);

/* Moves scan->rest and scan->walker to the next head. False at the end. */
bool kbp_scan_next_head(kbp_scan *scan);

/* Gives the parcel its room; check the arena for failure. */
void kbp_parcel_start(kbp_parcel *parcel, const kbp_scan *scan,
                      kbp_arena *arena);

/* Fills the parcel with the next routes, and takes their number from
 * `*budget`, which it passes by less than a tile. False if there are none. */
bool kbp_scan_fill(kbp_scan *scan, kbp_parcel *parcel, int64_t *budget);

/* The source utility of a route of this slack. */
double kbp_scan_total(const kbp_scan *scan, double slack);

#endif
