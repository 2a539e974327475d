/* Random numbers in lanes: KBP_MAX_LANES of Blackman and Vigna's generators,
 * side by side. Every vector level draws the same numbers. */
#ifndef KBP_CVAR_NOISE_H
#define KBP_CVAR_NOISE_H

#include <stddef.h>

#include "base/lanes.h"

typedef struct kbp_noise {
  uint64_t state[4][KBP_MAX_LANES];
} kbp_noise;

/* As kbp_random_start, and unrelated to its streams below 2^63. */
void KBP_LEVELS(kbp_noise_start,
                (kbp_noise * noise, uint64_t seed, uint64_t stream));

/* These fill `count` places, at least one, and less than 2 * KBP_MAX_LANES
 * more. */

/* Uniform on [0, 1), and independent to 32 bits. */
void KBP_LEVELS(kbp_noise_uniform,
                (kbp_noise * noise, double *to, size_t count));

/* Standard normal. */
void KBP_LEVELS(kbp_noise_normal,
                (kbp_noise * noise, double *to, size_t count));

#endif
