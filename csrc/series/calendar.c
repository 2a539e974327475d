/* Days are counted in years that begin on 1 March, which puts the leap day
 * last and makes five months always 153 days (H. Hinnant, "chrono-Compatible
 * Low-Level Date Algorithms"). */
#include "series/calendar.h"

#include <string.h>

enum { DAYS_BEFORE_1970 = 719468, DAYS_IN_400_YEARS = 146097 };

static const char FORM[] = "0000-00-00 00:00:00";

static int days_in_month(int year, int month) {
  static const int days[] = {31, 28, 31, 30, 31, 30, 31, 31, 30, 31, 30, 31};
  if (month != 2)
    return days[month - 1];
  return 28 + (year % 4 == 0 && (year % 100 != 0 || year % 400 == 0));
}

static int days_before_year(int year) {
  return 365 * year + year / 4 - year / 100 + year / 400;
}

static int days_before_month(int months_after_march) {
  return (153 * months_after_march + 2) / 5;
}

static bool within(int value, int least, int most) {
  return value >= least && value <= most;
}

bool kbp_calendar_seconds(kbp_civil date, int64_t *seconds) {
  if (!within(date.year, 1, 9999) || !within(date.month, 1, 12) ||
      !within(date.day, 1, days_in_month(date.year, date.month)) ||
      !within(date.hour, 0, 23) || !within(date.minute, 0, 59) ||
      !within(date.second, 0, 59))
    return false;
  int64_t days = days_before_year(date.year - (date.month < 3)) +
                 days_before_month((date.month + 9) % 12) + date.day - 1;
  int time = (date.hour * 60 + date.minute) * 60 + date.second;
  *seconds = (days - DAYS_BEFORE_1970) * KBP_DAY + time;
  return true;
}

kbp_civil kbp_calendar_civil(int64_t seconds) {
  int time = (int)kbp_calendar_time_of_day(seconds);
  int days = (int)((seconds - time) / KBP_DAY) + DAYS_BEFORE_1970;
  int year = (int)(((int64_t)days + 2) * 400 / DAYS_IN_400_YEARS);
  year -= days_before_year(year) > days;
  days -= days_before_year(year);
  int month = (5 * days + 2) / 153;
  return (kbp_civil){.year = year + (month >= 10),
                     .month = (month + 2) % 12 + 1,
                     .day = days - days_before_month(month) + 1,
                     .hour = time / 3600,
                     .minute = time / 60 % 60,
                     .second = time % 60};
}

static int read_pair(const char *text) {
  return (text[0] - '0') * 10 + (text[1] - '0');
}

bool kbp_calendar_parse(const char *text, size_t length, int64_t *seconds) {
  if (length != KBP_DATE_LENGTH && length != KBP_DATE_TIME_LENGTH)
    return false;
  for (size_t i = 0; i < length; i++)
    if (FORM[i] == '0' ? !within(text[i], '0', '9') : text[i] != FORM[i])
      return false;
  kbp_civil date = {.year = read_pair(text) * 100 + read_pair(text + 2),
                    .month = read_pair(text + 5),
                    .day = read_pair(text + 8)};
  if (length == KBP_DATE_TIME_LENGTH) {
    date.hour = read_pair(text + 11);
    date.minute = read_pair(text + 14);
    date.second = read_pair(text + 17);
  }
  return kbp_calendar_seconds(date, seconds);
}

static void write_pair(char *text, int value) {
  text[0] = (char)('0' + value / 10);
  text[1] = (char)('0' + value % 10);
}

void kbp_calendar_format(int64_t seconds, char text[KBP_DATE_TIME_LENGTH]) {
  kbp_civil date = kbp_calendar_civil(seconds);
  memcpy(text, FORM, KBP_DATE_TIME_LENGTH);
  write_pair(text, date.year / 100);
  write_pair(text + 2, date.year % 100);
  write_pair(text + 5, date.month);
  write_pair(text + 8, date.day);
  write_pair(text + 11, date.hour);
  write_pair(text + 14, date.minute);
  write_pair(text + 17, date.second);
}
