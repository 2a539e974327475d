/* The mean of the lowest fraction of a sample. */
#ifndef KBP_MEASURE_TAIL_H
#define KBP_MEASURE_TAIL_H

#include <stddef.h>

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

#endif
