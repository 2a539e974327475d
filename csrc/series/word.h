/* Eight or sixteen bytes of text at a time, the first in the lowest byte. */
#ifndef KBP_SERIES_WORD_H
#define KBP_SERIES_WORD_H

#include <stdint.h>
#include <string.h>

_Static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__,
               "text is loaded as little-endian words");

enum { KBP_WORD = sizeof(uint64_t) };

static inline uint64_t kbp_word_load(const char *text) {
  uint64_t word;
  memcpy(&word, text, sizeof word);
  return word;
}

static inline uint64_t kbp_word_repeat(unsigned char byte) {
  return UINT64_C(0x0101010101010101) * byte;
}

typedef unsigned char kbp_bytes __attribute__((vector_size(2 * KBP_WORD)));
typedef uint64_t kbp_words __attribute__((vector_size(2 * KBP_WORD)));

static inline kbp_bytes kbp_bytes_load(const char *text) {
  kbp_bytes bytes;
  memcpy(&bytes, text, sizeof bytes);
  return bytes;
}

/* A bit for each byte of a comparison's result. The product gathers a word's
 * top bits in its highest byte. */
static inline uint64_t kbp_bytes_bits(kbp_bytes flags) {
  const uint64_t gather = UINT64_C(0x0002040810204081);
  kbp_words tops = (kbp_words)(flags & 0x80);
  return tops[0] * gather >> 56 | tops[1] * gather >> 56 << KBP_WORD;
}

/* The number in the first `count` bytes, from 1 to 8, which are digits. Pairs
 * are summed first, then fours, then the eight. */
static inline uint64_t kbp_word_digits(uint64_t word, unsigned count) {
  word = (word & kbp_word_repeat(0x0F)) << (8 * (KBP_WORD - count));
  word = (word * 10 + (word >> 8)) & UINT64_C(0x00FF00FF00FF00FF);
  word = (word * 100 + (word >> 16)) & UINT64_C(0x0000FFFF0000FFFF);
  return (word * 10000 + (word >> 32)) & UINT32_MAX;
}

#endif
