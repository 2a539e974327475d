#include "cvar/tape.h"

#include <stdlib.h>
#include <string.h>

#include "base/memory.h"

enum { SINGLE_COLUMNS = 10, OUTPUT_GROUPS = 3, LINE = 8 };

static size_t count_columns(kbp_tape_shape shape) {
  return SINGLE_COLUMNS + shape.inputs + shape.derived +
         OUTPUT_GROUPS * shape.outputs;
}

static void place_columns(kbp_tape *tape, double *block, size_t stride) {
  size_t outputs = tape->shape.outputs * stride;
  tape->stride = stride;
  tape->episode = block;
  tape->step = tape->episode + stride;
  tape->paid = tape->step + stride;
  tape->state = tape->paid + stride;
  tape->derived = tape->state + tape->shape.inputs * stride;
  tape->action = tape->derived + tape->shape.derived * stride;
  tape->shock = tape->action + outputs + stride;
  tape->surprise = tape->shock + outputs;
  tape->cost = tape->surprise + stride;
  tape->done = tape->cost + stride;
  tape->value = tape->done + stride;
  tape->effect = tape->value + stride;
  tape->hedge = tape->effect + outputs;
  tape->weight = tape->hedge + stride;
}

kbp_status kbp_tape_grow(kbp_tape *tape, size_t rows) {
  size_t columns = count_columns(tape->shape);
  if (rows > KBP_TAPE_MAX_CELLS / columns)
    return KBP_TOO_LARGE;
  /* An odd number of cache lines keeps columns out of each other's sets. */
  size_t stride =
      (((rows + rows / 2 + KBP_TAPE_PADDING) / LINE + 1) | 1) * LINE;
  double *block = kbp_alloc_zero(columns * stride, sizeof *block);
  if (!block)
    return KBP_NOMEM;
  for (size_t i = 0; tape->episode && i < columns; i++)
    memcpy(block + i * stride, tape->episode + i * tape->stride,
           tape->stride * sizeof *block);
  free(tape->episode);
  place_columns(tape, block, stride);
  return KBP_OK;
}

kbp_status kbp_tape_restart(kbp_tape *tape, size_t first_episode,
                            size_t episodes) {
  if (episodes > tape->episode_capacity) {
    double *block = kbp_alloc(episodes, (2 + KBP_TAPE_CARRIES) * sizeof *block);
    if (!block)
      return KBP_NOMEM;
    free(tape->total);
    tape->total = block;
    tape->memo = tape->total + episodes;
    tape->carry = tape->memo + episodes;
    tape->episode_capacity = episodes;
  }
  tape->rows = 0;
  tape->episodes = episodes;
  tape->first_episode = first_episode;
  return kbp_tape_reserve(tape, episodes);
}

void kbp_tape_pad(const kbp_tape *tape, double *column, size_t count) {
  for (size_t i = 0; i < count; i++)
    memset(column + i * tape->stride + tape->rows, 0,
           KBP_TAPE_PADDING * sizeof *column);
}

void kbp_tape_free(kbp_tape *tape) {
  free(tape->episode);
  free(tape->total);
  *tape = (kbp_tape){.shape = tape->shape};
}
