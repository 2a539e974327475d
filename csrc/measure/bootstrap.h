/* Politis and Romano's circular block bootstrap of a measure. */
#ifndef KBP_MEASURE_BOOTSTRAP_H
#define KBP_MEASURE_BOOTSTRAP_H

#include <stdint.h>

#include "base/poll.h"
#include "measure/measure.h"

typedef struct {
  const double *returns; /* finite, and enough of them for the measure */
  size_t count;          /* below 2^31 */
  bool compound;
  size_t block; /* consecutive returns that stay together: 1 to `count` */
  size_t resamples;
  uint64_t seed;
} kbp_bootstrap;

/* Writes the measure of each resample to `values`, which has room for
 * kbp_slots(resamples). The measure takes no benchmark. The rows drawn depend
 * only on the count, the block and the seed. */
kbp_status kbp_bootstrap_run(const kbp_bootstrap *plan,
                             const kbp_measure *measure, const kbp_poll *poll,
                             double *values);

#endif
