#include "learn/triangle.h"

#include "base/memory.h"

kbp_triangle kbp_triangle_alloc(size_t rows, bool single) {
  /* An odd number of tiles keeps successive rows in different cache sets. */
  size_t stride = kbp_whole_tiles(rows) | KBP_LEARN_TILE;
  size_t size = single ? sizeof(float) : sizeof(double);
  return (kbp_triangle){kbp_alloc(rows, stride * size), stride, single};
}
