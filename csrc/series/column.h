/* The bulk scan: one column of a grid, as numbers or as dates. It pauses at
 * each new shape until its caller supplies the form (see form.h). */
#ifndef KBP_SERIES_COLUMN_H
#define KBP_SERIES_COLUMN_H

#include "series/form.h"
#include "series/word.h"

enum { KBP_COLUMN_SLOTS = 512, KBP_COLUMN_FORMS = 128 };

/* A cell longer than KBP_FORM_MAX_LENGTH has the shape "long text". */
typedef struct {
  size_t length;
  uint64_t words[KBP_FORM_MAX_LENGTH / KBP_WORD];
} kbp_shape;

typedef struct {
  size_t column, count;
  const double *rows; /* the rows to read, from 1; NULL for the first `count` */
  bool as_dates;
  int latest_year; /* see kbp_form_date */
  double *values;  /* receives `count`; NaN where a value is missing */
} kbp_column_job;

typedef struct {
  kbp_column_job job;
  size_t done;     /* values written so far */
  kbp_shape shape; /* of the cell that the scan has stopped at */
  size_t form_count;
  uint8_t slots[KBP_COLUMN_SLOTS]; /* a hash table of places below, from 1 */
  struct {
    kbp_shape shape;
    kbp_form form;
  } known[KBP_COLUMN_FORMS];
} kbp_column;

void kbp_shape_of(kbp_cell cell, kbp_shape *shape);

void kbp_column_start(kbp_column *scan, kbp_column_job job);

/* Goes on from `done`. Returns KBP_DONE at the end, KBP_OK when `shape` needs a
 * form, and KBP_INVALID at an impossible date or a number out of range. */
kbp_status kbp_column_resume(kbp_column *scan, const kbp_grid *grid);

/* Supplies the form of `shape`: as many letters as that has bytes, or none. */
void kbp_column_learn(kbp_column *scan, const char *letters, size_t length);

/* The row, from 0, that the scan has stopped at. */
static inline size_t kbp_column_row(const kbp_column *scan) {
  return scan->job.rows ? (size_t)scan->job.rows[scan->done] - 1 : scan->done;
}

#endif
