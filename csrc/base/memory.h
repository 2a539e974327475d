/* Checked sizes and allocation. Release every block with free(). */
#ifndef KBP_BASE_MEMORY_H
#define KBP_BASE_MEMORY_H

#include <stdbool.h>
#include <stddef.h>

/* a * b, or SIZE_MAX on overflow, which no allocation or limit accepts. */
size_t kbp_size_product(size_t a, size_t b);

/* `count` items, aligned to a cache line and not cleared. NULL on failure or
 * overflow; a count of zero still gives a block. */
void *kbp_alloc(size_t count, size_t size);

/* As kbp_alloc, with every byte zero. */
void *kbp_alloc_zero(size_t count, size_t size);

/* Returns `block` (NULL at first), moved if need be, with room for `count`
 * items, and updates `*capacity`. Growth is geometric and alignment is
 * malloc's. On failure returns NULL and leaves the block as it was. */
void *kbp_grow(void *block, size_t *capacity, size_t count, size_t size);

/* Blocks that are released together. An arena starts as all zeros. */
typedef struct {
  void *newest;
  size_t bytes;
  bool failed; /* stays set, so that one check serves several allocations */
} kbp_arena;

/* As kbp_alloc and kbp_alloc_zero, for a block that the arena owns. */
void *kbp_arena_alloc(kbp_arena *arena, size_t count, size_t size);
void *kbp_arena_zero(kbp_arena *arena, size_t count, size_t size);

/* Frees every block, and leaves the arena as new. */
void kbp_arena_release(kbp_arena *arena);

#endif
