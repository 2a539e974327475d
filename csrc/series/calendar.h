/* Dates as seconds from 1970-01-01 00:00:00, on the Gregorian calendar and in
 * no time zone. Years run from 1 to 9999. */
#ifndef KBP_SERIES_CALENDAR_H
#define KBP_SERIES_CALENDAR_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum {
  KBP_DAY = 86400,
  KBP_DATE_LENGTH = 10,      /* 2003-01-02 */
  KBP_DATE_TIME_LENGTH = 19, /* 2003-01-02 09:35:00 */
};

#define KBP_FIRST_SECOND (-62135596800.0)
#define KBP_LAST_SECOND 253402300799.0

typedef struct {
  int year, month, day, hour, minute, second;
} kbp_civil;

/* False if there is no such day or time. */
bool kbp_calendar_seconds(kbp_civil date, int64_t *seconds);

kbp_civil kbp_calendar_civil(int64_t seconds);

/* Reads a date in either of the two forms above, and in no other. */
bool kbp_calendar_parse(const char *text, size_t length, int64_t *seconds);

/* Writes the longer form, with no terminator. The shorter is its prefix. */
void kbp_calendar_format(int64_t seconds, char text[KBP_DATE_TIME_LENGTH]);

/* Seconds since midnight, before 1970 too. */
static inline int64_t kbp_calendar_time_of_day(int64_t seconds) {
  int64_t rest = seconds % KBP_DAY;
  return rest < 0 ? rest + KBP_DAY : rest;
}

#endif
