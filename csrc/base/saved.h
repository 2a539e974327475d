/* The arithmetic of the saved format. */
#ifndef KBP_BASE_SAVED_H
#define KBP_BASE_SAVED_H

#include <stddef.h>
#include <stdint.h>

/* The CRC-32 of zlib and PNG. */
uint32_t kbp_saved_checksum(const uint8_t *bytes, size_t count);

/* Copies doubles between this machine's byte order and little-endian, in
 * either direction. Neither side needs to be aligned. */
void kbp_saved_copy_doubles(void *to, const void *from, size_t count);

#endif
