#include "learn/squares.h"

#include <stdlib.h>

#include "base/memory.h"

/* A term is spanned by earlier ones if no more than this share of it is new. */
#define SPANNED 1e-11

kbp_status kbp_squares_start(kbp_squares *squares, size_t terms,
                             size_t outputs) {
  size_t width = kbp_whole_tiles(terms + outputs);
  size_t row_size = width * sizeof(double);
  *squares = (kbp_squares){
      terms,
      outputs,
      {terms, width, kbp_alloc_zero(terms, row_size)},
      {KBP_SQUARES_BLOCK, width, kbp_alloc_zero(KBP_SQUARES_BLOCK, row_size)},
      kbp_alloc(terms, (KBP_SQUARES_BLOCK + 2) * sizeof(double))};
  bool made =
      squares->triangle.data && squares->block.data && squares->reflectors;
  return made ? KBP_OK : KBP_NOMEM;
}

void kbp_squares_free(kbp_squares *squares) {
  free(squares->triangle.data);
  free(squares->block.data);
  free(squares->reflectors);
  *squares = (kbp_squares){0};
}

void kbp_squares_copy(kbp_squares *to, const kbp_squares *from) {
  memcpy(to->triangle.data, from->triangle.data,
         from->terms * from->triangle.cols * sizeof(double));
}

kbp_status kbp_squares_merge(kbp_squares *squares, kbp_matrix triangle,
                             double scale, const kbp_poll *poll) {
  for (size_t first = 0; first < triangle.rows; first += KBP_SQUARES_BLOCK) {
    if (!kbp_poll_proceed(poll, (double)first, (double)triangle.rows))
      return KBP_STOPPED;
    size_t rows = kbp_least(KBP_SQUARES_BLOCK, triangle.rows - first);
    const double *from = kbp_matrix_row(triangle, first);
    for (size_t i = 0; i < rows * triangle.cols; i++)
      squares->block.data[i] = scale * from[i];
    KBP_BEST(kbp_squares_absorb)(squares, rows);
  }
  return KBP_OK;
}

/* The first spanned term from `term` on, or the number of terms. `bounds` has
 * each column's largest magnitude in the rows before `term`, and is kept so. */
static size_t next_spanned(const kbp_squares *squares, size_t term,
                           double *bounds) {
  for (; term < squares->terms; term++) {
    const double *row = kbp_matrix_row(squares->triangle, term) + term;
    if (fabs(row[0]) <= SPANNED * bounds[term])
      break;
    KBP_BEST(kbp_raise_bounds)(bounds + term, row, squares->terms - term);
  }
  return term;
}

/* Hands what a term's row says of later terms to their rows, and leaves in its
 * place the equation "this coefficient is zero". */
static void drop_term(kbp_squares *squares, size_t term) {
  double *row = kbp_matrix_row(squares->triangle, term);
  size_t row_size = squares->triangle.cols * sizeof *row;
  row[term] = 0;
  memcpy(squares->block.data, row, row_size);
  memset(row, 0, row_size);
  KBP_BEST(kbp_squares_absorb)(squares, 1);
  row[term] = 1;
}

static void substitute(const kbp_squares *squares, kbp_matrix coefficients) {
  size_t terms = squares->terms;
  for (size_t term = terms; term-- > 0;) {
    const double *row = kbp_matrix_row(squares->triangle, term);
    size_t next = term + 1;
    for (size_t output = 0; output < squares->outputs; output++) {
      double *x = kbp_matrix_row(coefficients, output);
      double known = KBP_BEST(kbp_dot)(row + next, x + next, terms - next);
      x[term] = (row[terms + output] - known) / row[term];
    }
  }
}

/* Works on a copy, as later rows may yet tell the spanned terms apart. */
static kbp_status solve_spanned(const kbp_squares *squares, size_t term,
                                double *bounds, kbp_matrix coefficients) {
  kbp_squares copy;
  kbp_status status =
      kbp_squares_start(&copy, squares->terms, squares->outputs);
  if (status == KBP_OK) {
    kbp_squares_copy(&copy, squares);
    for (; term < copy.terms; term = next_spanned(&copy, term + 1, bounds))
      drop_term(&copy, term);
    substitute(&copy, coefficients);
  }
  kbp_squares_free(&copy);
  return status;
}

kbp_status kbp_squares_solve(const kbp_squares *squares,
                             kbp_matrix coefficients) {
  double *bounds = squares->reflectors;
  memset(bounds, 0, squares->terms * sizeof *bounds);
  size_t spanned = next_spanned(squares, 0, bounds);
  if (spanned < squares->terms)
    return solve_spanned(squares, spanned, bounds, coefficients);
  substitute(squares, coefficients);
  return KBP_OK;
}
