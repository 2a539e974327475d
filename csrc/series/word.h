/* Eight bytes of text at a time, the first in the lowest byte. */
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

/* Has the top bit set in each byte from `first` to `first + count - 1`, where
 * `first` is a multiple of a power of two that is at least `count`. */
static inline uint64_t kbp_word_find(uint64_t word, unsigned char first,
                                     unsigned char count) {
  uint64_t offsets = word ^ kbp_word_repeat(first), top = kbp_word_repeat(0x80);
  uint64_t carried = (offsets & ~top) + kbp_word_repeat(0x80 - count);
  return ~(carried | offsets) & top;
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
