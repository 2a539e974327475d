#include "series/column.h"

#include <math.h>
#include <string.h>

static inline size_t count_words(const kbp_shape *shape) {
  return (shape->length + KBP_WORD - 1) / KBP_WORD;
}

static inline void take_shape(kbp_cell cell, kbp_shape *shape) {
  static const char LONG_TEXT[2 * KBP_WORD] = "long text";
  if (cell.length > KBP_FORM_MAX_LENGTH)
    cell = (kbp_cell){LONG_TEXT, strlen(LONG_TEXT)};
  shape->length = cell.length;
  for (size_t i = 0, left = cell.length; i < count_words(shape);
       i++, left -= KBP_WORD) {
    uint64_t word = kbp_word_load(cell.text + i * KBP_WORD);
    uint64_t digit_values = (kbp_word_find(word, '0', 10) >> 7) * 0x0F;
    uint64_t beyond = left < KBP_WORD ? UINT64_MAX << (8 * left) : 0;
    shape->words[i] = word & ~(digit_values | beyond);
  }
}

void kbp_shape_of(kbp_cell cell, kbp_shape *shape) {
  take_shape(cell, shape);
}

static inline bool same_shape(const kbp_shape *a, const kbp_shape *b) {
  if (a->length != b->length)
    return false;
  uint64_t differences = 0;
  for (size_t i = 0; i < count_words(a); i++)
    differences |= a->words[i] ^ b->words[i];
  return differences == 0;
}

/* The slot that holds the scan's shape, or the empty one where it belongs. */
static inline uint8_t *find_slot(kbp_column *scan) {
  uint64_t hash = 0;
  for (size_t i = 0; i < count_words(&scan->shape); i++)
    hash = (hash + scan->shape.words[i]) * UINT64_C(0x9E3779B97F4A7C15);
  for (size_t probe = hash >> 55;; probe++) {
    uint8_t *slot = &scan->slots[probe % KBP_COLUMN_SLOTS];
    if (!*slot || same_shape(&scan->known[*slot - 1].shape, &scan->shape))
      return slot;
  }
}

static void forget_forms(kbp_column *scan) {
  scan->form_count = 0;
  memset(scan->slots, 0, sizeof scan->slots);
}

void kbp_column_start(kbp_column *scan, kbp_column_job job) {
  scan->job = job;
  scan->done = 0;
  forget_forms(scan);
}

void kbp_column_learn(kbp_column *scan, const char *letters, size_t length) {
  if (scan->form_count == KBP_COLUMN_FORMS)
    forget_forms(scan);
  size_t place = scan->form_count++;
  *find_slot(scan) = (uint8_t)(place + 1);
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

/* In a wide table each row of a column is in another page, so the scan asks
 * ahead: first for where a cell starts, and later for its text. gcc would drop
 * a call to this as having no effect. */
__attribute__((always_inline)) static inline void
prefetch(const kbp_grid *grid, size_t row, size_t column) {
  enum { NEAR = 8, FAR = 24 };
  if (row + FAR >= grid->row_count)
    return;
  kbp_grid_row near = grid->rows[row + NEAR], far = grid->rows[row + FAR];
  if (column < near.cells && column < far.cells) {
    __builtin_prefetch(grid->starts + far.first + column);
    __builtin_prefetch(grid->text + grid->starts[near.first + column]);
  }
}

kbp_status kbp_column_resume(kbp_column *scan, const kbp_grid *grid) {
  const kbp_column_job job = scan->job;
  for (; scan->done < job.count; scan->done++) {
    size_t row = kbp_column_row(scan);
    prefetch(grid, row, job.column);
    kbp_cell cell = kbp_grid_cell(grid, row, job.column);
    take_shape(cell, &scan->shape);
    uint8_t place = *find_slot(scan);
    if (!place)
      return KBP_OK;
    const kbp_form *form = &scan->known[place - 1].form;
    if (!read_cell(&job, form, cell.text, &job.values[scan->done]))
      return KBP_INVALID;
  }
  return KBP_DONE;
}
