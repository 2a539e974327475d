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

double kbp_tail_mean(double *values, size_t size, double q) {
  kbp_tail tail = kbp_tail_of(size, q);
  kbp_tail_partition(values, size, tail.count - 1);
  double sum = 0;
  for (size_t i = 0; i + 1 < tail.count; i++)
    sum += values[i];
  return (sum + tail.last_weight * values[tail.count - 1]) / tail.mass;
}
