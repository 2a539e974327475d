/* Seeded random numbers: Blackman and Vigna's xoshiro256++. */
#ifndef KBP_BASE_RANDOM_H
#define KBP_BASE_RANDOM_H

#include <stdint.h>

typedef struct {
  uint64_t state[4];
} kbp_random;

/* Each (seed, stream) pair starts an unrelated sequence, so that work split
 * by stream draws the same numbers on any number of threads. */
kbp_random kbp_random_start(uint64_t seed, uint64_t stream);

/* SplitMix64's scrambler, under which nearby numbers give unrelated bits. */
static inline uint64_t kbp_random_mix(uint64_t z) {
  z = (z ^ z >> 30) * 0xbf58476d1ce4e5b9U;
  z = (z ^ z >> 27) * 0x94d049bb133111ebU;
  return z ^ z >> 31;
}

/* One step of xoshiro256, on four words or on four vectors of them. */
#define KBP_RANDOM_ADVANCE(s)                                                  \
  do {                                                                         \
    __typeof__((s)[1]) shifted = (s)[1] << 17;                                 \
    (s)[2] ^= (s)[0];                                                          \
    (s)[3] ^= (s)[1];                                                          \
    (s)[1] ^= (s)[2];                                                          \
    (s)[0] ^= (s)[3];                                                          \
    (s)[2] ^= shifted;                                                         \
    (s)[3] = (s)[3] << 45 | (s)[3] >> 19;                                      \
  } while (0)

static inline uint64_t kbp_random_bits(kbp_random *random) {
  uint64_t *s = random->state;
  uint64_t sum = s[0] + s[3], bits = (sum << 23 | sum >> 41) + s[0];
  KBP_RANDOM_ADVANCE(s);
  return bits;
}

/* Uniform on [0, 1). */
static inline double kbp_random_uniform(kbp_random *random) {
  return (double)(kbp_random_bits(random) >> 11) * 0x1p-53;
}

/* A whole number from 0 to count - 1, for a count far below 2^32. */
static inline uint32_t kbp_random_below(kbp_random *random, uint32_t count) {
  return (uint32_t)((kbp_random_bits(random) >> 32) * count >> 32);
}

/* Standard normal. */
double kbp_random_normal(kbp_random *random);

#endif
