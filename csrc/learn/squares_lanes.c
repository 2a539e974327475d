/* The QR update. Reflection j is I - scale * u u', where u is `head` in row j
 * of the triangle and `tail` in the block; it clears the block's column j.
 *
 * The block is taken a tile of columns at a time. One sweep over that strip
 * both applies a reflection and takes the inner products for the next. */
#include "learn/squares.h"

/* A column whose sum of squares is smaller is taken as cleared. */
#define NEGLIGIBLE 1e-290

typedef struct {
  double head, scale, tail[];
} reflector;

typedef struct {
  _Alignas(64) double cells[KBP_SQUARES_BLOCK][KBP_LEARN_TILE];
  /* The last reflection has yet to take owed_tail[i] * owed from row i. */
  double owed[KBP_LEARN_TILE];
  double products[KBP_LEARN_TILE];
  const double *owed_tail;
  size_t rows, column;
} strip;

/* Settles what is owed, and takes each column's product with `tail`. */
KBP_INLINE void sweep(strip *self, const double *tail) {
  kbp_lanes owed[KBP_TILE_VECTORS], sums[KBP_TILE_VECTORS] = {{0}};
  KBP_UNROLL
  for (size_t v = 0; v < KBP_TILE_VECTORS; v++)
    owed[v] = kbp_lanes_load(self->owed + v * KBP_LANES);
  const double *owed_tail = self->owed_tail;
  for (size_t i = 0, rows = self->rows; i < rows; i++) {
    double share = owed_tail[i], weight = tail[i];
    KBP_UNROLL
    for (size_t v = 0; v < KBP_TILE_VECTORS; v++) {
      double *at = self->cells[i] + v * KBP_LANES;
      kbp_lanes cell = kbp_lanes_load(at) - share * owed[v];
      kbp_lanes_store(at, cell);
      sums[v] += weight * cell;
    }
  }
  KBP_UNROLL
  for (size_t v = 0; v < KBP_TILE_VECTORS; v++)
    kbp_lanes_store(self->products + v * KBP_LANES, sums[v]);
}

/* After a sweep, reflects the strip's part of a row of the triangle. */
KBP_INLINE void reflect(strip *self, const reflector *by, double *row) {
  double head = by->head, scale = by->scale;
  KBP_UNROLL
  for (size_t at = 0; at < KBP_LEARN_TILE; at += KBP_LANES) {
    kbp_lanes top = kbp_lanes_load(row + at);
    kbp_lanes owed = scale * (head * top + kbp_lanes_load(self->products + at));
    kbp_lanes_store(row + at, top - head * owed);
    kbp_lanes_store(self->owed + at, owed);
  }
  self->owed_tail = by->tail;
}

/* Makes and applies the reflection that clears the strip's column `place`. */
KBP_INLINE void clear_column(strip *self, size_t place, reflector *made,
                             double *row) {
  double owed = self->owed[place], pivot = row[place];
  for (size_t i = 0; i < self->rows; i++)
    made->tail[i] = self->cells[i][place] - self->owed_tail[i] * owed;
  sweep(self, made->tail);
  double squares = self->products[place];
  double norm = sqrt(pivot * pivot + squares);
  made->head = pivot + copysign(norm, pivot);
  made->scale = squares < NEGLIGIBLE ? 0 : 1 / (norm * fabs(made->head));
  reflect(self, made, row);
  for (size_t cleared = 0; cleared < place; cleared++)
    row[cleared] = self->owed[cleared] = 0;
}

KBP_INLINE void load(strip *self, kbp_matrix block) {
  static const double nothing[KBP_SQUARES_BLOCK];
  for (size_t i = 0; i < self->rows; i++)
    memcpy(self->cells[i], kbp_matrix_row(block, i) + self->column,
           sizeof self->cells[i]);
  memset(self->owed, 0, sizeof self->owed);
  self->owed_tail = nothing;
}

KBP_INLINE void absorb_strip(kbp_squares *squares, strip *self) {
  size_t end = kbp_least(self->column + KBP_LEARN_TILE, squares->terms);
  load(self, squares->block);
  for (size_t term = 0; term < end; term++) {
    reflector *own = (void *)(squares->reflectors + term * (self->rows + 2));
    double *row = kbp_matrix_row(squares->triangle, term) + self->column;
    if (term >= self->column) {
      clear_column(self, term - self->column, own, row);
    } else if (own->scale != 0) {
      sweep(self, own->tail);
      reflect(self, own, row);
    }
  }
}

void KBP_LEVEL(kbp_squares_absorb)(kbp_squares *squares, size_t rows) {
  strip self;
  self.rows = rows;
  for (self.column = 0; self.column < squares->triangle.cols;
       self.column += KBP_LEARN_TILE)
    absorb_strip(squares, &self);
}
