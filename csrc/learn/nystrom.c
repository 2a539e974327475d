/* Randomly pivoted Cholesky, on a sample of the rows: each next center is drawn
 * in proportion to the part of k(x, x) that the centers so far do not explain.
 * Repeated rows are never drawn, and the factor comes with the choice. */
#include "learn/nystrom.h"

#include <stdlib.h>

#include "base/memory.h"
#include "base/random.h"

/* The sample has so many spare rows for each center, up to a limit. */
enum { SPARES_A_CENTER = 3, MOST_SPARES = 1000 };

/* Shares of k(x, x): what is left of an explained row, and the deficit that
 * rounding cannot account for. */
#define EXPLAINED 1e-9
#define INDEFINITE 1e-2

typedef struct {
  const kbp_kernel *kernel;
  kbp_random random;
  kbp_centers candidates;
  double *diagonal, *unexplained; /* one per candidate */
  kbp_matrix factor; /* a row per center so far, a column per candidate */
  size_t *chosen;
} selection;

/* Each row is as likely as any other, and none is taken twice. */
static kbp_status sample(selection *self, kbp_matrix x) {
  size_t wanted = self->factor.cols;
  for (size_t row = 0; row < x.rows && wanted > 0; row++) {
    double draw = kbp_random_uniform(&self->random) * (double)(x.rows - row);
    if (draw >= (double)wanted)
      continue;
    if (kbp_centers_add(&self->candidates, kbp_row_range(x, row, row + 1)) !=
        KBP_OK)
      return KBP_NOMEM;
    wanted--;
  }
  return KBP_OK;
}

static kbp_status find_diagonal(selection *self) {
  kbp_status status = KBP_OK;
  for (size_t i = 0; i < self->factor.cols && status == KBP_OK; i++) {
    double tile[KBP_LEARN_TILE] = {0};
    size_t place = i % KBP_LEARN_TILE;
    status = kbp_kernel_row(self->kernel, &self->candidates, i - place, i + 1,
                            kbp_matrix_row(self->candidates.points, i), tile);
    self->diagonal[i] = self->unexplained[i] = tile[place];
    if (status == KBP_OK && tile[place] < 0)
      status = KBP_SINGULAR;
  }
  return status;
}

/* A candidate, or their number when all are explained. */
static size_t draw(selection *self) {
  size_t count = self->factor.cols, drawn = count;
  double total = 0;
  for (size_t i = 0; i < count; i++)
    total += self->unexplained[i];
  double left = kbp_random_uniform(&self->random) * total;
  for (size_t i = 0; i < count && left >= 0; i++) {
    left -= self->unexplained[i];
    drawn = self->unexplained[i] > 0 ? i : drawn;
  }
  return drawn;
}

/* Scales the factor's new row, and takes off what it explains. */
static kbp_status explain(selection *self, double *row, double pivot) {
  bool definite = true;
  for (size_t i = 0; i < self->factor.cols; i++) {
    row[i] = self->unexplained[i] > 0 ? row[i] / pivot : 0;
    double left = self->unexplained[i] - row[i] * row[i];
    definite &= left >= -INDEFINITE * self->diagonal[i];
    self->unexplained[i] = left > EXPLAINED * self->diagonal[i] ? left : 0;
  }
  return definite ? KBP_OK : KBP_SINGULAR;
}

static kbp_status add_center(selection *self, size_t center) {
  size_t count = self->factor.cols, done = self->factor.rows++;
  double *row = kbp_matrix_row(self->factor, done);
  const double *x = kbp_matrix_row(self->candidates.points, center);
  kbp_status status =
      kbp_kernel_row(self->kernel, &self->candidates, 0, count, x, row);
  if (status != KBP_OK)
    return status;
  for (size_t i = 0; i < done; i++) {
    const double *earlier = kbp_matrix_row(self->factor, i);
    KBP_BEST(kbp_add_scaled)(row, -earlier[center], earlier, count);
  }
  self->chosen[done] = center;
  return explain(self, row, sqrt(self->unexplained[center]));
}

static kbp_status choose(selection *self, size_t rank, const kbp_poll *poll) {
  kbp_status status = find_diagonal(self);
  while (status == KBP_OK && self->factor.rows < rank) {
    size_t center = draw(self);
    if (center == self->factor.cols)
      return self->factor.rows > 0 ? KBP_OK : KBP_SINGULAR;
    status = kbp_poll_proceed(poll, (double)self->factor.rows, (double)rank)
                 ? add_center(self, center)
                 : KBP_STOPPED;
  }
  return status;
}

static kbp_status adopt(kbp_model *model, const selection *self, double scale) {
  size_t terms = self->factor.rows;
  kbp_status status = kbp_squares_start(&model->squares, terms, model->outputs);
  for (size_t term = 0; term < terms && status == KBP_OK; term++) {
    const double *from = kbp_matrix_row(self->factor, term);
    double *to = kbp_matrix_row(model->squares.triangle, term);
    for (size_t col = term; col < terms; col++)
      to[col] = scale * from[self->chosen[col]];
    size_t center = self->chosen[term];
    kbp_matrix point =
        kbp_row_range(self->candidates.points, center, center + 1);
    status = kbp_centers_add(&model->centers, point);
  }
  return status;
}

kbp_status kbp_nystrom_start(kbp_model *model, kbp_matrix x, double scale,
                             const kbp_poll *poll) {
  size_t rank = model->settings.rank;
  size_t spares = kbp_least(SPARES_A_CENTER * rank, MOST_SPARES);
  size_t count = kbp_least(x.rows, rank + spares);
  selection self = {
      .kernel = &model->settings.kernel,
      .random = kbp_random_start(model->settings.seed, 0),
      .diagonal = kbp_alloc(count, sizeof(double)),
      .unexplained = kbp_alloc(count, sizeof(double)),
      .factor = {0, count, kbp_alloc(rank * count, sizeof(double))},
      .chosen = kbp_alloc(rank, sizeof(size_t))};
  bool made =
      self.diagonal && self.unexplained && self.factor.data && self.chosen;
  kbp_status status = made ? sample(&self, x) : KBP_NOMEM;
  if (status == KBP_OK)
    status = choose(&self, rank, poll);
  if (status == KBP_OK)
    status = adopt(model, &self, scale);
  kbp_centers_free(&self.candidates);
  free(self.diagonal);
  free(self.unexplained);
  free(self.factor.data);
  free(self.chosen);
  return status;
}
