#include "cvar/noise.h"

#include "base/random.h"
#include "cvar/elementary.h"

void KBP_LEVEL(kbp_noise_start)(kbp_noise *noise, uint64_t seed,
                                uint64_t stream) {
  kbp_random source = kbp_random_start(seed, ~stream);
  for (int word = 0; word < 4; word++)
    for (int lane = 0; lane < KBP_MAX_LANES; lane++)
      noise->state[word][lane] = kbp_random_bits(&source);
}

/* One step of xoshiro256+. */
KBP_INLINE kbp_bits draw(kbp_bits s[4]) {
  kbp_bits bits = s[0] + s[3];
  KBP_RANDOM_ADVANCE(s);
  return bits;
}

/* The fraction whose digits are the top 52 bits. */
KBP_INLINE kbp_lanes fraction(kbp_bits bits) {
  return (kbp_lanes)(bits >> 12 | (kbp_bits)kbp_lanes_fill(1)) - 1;
}

/* Each half of a draw leads one fraction. */
void KBP_LEVEL(kbp_noise_uniform)(kbp_noise *noise, double *to, size_t count) {
  for (size_t lane = 0; lane < KBP_MAX_LANES; lane += KBP_LANES) {
    kbp_bits s[4];
    KBP_UNROLL
    for (int word = 0; word < 4; word++)
      memcpy(&s[word], &noise->state[word][lane], sizeof *s);
    for (size_t i = 0; i < count; i += 2 * KBP_MAX_LANES) {
      kbp_bits bits = draw(s);
      kbp_lanes_store(to + i + lane, fraction(bits));
      kbp_lanes_store(to + i + KBP_MAX_LANES + lane, fraction(bits << 32));
    }
    KBP_UNROLL
    for (int word = 0; word < 4; word++)
      memcpy(&noise->state[word][lane], &s[word], sizeof *s);
  }
}

/* Box and Muller's method, which has no branch: each radius and angle give a
 * number in the first half and one in the second. Short loops let the
 * processor overlap the long chain of each vector with those of the next. */
void KBP_LEVEL(kbp_noise_normal)(kbp_noise *noise, double *to, size_t count) {
  const double pi = 0x1.921fb54442d18p1;
  size_t half = ((count - 1) / KBP_MAX_LANES / 2 + 1) * KBP_MAX_LANES;
  KBP_LEVEL(kbp_noise_uniform)(noise, to, 2 * half);
  for (size_t i = 0; i < half; i += KBP_LANES)
    kbp_lanes_store(to + i,
                    -2 * kbp_lanes_log_in_range(1 - kbp_lanes_load(to + i)));
  for (size_t i = 0; i < half; i += KBP_LANES) {
    kbp_lanes radius = kbp_lanes_sqrt(kbp_lanes_load(to + i));
    kbp_lanes half_angle = pi * (kbp_lanes_load(to + half + i) - 0.5);
    kbp_lanes sine = kbp_lanes_sin(half_angle), twice = 2 * radius * sine;
    kbp_lanes_store(to + i, twice * kbp_lanes_cos(half_angle));
    kbp_lanes_store(to + half + i, radius - twice * sine);
  }
}
