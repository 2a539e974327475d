/* A binary heap with the greatest gain on top, and of those the lowest rank. */
#ifndef KBP_PATHS_HEAP_H
#define KBP_PATHS_HEAP_H

#include <stdbool.h>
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

/* It has no branch to mispredict. */
static inline bool kbp_heap_precedes(kbp_heap_entry a, kbp_heap_entry b) {
  return (a.gain > b.gain) | ((a.gain >= b.gain) & (a.rank < b.rank));
}

static inline void kbp_heap_push(kbp_heap *heap, kbp_heap_entry entry) {
  size_t at = heap->count++;
  for (; at > 0 && kbp_heap_precedes(entry, heap->entries[(at - 1) / 2]);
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
    child += kbp_heap_precedes(entries[sibling], entries[child]);
    if (!kbp_heap_precedes(entries[child], entry))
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
