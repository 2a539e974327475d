/* The mean of the lowest fraction of a sample. */
#ifndef KBP_MEASURE_TAIL_H
#define KBP_MEASURE_TAIL_H

#include "measure/block.h"

/* The lowest `mass` observations are `count` of them, the last in part. */
typedef struct {
  size_t count;
  double mass, last_weight;
} kbp_tail;

/* The tail that is the fraction `q`, in (0, 1], of `size` observations. */
kbp_tail kbp_tail_of(size_t size, double q);

/* Reorders `values` so that none before `place` is above values[place] and
 * none after it is below, in linear time. They must not hold NaN. */
void kbp_tail_partition(double *values, size_t size, size_t place);

/* The mean of that tail of `values`, which it reorders. */
double kbp_tail_mean(double *values, size_t size, double q);
double kbp_tail_mean_of(const kbp_tail *tail, double *values, size_t size);

/* For each path of a tile, its tail's mean and highest value. */
typedef struct {
  double mean[KBP_TILE], edge[KBP_TILE];
} kbp_tile_tails;

/* Path i's values are values[t * KBP_TILE + i], and not NaN. `scratch` is room
 * for one path. */
void KBP_LEVELS(kbp_tails_of_tile,
                (const kbp_tail *tail, const double *values, size_t steps,
                 double *scratch, kbp_tile_tails *out));

/* Writes the weight of each of one such path's values in its tail's mean. */
void kbp_tail_weights(const kbp_tail *tail, const double *values, size_t steps,
                      double edge, double *weights);

#endif
