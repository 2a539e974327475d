#include "base/memory.h"

#include <stdint.h>
#include <stdlib.h>
#include <string.h>

enum { CACHE_LINE = 64, FIRST_CAPACITY = 4 };

size_t kbp_size_product(size_t a, size_t b) {
  size_t product;
  return __builtin_mul_overflow(a, b, &product) ? SIZE_MAX : product;
}

void *kbp_alloc(size_t count, size_t size) {
  size_t bytes = kbp_size_product(count, size);
  if (bytes > PTRDIFF_MAX)
    return NULL;
  return aligned_alloc(CACHE_LINE, (bytes / CACHE_LINE + 1) * CACHE_LINE);
}

void *kbp_alloc_zero(size_t count, size_t size) {
  void *block = kbp_alloc(count, size);
  return block ? memset(block, 0, count * size) : NULL;
}

void *kbp_grow(void *block, size_t *capacity, size_t count, size_t size) {
  if (block && count <= *capacity)
    return block;
  size_t wanted = *capacity ? 2 * *capacity : FIRST_CAPACITY;
  if (wanted < count)
    wanted = count;
  size_t bytes = kbp_size_product(wanted, size);
  void *moved = bytes && bytes <= PTRDIFF_MAX ? realloc(block, bytes) : NULL;
  if (moved)
    *capacity = wanted;
  return moved;
}

/* Each block starts with a cache line that points to the block before it. */
void *kbp_arena_alloc(kbp_arena *arena, size_t count, size_t size) {
  size_t bytes = kbp_size_product(count, size);
  void **block = bytes <= PTRDIFF_MAX ? kbp_alloc(bytes + CACHE_LINE, 1) : NULL;
  if (!block) {
    arena->failed = true;
    return NULL;
  }
  *block = arena->newest;
  arena->newest = block;
  arena->bytes += bytes;
  return (char *)block + CACHE_LINE;
}

void *kbp_arena_zero(kbp_arena *arena, size_t count, size_t size) {
  void *block = kbp_arena_alloc(arena, count, size);
  return block ? memset(block, 0, count * size) : NULL;
}

void kbp_arena_release(kbp_arena *arena) {
  while (arena->newest) {
    void **block = arena->newest;
    arena->newest = *block;
    free(block);
  }
  *arena = (kbp_arena){0};
}
