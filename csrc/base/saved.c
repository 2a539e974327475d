#include "base/saved.h"

#include <string.h>

enum { SLICES = 8 };

/* tables[k][b] is the remainder of the byte b followed by k zero bytes. */
static void fill_tables(uint32_t tables[SLICES][256]) {
  for (uint32_t byte = 0; byte < 256; byte++) {
    uint32_t rest = byte;
    for (int bit = 0; bit < 8; bit++)
      rest = rest >> 1 ^ (rest & 1) * 0xedb88320U;
    tables[0][byte] = rest;
  }
  for (int slice = 1; slice < SLICES; slice++)
    for (int byte = 0; byte < 256; byte++) {
      uint32_t rest = tables[slice - 1][byte];
      tables[slice][byte] = rest >> 8 ^ tables[0][rest & 255];
    }
}

static uint64_t little_endian(const uint8_t *bytes) {
  uint64_t word;
  memcpy(&word, bytes, sizeof word);
#if __BYTE_ORDER__ == __ORDER_BIG_ENDIAN__
  word = __builtin_bswap64(word);
#endif
  return word;
}

uint32_t kbp_saved_checksum(const uint8_t *bytes, size_t count) {
  uint32_t tables[SLICES][256], rest = UINT32_MAX;
  fill_tables(tables);
  for (; count >= SLICES; count -= SLICES, bytes += SLICES) {
    uint64_t word = little_endian(bytes) ^ rest;
    rest = 0;
#pragma GCC unroll 8
    for (int i = 0; i < SLICES; i++)
      rest ^= tables[SLICES - 1 - i][word >> 8 * i & 255];
  }
  for (size_t i = 0; i < count; i++)
    rest = rest >> 8 ^ tables[0][(rest ^ bytes[i]) & 255];
  return ~rest;
}

void kbp_saved_copy_doubles(void *to, const void *from, size_t count) {
  for (size_t at = 0; at < count * sizeof(double); at += sizeof(double)) {
    uint64_t word = little_endian((const uint8_t *)from + at);
    memcpy((uint8_t *)to + at, &word, sizeof word);
  }
}
