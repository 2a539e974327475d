#include "base/random.h"

#include <math.h>

/* SplitMix64, which spreads nearby seeds over the whole state. */
static uint64_t split_mix(uint64_t *counter) {
  uint64_t z = *counter += 0x9e3779b97f4a7c15U;
  z = (z ^ z >> 30) * 0xbf58476d1ce4e5b9U;
  z = (z ^ z >> 27) * 0x94d049bb133111ebU;
  return z ^ z >> 31;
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
