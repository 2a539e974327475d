#include "series/form.h"

#include <float.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "series/calendar.h"

/* The roles that take digits, then those that are only present or not. */
static const char LETTERS[] = "ifeYyQMDhmsHNX-~%AP<";

enum {
  WHOLE,
  FRACTION,
  EXPONENT,
  YEAR,
  SHORT_YEAR,
  QUARTER,
  MONTH,
  DAY,
  HOUR,
  MINUTE,
  SECOND,
  ZONE_HOUR,
  ZONE_MINUTE,
  SHEET_DAY,
  DIGIT_ROLES,
  NEGATIVE = DIGIT_ROLES,
  NEGATIVE_EXPONENT,
  PERCENT,
  MORNING,
  AFTERNOON,
  BEHIND_UTC,
  ROLES,
};

_Static_assert((int)ROLES == (int)KBP_FORM_ROLES && sizeof LETTERS == ROLES + 1,
               "every role has a letter and a count");

enum {
  EXACT_DIGITS = 19,    /* that fit in 64 bits */
  EXACT_POWER = 22,     /* of ten that is a double */
  FIELD_MOST = 1 << 30, /* above any field of a date, and any exponent */
  SHEET_DAY_OF_1970 = 25569,
};

static const int64_t YEAR_1600 = -11676096000, YEAR_2201 = 7289654400;

static const double POWERS_OF_TEN[EXACT_POWER + 1] = {
    1e0,  1e1,  1e2,  1e3,  1e4,  1e5,  1e6,  1e7,  1e8,  1e9,  1e10, 1e11,
    1e12, 1e13, 1e14, 1e15, 1e16, 1e17, 1e18, 1e19, 1e20, 1e21, 1e22};

static void add_digit(kbp_form *form, uint8_t role, uint8_t offset) {
  kbp_form_run *last = form->run_count ? &form->runs[form->run_count - 1] : 0;
  if (last && last->role == role && last->offset + last->length == offset &&
      last->length < KBP_WORD)
    last->length++;
  else
    form->runs[form->run_count++] = (kbp_form_run){role, offset, 1};
}

void kbp_form_compile(kbp_form *form, const char *letters, const char *shape,
                      size_t length) {
  *form = (kbp_form){.missing = length == 0, .month = 1};
  for (size_t i = 0; i < length; i++) {
    const char *found = memchr(LETTERS, letters[i], ROLES);
    uint8_t role = found ? (uint8_t)(found - LETTERS) : ROLES;
    if (letters[i] >= 1 && letters[i] <= 12)
      form->month = (uint8_t)letters[i];
    if (role == ROLES || (role < DIGIT_ROLES && shape[i] != '0'))
      continue;
    form->bytes[role]++;
    if (role < DIGIT_ROLES)
      add_digit(form, role, (uint8_t)i);
  }
  int places = form->bytes[FRACTION] + 2 * form->bytes[PERCENT];
  if (form->bytes[WHOLE] + places <= DBL_DIG && !form->bytes[EXPONENT])
    form->divisor = POWERS_OF_TEN[places] * (form->bytes[NEGATIVE] ? -1 : 1);
}

static int to_field(uint64_t value) {
  return value < FIELD_MOST ? (int)value : FIELD_MOST;
}

/* strtod rounds correctly, and with no decimal mark no locale can affect it. */
static double round_slowly(const kbp_form *form, const char *text, int power) {
  char digits[KBP_FORM_MAX_LENGTH + sizeof "e-2147483648"];
  size_t length = 0;
  for (size_t i = 0; i < form->run_count; i++) {
    kbp_form_run run = form->runs[i];
    if (run.role != EXPONENT) {
      memcpy(digits + length, text + run.offset, run.length);
      length += run.length;
    }
  }
  (void)snprintf(digits + length, sizeof digits - length, "e%d", power);
  return strtod(digits, NULL);
}

/* digits / 10^places, for digits past 2^53, as programs that print doubles
 * write them. The quotient by 5^places is taken to 63 or 64 bits, with the last
 * one set if anything remains, so that it rounds as the exact value does. */
static double divide_exactly(uint64_t digits, int places) {
  __extension__ typedef unsigned __int128 wide;
  uint64_t fives = (uint64_t)(POWERS_OF_TEN[places] / (double)(1 << places));
  int shift = 63 + __builtin_clzll(digits) - __builtin_clzll(fives);
  wide scaled = (wide)digits << shift;
  uint64_t quotient = (uint64_t)(scaled / fives);
  quotient |= (wide)quotient * fives != scaled;
  return ldexp((double)quotient, -shift - places);
}

static double magnitude(const kbp_form *form, const char *text) {
  uint64_t digits = 0, exponent = 0;
  for (size_t i = 0; i < form->run_count; i++) {
    if (form->runs[i].role == EXPONENT)
      exponent = kbp_form_append(exponent, form->runs[i], text);
    else
      digits = kbp_form_append(digits, form->runs[i], text);
  }
  int power = to_field(exponent) * (form->bytes[NEGATIVE_EXPONENT] ? -1 : 1);
  int places = form->bytes[FRACTION] + 2 * form->bytes[PERCENT] - power;
  if (form->bytes[WHOLE] + form->bytes[FRACTION] > EXACT_DIGITS ||
      abs(places) > EXACT_POWER)
    return round_slowly(form, text, -places);
  if (digits <= UINT64_C(1) << 53) /* one rounding of exact operands */
    return places < 0 ? (double)digits * POWERS_OF_TEN[-places]
                      : (double)digits / POWERS_OF_TEN[places];
  return places < 0 ? round_slowly(form, text, -places)
                    : divide_exactly(digits, places);
}

double kbp_form_any_number(const kbp_form *form, const char *text) {
  double value = magnitude(form, text);
  return form->bytes[NEGATIVE] ? -value : value;
}

static int read_year(const kbp_form *form, const uint64_t *fields, int latest) {
  if (form->bytes[SHORT_YEAR])
    return latest - (latest - to_field(fields[SHORT_YEAR])) % 100;
  return form->bytes[YEAR] ? to_field(fields[YEAR]) : 1970;
}

static int read_month(const kbp_form *form, const uint64_t *fields) {
  if (form->bytes[QUARTER])
    return fields[QUARTER] <= 4 ? 3 * (int)fields[QUARTER] - 2 : 0;
  return form->bytes[MONTH] ? to_field(fields[MONTH]) : form->month;
}

/* -1 for an hour that a twelve-hour clock lacks. */
static int read_hour(const kbp_form *form, const uint64_t *fields) {
  int hour = to_field(fields[HOUR]);
  if (!form->bytes[MORNING] && !form->bytes[AFTERNOON])
    return hour;
  return hour > 12 ? -1 : hour % 12 + (form->bytes[AFTERNOON] ? 12 : 0);
}

static bool read_civil(const kbp_form *form, const uint64_t *fields,
                       int latest_year, int64_t *seconds) {
  kbp_civil date = {.year = read_year(form, fields, latest_year),
                    .month = read_month(form, fields),
                    .day = form->bytes[DAY] ? to_field(fields[DAY]) : 1,
                    .hour = read_hour(form, fields),
                    .minute = to_field(fields[MINUTE]),
                    .second = to_field(fields[SECOND])};
  bool ends_day = date.hour == 24 && date.minute == 0 && date.second == 0;
  if (ends_day)
    date.hour = 0;
  if (fields[ZONE_HOUR] > 14 || fields[ZONE_MINUTE] > 59 ||
      !kbp_calendar_seconds(date, seconds))
    return false;
  int64_t ahead = (int64_t)(fields[ZONE_HOUR] * 60 + fields[ZONE_MINUTE]) * 60;
  *seconds +=
      (ends_day ? KBP_DAY : 0) - (form->bytes[BEHIND_UTC] ? -ahead : ahead);
  return true;
}

static int64_t read_sheet_day(const kbp_form *form, const uint64_t *fields) {
  int64_t days = to_field(fields[SHEET_DAY]) - SHEET_DAY_OF_1970;
  int places = form->bytes[FRACTION];
  double part = places > EXACT_DIGITS
                    ? 0
                    : (double)fields[FRACTION] / POWERS_OF_TEN[places];
  return days * KBP_DAY + llround(part * KBP_DAY);
}

bool kbp_form_date(const kbp_form *form, const char *text, int latest_year,
                   int64_t *seconds) {
  uint64_t fields[DIGIT_ROLES] = {0};
  for (size_t i = 0; i < form->run_count; i++) {
    kbp_form_run run = form->runs[i];
    fields[run.role] = kbp_form_append(fields[run.role], run, text);
  }
  if (form->bytes[WHOLE]) {
    if (fields[WHOLE] > INT64_MAX)
      return false;
    *seconds = (int64_t)fields[WHOLE] * (form->bytes[NEGATIVE] ? -1 : 1);
  } else if (form->bytes[SHEET_DAY]) {
    *seconds = read_sheet_day(form, fields);
  } else if (!read_civil(form, fields, latest_year, seconds)) {
    return false;
  }
  return *seconds >= YEAR_1600 && *seconds < YEAR_2201;
}
