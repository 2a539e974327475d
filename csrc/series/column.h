/* The bulk scan: columns of a grid, row by row, as numbers or as dates. It
 * pauses at each new shape until its caller supplies the form (see form.h).
 * Threads share the rows, but the pauses come in the order of the file. */
#ifndef KBP_SERIES_COLUMN_H
#define KBP_SERIES_COLUMN_H

#include "series/form.h"
#include "series/word.h"

enum { KBP_COLUMN_SLOTS = 512, KBP_COLUMN_FORMS = 128, KBP_COLUMN_PARTS = 8 };

/* A cell longer than KBP_FORM_MAX_LENGTH has the shape "long text". */
typedef struct {
  size_t length;
  uint64_t words[KBP_FORM_MAX_LENGTH / KBP_WORD];
} kbp_shape;

typedef struct {
  size_t number;
  double *values; /* receives one for each row; NaN where it is missing */
} kbp_column_target;

typedef struct {
  const kbp_grid *grid;
  const kbp_column_target *columns;
  size_t width, count; /* of columns, and of rows */
  const double *rows;  /* from 1; NULL for the first `count` */
  bool as_dates;
  int latest_year; /* see kbp_form_date */
  int threads;     /* at most KBP_COLUMN_PARTS are used */
} kbp_column_job;

/* A run of the job's rows, and the cell that its scan has come to. */
typedef struct {
  size_t row, column, end;
  kbp_status status;
} kbp_column_part;

typedef struct {
  kbp_column_job job;
  kbp_column_part parts[KBP_COLUMN_PARTS];
  int first_part,
      rounds;      /* the first that is unfinished; those run on threads */
  size_t row;      /* of the grid, from 0, at which the scan has stopped */
  kbp_shape shape; /* of the cell there */
  size_t form_count;
  uint8_t slots[KBP_COLUMN_SLOTS]; /* a hash table of places below, from 1 */
  struct {
    kbp_shape shape;
    kbp_form form;
  } known[KBP_COLUMN_FORMS];
} kbp_column;

void kbp_shape_of(kbp_cell cell, kbp_shape *shape);

void kbp_column_start(kbp_column *scan, kbp_column_job job);

/* Goes on. Returns KBP_DONE at the end, KBP_OK when `shape` needs a
 * form, and KBP_INVALID at an impossible date or a number out of range. */
kbp_status kbp_column_resume(kbp_column *scan);

/* Supplies the form of `shape`: as many letters as that has bytes, or none. */
void kbp_column_learn(kbp_column *scan, const char *letters, size_t length);

#endif
