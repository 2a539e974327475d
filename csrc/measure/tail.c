#include "measure/tail.h"

#include <math.h>
#include <stdint.h>

kbp_tail kbp_tail_of(size_t size, double q) {
  double mass = q * (double)size;
  if (fabs(mass - round(mass)) < 1e-9) /* 0.1 * 30 means 3 */
    mass = round(mass);
  mass = fmax(mass, 1); /* part of the worst has the worst's mean */
  double count = ceil(mass);
  return (kbp_tail){(size_t)count, mass, mass - (count - 1)};
}

/* Hoare's selection, with scrambled pivots so that no order is slow. */
void kbp_tail_partition(double *values, size_t size, size_t place) {
  ptrdiff_t low = 0, high = (ptrdiff_t)size - 1;
  for (uint64_t scramble = 1; low < high;) {
    scramble = scramble * 6364136223846793005U + 1;
    double pivot = values[low + (scramble >> 24) % (high - low + 1)];
    ptrdiff_t left = low, right = high;
    while (left <= right) {
      while (values[left] < pivot)
        left++;
      while (values[right] > pivot)
        right--;
      if (left <= right) {
        double moved = values[left];
        values[left++] = values[right];
        values[right--] = moved;
      }
    }
    if (right < (ptrdiff_t)place)
      low = left;
    if (left > (ptrdiff_t)place)
      high = right;
  }
}

double kbp_tail_mean_of(const kbp_tail *tail, double *values, size_t size) {
  kbp_tail_partition(values, size, tail->count - 1);
  double sum = 0;
  for (size_t i = 0; i + 1 < tail->count; i++)
    sum += values[i];
  return (sum + tail->last_weight * values[tail->count - 1]) / tail->mass;
}

double kbp_tail_mean(double *values, size_t size, double q) {
  kbp_tail tail = kbp_tail_of(size, q);
  return kbp_tail_mean_of(&tail, values, size);
}

/* Values at the edge share what the lower ones leave. */
void kbp_tail_weights(const kbp_tail *tail, const double *values, size_t steps,
                      double edge, double *weights) {
  size_t below = 0, level = 0;
  for (size_t t = 0; t < steps; t++) {
    below += values[t * KBP_TILE] < edge;
    level += values[t * KBP_TILE] == edge;
  }
  double whole = 1 / tail->mass;
  double by_side[] = {0, (1 - (double)below * whole) / (double)level, whole};
  for (size_t t = 0; t < steps; t++)
    weights[t] =
        by_side[(values[t * KBP_TILE] < edge) + (values[t * KBP_TILE] <= edge)];
}
