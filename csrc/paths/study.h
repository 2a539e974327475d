/* How some utilities of the k best routes relate to their gain: the data of
 * Chapados and Bengio's Figures 2 and 3, in memory that does not grow with k.
 *
 * Routes are grouped in equal bands of slack, the richest first. Variable 0 is
 * the source utility, and variable 1 + i is the score of scorer i. */
#ifndef KBP_PATHS_STUDY_H
#define KBP_PATHS_STUDY_H

#include "base/poll.h"
#include "paths/trellis.h"

enum {
  KBP_MAX_TARGETS = 8,
  KBP_STUDY_BANDS = 512,
  KBP_STUDY_LEVELS = 256,
};

/* Sums about an origin, over the routes where both variables are finite. */
typedef struct {
  double count, x, y, xx, yy, xy;
} kbp_moments;

typedef struct {
  double best[KBP_STUDY_BANDS]; /* in each band; -inf if none is defined */
  double least, most;           /* of the finite scores */
  double undefined;
  /* The joint histogram. Levels divide the range of the finite scores, and
   * `unbounded` counts scores of +inf. */
  double counts[KBP_STUDY_BANDS][KBP_STUDY_LEVELS];
  double unbounded[KBP_STUDY_BANDS];
} kbp_target;

typedef struct {
  double count, first_total, band_width;
  double routes[KBP_STUDY_BANDS];
  double last_total[KBP_STUDY_BANDS];
  double origin[1 + KBP_MAX_TARGETS];
  kbp_moments moments[1 + KBP_MAX_TARGETS]
                     [1 + KBP_MAX_TARGETS]; /* [i][j > i] */
  size_t target_count;
  kbp_target targets[];
} kbp_study;

/* Fills a study that is zeroed but for target_count. It scores each route
 * twice: the first time finds the range of the histogram. */
kbp_status kbp_study_run(kbp_study *study, const kbp_trellis *trellis,
                         int64_t k, const kbp_scorer *scorers,
                         const kbp_poll *poll);

#endif
