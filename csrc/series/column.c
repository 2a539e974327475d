#include "series/column.h"

#include <math.h>
#include <string.h>

#include "base/platform.h"

enum {
  THREADED_ROUNDS = 64
}; /* after which a pause is not worth new threads */

/* Shapes are taken in whole pairs of words, with zeros past the end. */
static inline void take_shape(kbp_cell cell, kbp_shape *shape) {
  static const char LONG_TEXT[sizeof(kbp_bytes)] = "long text";
  const kbp_bytes places = {0, 1, 2,  3,  4,  5,  6,  7,
                            8, 9, 10, 11, 12, 13, 14, 15};
  if (cell.length > KBP_FORM_MAX_LENGTH)
    cell = (kbp_cell){LONG_TEXT, strlen(LONG_TEXT)};
  shape->length = cell.length;
  for (size_t at = 0; at < cell.length; at += sizeof(kbp_bytes)) {
    kbp_bytes bytes = kbp_bytes_load(cell.text + at), values = bytes - '0';
    bytes -= values & (kbp_bytes)(values < 10);
    bytes &= (kbp_bytes)(places < (unsigned char)(cell.length - at));
    memcpy(shape->words + at / KBP_WORD, &bytes, sizeof bytes);
  }
}

void kbp_shape_of(kbp_cell cell, kbp_shape *shape) {
  take_shape(cell, shape);
}

static inline bool same_shape(const kbp_shape *a, const kbp_shape *b) {
  if (a->length != b->length)
    return false;
  uint64_t differences = 0;
  for (size_t i = 0; i * KBP_WORD < a->length; i += 2)
    differences |=
        (a->words[i] ^ b->words[i]) | (a->words[i + 1] ^ b->words[i + 1]);
  return differences == 0;
}

/* The slot that holds a shape, or the empty one where it belongs. */
static inline uint8_t *find_slot(kbp_column *scan, const kbp_shape *shape) {
  uint64_t hash = 0;
  for (size_t i = 0; i * KBP_WORD < shape->length; i += 2)
    hash = (hash + shape->words[i] + 3 * shape->words[i + 1]) *
           UINT64_C(0x9E3779B97F4A7C15);
  for (size_t probe = hash >> 55;; probe++) {
    uint8_t *slot = &scan->slots[probe % KBP_COLUMN_SLOTS];
    if (!*slot || same_shape(&scan->known[*slot - 1].shape, shape))
      return slot;
  }
}

static void forget_forms(kbp_column *scan) {
  scan->form_count = 0;
  memset(scan->slots, 0, sizeof scan->slots);
}

void kbp_column_start(kbp_column *scan, kbp_column_job job) {
  job.threads = job.threads < KBP_COLUMN_PARTS ? job.threads : KBP_COLUMN_PARTS;
  scan->job = job;
  scan->first_part = scan->rounds = 0;
  for (size_t i = 0, parts = (size_t)job.threads; i < parts; i++)
    scan->parts[i] = (kbp_column_part){.row = job.count * i / parts,
                                       .end = job.count * (i + 1) / parts};
  forget_forms(scan);
}

void kbp_column_learn(kbp_column *scan, const char *letters, size_t length) {
  if (scan->form_count == KBP_COLUMN_FORMS)
    forget_forms(scan);
  size_t place = scan->form_count++;
  *find_slot(scan, &scan->shape) = (uint8_t)(place + 1);
  scan->known[place].shape = scan->shape;
  kbp_form_compile(&scan->known[place].form, letters,
                   (const char *)scan->shape.words, length);
}

static inline bool read_cell(const kbp_column_job *job, const kbp_form *form,
                             const char *text, double *value) {
  if (form->missing) {
    *value = NAN;
    return true;
  }
  if (!job->as_dates) {
    *value = kbp_form_number(form, text);
    return isfinite(*value);
  }
  int64_t seconds = 0;
  bool exists = kbp_form_date(form, text, job->latest_year, &seconds);
  *value = (double)seconds;
  return exists;
}

static inline size_t grid_row(const kbp_column_job *job, size_t row) {
  return job->rows ? (size_t)job->rows[row] - 1 : row;
}

static inline kbp_status scan_part(kbp_column *scan, kbp_column_part *at) {
  const kbp_column_job job = scan->job;
  for (; at->row < at->end; at->row++, at->column = 0) {
    size_t row = grid_row(&job, at->row);
    for (; at->column < job.width; at->column++) {
      kbp_column_target column = job.columns[at->column];
      kbp_cell cell = kbp_grid_cell(job.grid, row, column.number);
      kbp_shape shape;
      take_shape(cell, &shape);
      uint8_t place = *find_slot(scan, &shape);
      if (!place)
        return KBP_OK;
      const kbp_form *form = &scan->known[place - 1].form;
      if (!read_cell(&job, form, cell.text, &column.values[at->row]))
        return KBP_INVALID;
    }
  }
  return KBP_DONE;
}

/* Works on a copy, as the parts share a cache line. */
static void work(void *context, int worker) {
  kbp_column *scan = context;
  kbp_column_part part = scan->parts[scan->first_part + worker];
  part.status = scan_part(scan, &part);
  scan->parts[scan->first_part + worker] = part;
}

kbp_status kbp_column_resume(kbp_column *scan) {
  const kbp_column_job *job = &scan->job;
  for (; scan->first_part < job->threads; scan->first_part++) {
    const kbp_column_part *part = &scan->parts[scan->first_part];
    int left = job->threads - scan->first_part;
    if (left > 1 && scan->form_count > 0 && scan->rounds < THREADED_ROUNDS) {
      scan->rounds++;
      kbp_platform_run(left, work, scan);
    } else {
      work(scan, 0);
    }
    if (part->status != KBP_DONE) {
      scan->row = grid_row(job, part->row);
      size_t column = job->columns[part->column].number;
      take_shape(kbp_grid_cell(job->grid, scan->row, column), &scan->shape);
      return part->status;
    }
  }
  return KBP_DONE;
}
