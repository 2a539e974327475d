/* Reads a cell by its form.
 *
 * A cell's shape is its text with every digit turned to 0, and a column has few
 * shapes. The grammars in lua/kbp/data run once for each, and give a form: a
 * string as long as the shape, whose letters say what each byte means. So
 * "00/00/0000 0:00 PM" may have the form "DD MM YYYY h mm P ".
 *
 *   numbers  i whole digit, f fraction digit, e exponent digit, - negative,
 *            ~ negative exponent, % hundredths
 *   dates    Y year, y two-digit year, Q quarter, M month, D day,
 *            a byte from 1 to 12: that month
 *   times    h hour, m minute, s second, A morning, P afternoon,
 *            H and N hours and minutes ahead of UTC, < behind it
 *   counts   i seconds from 1970, - before it; X spreadsheet day, f fraction
 *
 * Any other byte is skipped. An empty form stands for a missing value. */
#ifndef KBP_SERIES_FORM_H
#define KBP_SERIES_FORM_H

#include "series/grid.h"
#include "series/word.h"

enum {
  KBP_FORM_MAX_LENGTH = 64,
  KBP_FORM_ROLES = 20,
};

/* Up to a word of digits with one meaning. */
typedef struct {
  uint8_t role, offset, length;
} kbp_form_run;

typedef struct {
  double divisor; /* of a short number's digits, with its sign; or 0 */
  bool missing;
  uint8_t month, run_count;
  uint8_t bytes[KBP_FORM_ROLES]; /* how many have each role */
  kbp_form_run runs[KBP_FORM_MAX_LENGTH];
} kbp_form;

/* Compiles the letters for a shape. Both have `length` bytes, at most
 * KBP_FORM_MAX_LENGTH. */
void kbp_form_compile(kbp_form *form, const char *letters, const char *shape,
                      size_t length);

/* The nearest double to a cell of this form, under any locale. It is infinite
 * if the number is too large. */
double kbp_form_any_number(const kbp_form *form, const char *text);

/* Appends a run's digits to `value`, modulo 2^64. */
static inline uint64_t kbp_form_append(uint64_t value, kbp_form_run run,
                                       const char *text) {
  static const uint32_t scales[KBP_WORD + 1] = {
      1, 10, 100, 1000, 10000, 100000, 1000000, 10000000, 100000000};
  return value * scales[run.length] +
         kbp_word_digits(kbp_word_load(text + run.offset), run.length);
}

/* As kbp_form_any_number, and faster for a short number. */
static inline double kbp_form_number(const kbp_form *form, const char *text) {
  if (form->divisor == 0)
    return kbp_form_any_number(form, text);
  uint64_t digits = 0;
  for (size_t i = 0; i < form->run_count; i++)
    digits = kbp_form_append(digits, form->runs[i], text);
  return (double)(int64_t)digits / form->divisor;
}

/* Seconds from 1970; false if there is no such date from 1600 to 2200. A form
 * with no date reads as a time on 1970-01-01. A two-digit year is the latest
 * one up to `latest_year`. */
bool kbp_form_date(const kbp_form *form, const char *text, int latest_year,
                   int64_t *seconds);

#endif
