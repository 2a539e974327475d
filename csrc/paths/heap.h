/* A binary heap with the greatest gain on top. */
#ifndef KBP_PATHS_HEAP_H
#define KBP_PATHS_HEAP_H

#include <stddef.h>
#include <stdint.h>

typedef struct {
  double gain;
  int32_t item, rank;
} kbp_heap_entry;

/* The caller provides the room. */
typedef struct {
  kbp_heap_entry *entries;
  size_t count;
} kbp_heap;

static inline void kbp_heap_push(kbp_heap *heap, kbp_heap_entry entry) {
  size_t at = heap->count++;
  for (; at > 0 && heap->entries[(at - 1) / 2].gain < entry.gain;
       at = (at - 1) / 2)
    heap->entries[at] = heap->entries[(at - 1) / 2];
  heap->entries[at] = entry;
}

/* Takes the top, and puts `entry` in. */
static inline kbp_heap_entry kbp_heap_replace(kbp_heap *heap,
                                              kbp_heap_entry entry) {
  kbp_heap_entry *entries = heap->entries, top = entries[0];
  size_t at = 0;
  for (size_t child = 1; child < heap->count; child = 2 * at + 1) {
    size_t sibling = child + (child + 1 < heap->count);
    child += entries[sibling].gain > entries[child].gain; /* with no branch */
    if (entries[child].gain <= entry.gain)
      break;
    entries[at] = entries[child];
    at = child;
  }
  entries[at] = entry;
  return top;
}

static inline kbp_heap_entry kbp_heap_pop(kbp_heap *heap) {
  return kbp_heap_replace(heap, heap->entries[--heap->count]);
}

#endif
