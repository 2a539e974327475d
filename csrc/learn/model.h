/* Regression models: exact and low-rank kernel ridge, and least squares. */
#ifndef KBP_LEARN_MODEL_H
#define KBP_LEARN_MODEL_H

#include "learn/examples.h"
#include "learn/kernel.h"
#include "learn/squares.h"
#include "learn/triangle.h"

enum {
  KBP_MAX_EXACT_ROWS = 30000,
  KBP_MAX_COLUMNS = 4096, /* inputs, outputs, and the rank */
};

typedef struct {
  double lambda;
  bool linear, intercept; /* least squares on the inputs, with no kernel */
  kbp_kernel kernel;
  size_t rank; /* the most centers, or 0 for no limit */
  uint64_t seed;
} kbp_model_settings;

/* What an exact model needs to take more rows. */
typedef struct {
  kbp_example_store store;
  kbp_triangle factor;
  kbp_matrix forward; /* inverse(factor) targets; `cols` is the rows' room */
  size_t factored;    /* the rows of both that are done */
} kbp_exact;

/* Start with zeros and the settings. */
typedef struct {
  kbp_model_settings settings;
  size_t inputs, outputs;
  kbp_centers centers;     /* for least squares, the origin of the inputs */
  kbp_matrix coefficients; /* a row per output */
  size_t coefficient_capacity;
  bool solved; /* whether the coefficients know of every row */
  kbp_exact exact;
  kbp_squares squares; /* what the other models need to take more rows */
} kbp_model;

static inline bool kbp_model_is_exact(const kbp_model *model) {
  return model->squares.terms == 0;
}

/* Whether these settings fit so many rows exactly. */
static inline bool kbp_model_keeps_rows(const kbp_model_settings *settings,
                                        size_t rows) {
  return !settings->linear && (!settings->rank || rows <= settings->rank);
}

/* Each function below may return KBP_NOMEM, KBP_STOPPED, or KBP_NOT_FINITE
 * for an overflow. The first two may return KBP_SINGULAR, and KBP_TOO_LARGE
 * past KBP_MAX_EXACT_ROWS. */

/* Fits a new model, to at least one row that has weight. After a failure it
 * can only be freed. */
kbp_status kbp_model_fit(kbp_model *model, kbp_examples examples,
                         const kbp_poll *poll);

/* Adds rows, or on failure none. */
kbp_status kbp_model_append(kbp_model *model, kbp_examples examples,
                            const kbp_poll *poll);

/* Brings the coefficients up to date. */
kbp_status kbp_model_solve(kbp_model *model);

/* Writes a row of `out` for each row of `x`. */
kbp_status kbp_model_predict(kbp_model *model, kbp_matrix x, kbp_matrix out,
                             const kbp_poll *poll);

/* Likewise, but with the coefficients as they stand, and no check. */
kbp_status kbp_model_apply(const kbp_model *model, kbp_matrix x, kbp_matrix out,
                           const kbp_poll *poll);

/* The parts of a solved model. An exact one has its examples; the others have
 * their centers as `examples.x`, and a triangle. */
typedef struct {
  kbp_examples examples;
  kbp_matrix coefficients, triangle;
} kbp_model_parts;

kbp_model_parts kbp_model_view(const kbp_model *model);

/* Fills a new model. Returns KBP_INVALID if the shapes disagree. */
kbp_status kbp_model_restore(kbp_model *model, kbp_model_parts parts);

/* Shapes the coefficients for `terms` terms, and leaves them to be written. */
kbp_status kbp_model_reserve(kbp_model *model, size_t terms);

/* About how many bytes it holds. */
size_t kbp_model_bytes(const kbp_model *model);

void kbp_model_free(kbp_model *model);

#endif
