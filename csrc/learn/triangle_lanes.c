/* A triangle is taken in bands of rows. A band is a rectangle, done in lanes,
 * and a small corner on the diagonal. */
#include "learn/triangle.h"

/* With several vectors, a band is cut into chunks that stay in the cache. */
enum { BAND = 8, CHUNK = 256 };

typedef struct {
  const void *rows[BAND]; /* a short band repeats its last row */
  size_t top, first, end; /* `top` is `first` rounded down to a whole band */
} band;

KBP_INLINE band band_of(kbp_triangle t, size_t first, size_t limit) {
  size_t top = first / BAND * BAND;
  band self = {.top = top, .first = first, .end = kbp_least(top + BAND, limit)};
  for (size_t i = 0; i < BAND; i++)
    self.rows[i] = kbp_triangle_at(t, kbp_least(first + i, self.end - 1), 0);
  return self;
}

KBP_INLINE kbp_lanes load(const void *row, size_t col, bool single) {
  if (!single)
    return kbp_lanes_load((const double *)row + col);
  kbp_floats narrow;
  memcpy(&narrow, (const float *)row + col, sizeof narrow);
#ifdef KBP_LEVEL_AVX2
  return _mm256_cvtps_pd(narrow); /* gcc would convert it half by half */
#else
  return __builtin_convertvector(narrow, kbp_lanes);
#endif
}

/* y[row] -= the product of that row with x, over the columns given. */
KBP_INLINE void gather(const band *self, bool single, size_t from, size_t to,
                       const double *x, double *y) {
  kbp_lanes sums[BAND] = {{0}};
  for (size_t col = from; col < to; col += KBP_LANES) {
    kbp_lanes values = kbp_lanes_load(x + col);
    KBP_UNROLL
    for (size_t i = 0; i < BAND; i++)
      sums[i] += values * load(self->rows[i], col, single);
  }
  KBP_UNROLL
  for (size_t i = 0; i < BAND; i++) {
    double lanes[KBP_MAX_LANES] = {0};
    kbp_lanes_store(lanes, sums[i]);
    if (self->first + i < self->end)
      y[self->first + i] -= (lanes[0] + lanes[2]) + (lanes[1] + lanes[3]);
  }
}

/* y -= the sum of x[row] times that row, over the columns given. */
KBP_INLINE void scatter(const band *self, bool single, size_t from, size_t to,
                        const double *x, double *y) {
  kbp_lanes scales[BAND];
  KBP_UNROLL
  for (size_t i = 0; i < BAND; i++)
    scales[i] =
        kbp_lanes_fill(self->first + i < self->end ? x[self->first + i] : 0);
  for (size_t col = from; col < to; col += KBP_LANES) {
    kbp_lanes even = kbp_lanes_load(y + col);
    kbp_lanes odd = scales[0] * load(self->rows[0], col, single);
    KBP_UNROLL
    for (size_t i = 1; i < BAND; i++) {
      kbp_lanes part = scales[i] * load(self->rows[i], col, single);
      if (i % 2)
        odd += part;
      else
        even -= part;
    }
    kbp_lanes_store(y + col, even - odd);
  }
}

typedef enum { GATHER = 1, SCATTER = 2 } direction;

KBP_INLINE void subtract_chunks(band self, bool single, unsigned directions,
                                kbp_matrix x, kbp_matrix y) {
  size_t chunk = x.rows > 1 ? CHUNK : self.top;
  for (size_t from = 0; from < self.top; from += chunk) {
    size_t to = kbp_least(from + chunk, self.top);
    for (size_t v = 0; v < x.rows; v++) {
      double *in = kbp_matrix_row(x, v), *out = kbp_matrix_row(y, v);
      if (directions & GATHER)
        gather(&self, single, from, to, in, out);
      if (directions & SCATTER)
        scatter(&self, single, from, to, in, out);
    }
  }
}

static void subtract_rectangle(kbp_triangle t, band self, unsigned directions,
                               kbp_matrix x, kbp_matrix y) {
  if (t.single)
    subtract_chunks(self, true, directions, x, y);
  else
    subtract_chunks(self, false, directions, x, y);
}

/* A corner is read once for all vectors, and its diagonal is inverted. */
typedef struct {
  double cells[BAND][BAND];
} corner;

KBP_INLINE void read_corner(kbp_triangle t, band self, corner *to) {
  for (size_t i = self.first - self.top; i < self.end - self.top; i++) {
    for (size_t j = 0; j <= i; j++)
      to->cells[i][j] = kbp_triangle_get(t, self.top + i, self.top + j);
    to->cells[i][i] = 1 / to->cells[i][i];
  }
}

static void forward_corner(kbp_triangle t, band self, kbp_matrix x) {
  corner own;
  read_corner(t, self, &own);
  for (size_t i = self.first - self.top; i < self.end - self.top; i++)
    for (size_t v = 0; v < x.rows; v++) {
      double *part = kbp_matrix_row(x, v) + self.top, rest = part[i];
      for (size_t j = 0; j < i; j++)
        rest -= own.cells[i][j] * part[j];
      part[i] = rest * own.cells[i][i];
    }
}

void KBP_LEVEL(kbp_triangle_forward)(kbp_triangle t, size_t first, size_t end,
                                     kbp_matrix x) {
  while (first < end) {
    band self = band_of(t, first, end);
    subtract_rectangle(t, self, GATHER, x, x);
    forward_corner(t, self, x);
    first = self.end;
  }
}

static void backward_corner(kbp_triangle t, band self, kbp_matrix x) {
  corner own;
  read_corner(t, self, &own);
  for (size_t size = self.end - self.top, j = size; j-- > 0;)
    for (size_t v = 0; v < x.rows; v++) {
      double *part = kbp_matrix_row(x, v) + self.top, rest = part[j];
      for (size_t i = size - 1; i > j; i--)
        rest -= own.cells[i][j] * part[i];
      part[j] = rest * own.cells[j][j];
    }
}

void KBP_LEVEL(kbp_triangle_backward)(kbp_triangle t, size_t end,
                                      kbp_matrix x) {
  while (end > 0) {
    band self = band_of(t, (end - 1) / BAND * BAND, end);
    backward_corner(t, self, x);
    subtract_rectangle(t, self, SCATTER, x, x);
    end = self.top;
  }
}

static void subtract_corner(kbp_triangle t, band self, const double *x,
                            double *y) {
  for (size_t row = self.top; row < self.end; row++) {
    for (size_t col = self.top; col < row; col++) {
      y[row] -= kbp_triangle_get(t, row, col) * x[col];
      y[col] -= kbp_triangle_get(t, row, col) * x[row];
    }
    y[row] -= kbp_triangle_get(t, row, row) * x[row];
  }
}

void KBP_LEVEL(kbp_triangle_subtract)(kbp_triangle t, size_t end, kbp_matrix x,
                                      kbp_matrix y) {
  for (size_t first = 0; first < end; first += BAND) {
    band self = band_of(t, first, end);
    subtract_rectangle(t, self, GATHER | SCATTER, x, y);
    for (size_t v = 0; v < x.rows; v++)
      subtract_corner(t, self, kbp_matrix_row(x, v), kbp_matrix_row(y, v));
  }
}
