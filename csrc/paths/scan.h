/* The k best routes of a trellis, as blocks to score. They come in a fixed
 * order, which is not that of their gain; where k cuts a group of equal gain,
 * the first in that order are taken. Memory does not grow with k. */
#ifndef KBP_PATHS_SCAN_H
#define KBP_PATHS_SCAN_H

#include <stdatomic.h>

#include "paths/cutoff.h"

#define KBP_MAX_K ((int64_t)1000000000000000)

typedef struct {
  kbp_split split;
  kbp_cutoff cutoff;
  int64_t count; /* k, or once prepared the number of routes if that is less */
} kbp_scan;

/* Sets up a zeroed scan, which borrows the trellis. */
void kbp_scan_start(kbp_scan *scan, const kbp_trellis *trellis, int64_t k,
                    bool positions, int threads);
void kbp_scan_release(kbp_scan *scan);

/* Prepares, until `*budget` stems are spent. KBP_DONE once the scan is ready,
 * after which it is only read. */
kbp_status kbp_scan_prepare(kbp_scan *scan, int64_t *budget);

/* The source utility of a route of this slack. */
double kbp_scan_total(const kbp_scan *scan, double slack);

/* Some routes of one stem: from the ending at `place` to before `end`. */
typedef struct {
  const kbp_list *endings;
  int64_t slack; /* the stem's own */
  kbp_place place;
  int32_t end;
} kbp_stretch;

/* A way through a prepared scan. Threads have one each and share `tickets`:
 * all walk every head, and cut the stems into the same shares, but a share
 * goes to the cursor that draws its ticket. */
typedef struct {
  const kbp_scan *scan;
  _Atomic int64_t *tickets;
  int64_t ticket, weight; /* the one it holds; routes passed, roughly */
  int64_t ties_left;
  int64_t most_slack; /* of the routes that it has given */
  kbp_walker walker;
  int64_t head; /* counted from 0 */
  const kbp_list *middles;
  size_t middle, share_end, end;
  kbp_stretch rest; /* of the current stem */
  bool finished;
} kbp_cursor;

/* Puts the cursor before the first route; check the arena for failure.
 * `tickets` starts at 0. Without it, only kbp_cursor_next_head may follow. */
void kbp_cursor_start(kbp_cursor *cursor, const kbp_scan *scan,
                      _Atomic int64_t *tickets, kbp_arena *arena);

/* Passes over what is left of the head, to the next. False at the end. */
bool kbp_cursor_next_head(kbp_cursor *cursor);

/* A block, and where each of its runs came from. */
typedef struct {
  kbp_block block;
  kbp_run *runs;
  kbp_stretch *stretches;
  double *stems;
  size_t most_runs, slots;
} kbp_parcel;

/* Gives the parcel its room; check the arena for failure. */
void kbp_parcel_start(kbp_parcel *parcel, const kbp_scan *scan,
                      kbp_arena *arena);

/* Fills the parcel with the cursor's next routes, and returns how many: less
 * than a tile over `most`, and 0 at the end. */
int64_t kbp_parcel_fill(kbp_parcel *parcel, kbp_cursor *cursor, int64_t most);

#endif
