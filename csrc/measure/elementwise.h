/* Arithmetic on every path of a block at once, for utilities written in Lua. */
#ifndef KBP_MEASURE_ELEMENTWISE_H
#define KBP_MEASURE_ELEMENTWISE_H

#include "measure/block.h"

typedef enum {
  KBP_ADD,
  KBP_SUBTRACT,
  KBP_MULTIPLY,
  KBP_DIVIDE,
  KBP_POWER,
  KBP_SMALLER, /* NaN if either is */
  KBP_LARGER,
  KBP_BELOW, /* comparisons give 1 or 0 */
  KBP_AT_MOST,
  KBP_ABOVE,
  KBP_AT_LEAST,
  KBP_NEGATE,
  KBP_ABSOLUTE,
  KBP_ROOT,
  KBP_LOGARITHM,
  KBP_EXPONENTIAL,
  KBP_COPY,
  KBP_CHOOSE, /* the second operand where the first is not 0, else the third */
} kbp_operation;

/* Step t of tile g is the KBP_TILE values at g * per_tile + t * per_step. A
 * stride of 0 repeats them. */
typedef struct {
  const double *values;
  size_t per_tile, per_step;
} kbp_operand;

/* Writes `tiles` tiles of `steps` steps. It takes as many of the three
 * operands as the operation needs. */
void KBP_LEVELS(kbp_elementwise,
                (kbp_operation operation, const kbp_operand *operands,
                 size_t tiles, size_t steps, double *out));

#endif
