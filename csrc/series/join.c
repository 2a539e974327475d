#include "series/join.h"

#include <math.h>
#include <string.h>

#include "base/platform.h"

static size_t rising_run(const double *seconds, size_t count) {
  size_t length = count > 0;
  while (length < count && seconds[length] >= seconds[length - 1])
    length++;
  return length;
}

static void reverse(double *seconds, size_t count) {
  for (size_t i = 0; i < count / 2; i++) {
    double kept = seconds[i];
    seconds[i] = seconds[count - 1 - i];
    seconds[count - 1 - i] = kept;
  }
}

static void reverse_falling_runs(double *seconds, size_t count) {
  for (size_t first = 0, end = 1; first < count; first = end++) {
    while (end < count && seconds[end] <= seconds[end - 1])
      end++;
    reverse(seconds + first, end - first);
  }
}

/* Merges seconds[0, middle) with seconds[middle, end), less the repeats. */
static size_t merge(const double *seconds, size_t middle, size_t end,
                    double *merged) {
  size_t count = 0;
  for (size_t left = 0, right = middle; left < middle || right < end;) {
    bool from_left =
        right == end || (left < middle && seconds[left] <= seconds[right]);
    double next = seconds[from_left ? left++ : right++];
    if (count == 0 || next != merged[count - 1])
      merged[count++] = next;
  }
  return count;
}

size_t kbp_join_distinct(double *seconds, size_t count, double *scratch) {
  reverse_falling_runs(seconds, count);
  for (size_t merges = 2; merges > 1;) {
    size_t kept = 0;
    merges = 0;
    for (size_t first = 0; first < count; merges++) {
      const double *run = seconds + first;
      size_t middle = rising_run(run, count - first);
      size_t end = middle + rising_run(run + middle, count - first - middle);
      kept += merge(run, middle, end, scratch + kept);
      first += end;
    }
    count = kept;
    memcpy(seconds, scratch, count * sizeof *seconds);
  }
  return count;
}

/* The place of a date on the axis. Rows mostly come in order, one way or the
 * other, so the neighbours of the last place are tried first. */
static inline size_t locate(const kbp_join *join, double date, size_t last) {
  if (last + 1 < join->date_count && join->axis[last + 1] == date)
    return last + 1;
  if (last > 0 && join->axis[last - 1] == date)
    return last - 1;
  size_t low = 0, high = join->date_count - 1;
  while (low < high) {
    size_t middle = low + (high - low) / 2;
    if (join->axis[middle] < date)
      low = middle + 1;
    else
      high = middle;
  }
  return low;
}

static bool count_track(kbp_join *join, size_t index,
                        kbp_join_conflict *conflict) {
  kbp_track *track = &join->tracks[index];
  size_t priced = 0;
  for (size_t row = 0, place = 0; row < track->count; row++) {
    place = locate(join, track->seconds[row], place);
    kbp_join_slot *slot = &join->slots[place];
    if (isnan(track->values[row]))
      continue;
    if (slot->track != index + 1) {
      *slot = (kbp_join_slot){slot->holders + 1, (uint32_t)index + 1,
                              (uint32_t)row};
      priced++;
    } else if (track->values[slot->row] != track->values[row]) {
      *conflict = (kbp_join_conflict){index, slot->row, row};
      return false;
    }
  }
  track->priced = priced;
  return true;
}

bool kbp_join_count(kbp_join *join, size_t *common,
                    kbp_join_conflict *conflict) {
  for (size_t index = 0; index < join->track_count; index++)
    if (!count_track(join, index, conflict))
      return false;
  *common = 0;
  for (size_t place = 0; place < join->date_count; place++)
    if (join->slots[place].holders == join->track_count)
      join->slots[place].row = (uint32_t)(*common)++;
  return true;
}

typedef struct {
  const kbp_join *join;
  kbp_matrix values;
  size_t threads;
} filling;

/* Fills a worker's share of the columns. */
static void fill_columns(void *context, int worker) {
  const filling *job = context;
  const kbp_join *join = job->join;
  size_t index = join->track_count * (size_t)worker / job->threads;
  size_t end = join->track_count * ((size_t)worker + 1) / job->threads;
  for (; index < end; index++) {
    const kbp_track *track = &join->tracks[index];
    for (size_t row = 0, place = 0; row < track->count; row++) {
      place = locate(join, track->seconds[row], place);
      kbp_join_slot slot = join->slots[place];
      if (slot.holders == join->track_count && !isnan(track->values[row]))
        kbp_matrix_row(job->values, slot.row)[index] = track->values[row];
    }
  }
}

void kbp_join_fill(kbp_join *join, double *seconds, kbp_matrix values,
                   int threads) {
  for (size_t place = 0; place < join->date_count; place++)
    if (join->slots[place].holders == join->track_count)
      *seconds++ = join->axis[place];
  threads = (size_t)threads < join->track_count ? threads : 1;
  kbp_platform_run(threads, fill_columns,
                   &(filling){join, values, (size_t)threads});
}
