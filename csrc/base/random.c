#include "base/random.h"

#include <math.h>

/* SplitMix64, which spreads nearby seeds over the whole state. */
static uint64_t split_mix(uint64_t *counter) {
  return kbp_random_mix(*counter += 0x9e3779b97f4a7c15U);
}

kbp_random kbp_random_start(uint64_t seed, uint64_t stream) {
  uint64_t mixed = split_mix(&seed) ^ stream;
  uint64_t counter = split_mix(&mixed);
  kbp_random random;
  for (int i = 0; i < 4; i++)
    random.state[i] = split_mix(&counter);
  return random;
}

/* Marsaglia's polar method. */
double kbp_random_normal(kbp_random *random) {
  for (;;) {
    double x = 2 * kbp_random_uniform(random) - 1;
    double y = 2 * kbp_random_uniform(random) - 1;
    double square = x * x + y * y;
    if (square > 0 && square < 1)
      return x * sqrt(-2 * log(square) / square);
  }
}
