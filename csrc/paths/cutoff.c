#include "paths/cutoff.h"

enum {
  GROWTH = 64,       /* the most that one probe aims to multiply the count */
  OVERSHOOT = 4,     /* a pass gives up at this many times k */
  BAND_PER_STEM = 2, /* routes that can be binned for the cost of a stem */
  BAND_STEMS = 64,   /* binned at a time */
  HEAD_COST = 4,     /* in stems */
  PROBES = 3,
};

void kbp_cutoff_start(kbp_cutoff *cutoff, int64_t k) {
  cutoff->k = k;
  cutoff->earlier = cutoff->low = (kbp_census){-1, 0};
  cutoff->high = (kbp_census){KBP_NO_SLACK, 0};
  cutoff->probes_left = PROBES;
  cutoff->ties = cutoff->stems = 0;
  cutoff->passing = false;
}

/* Passes */

/* Once more than k routes are found, the top bin cannot be wholly among them,
 * and the pass stops counting it. */
static void drop_top_bin(kbp_cutoff *c) {
  int64_t top = (c->walker.bound - c->base - 1) >> c->shift;
  c->high = (kbp_census){c->walker.bound, 0};
  c->found -= c->bins[top];
  c->walker.bound = c->base + (top << c->shift);
}

static inline void count_stem(kbp_cutoff *c, const kbp_list *endings,
                              int64_t slack) {
  int64_t room = c->base - slack, most = c->walker.bound - slack;
  size_t count = kbp_list_within(endings, room);
  for (; count < endings->count && endings->slack[count] <= most; count++)
    c->bins[(endings->slack[count] - room - 1) >> c->shift]++;
  c->found += (int64_t)count;
  while (c->found > c->k && c->walker.bound > c->base)
    drop_top_bin(c);
}

/* Counts some of the head's stems, and returns the work that it took. */
static int64_t count_stems(kbp_cutoff *c, const kbp_split *split) {
  const kbp_list *middles = c->middles;
  int64_t slack = c->walker.slack, before = c->found;
  size_t first = c->middle,
         end = kbp_list_within(middles, c->walker.bound - slack);
  bool is_probe = c->walker.bound == c->base;
  if (!is_probe && end > first + BAND_STEMS)
    end = c->middle += BAND_STEMS;
  else
    c->middles = NULL;
  for (size_t i = first; i < end; i++)
    count_stem(c, kbp_split_endings(split, middles, i),
               slack + middles->slack[i]);
  int64_t stems = end > first ? (int64_t)(end - first) : 0;
  c->stems += stems;
  /* A band that holds most of the routes bins each of them. */
  bool is_wide = !is_probe && c->k - c->low.count > c->low.count;
  return HEAD_COST + stems +
         (is_wide && c->found > before ? c->found - before : 0);
}

static void end_pass(kbp_cutoff *c, bool complete) {
  kbp_census census = {c->walker.bound, complete ? c->found : 0};
  c->passing = false;
  if (c->found > c->k) {
    c->high = census;
  } else if (census.slack > c->low.slack) {
    c->earlier = c->low;
    c->low = census;
  }
}

static void continue_pass(kbp_cutoff *c, const kbp_split *split,
                          int64_t *budget) {
  while (*budget > 0 && c->passing) {
    if (c->found > OVERSHOOT * c->k) {
      end_pass(c, false);
    } else if (c->middles) {
      *budget -= count_stems(c, split);
    } else if (kbp_walker_next(&c->walker)) {
      c->middles = kbp_split_middles(split, &c->walker);
      c->middle = 0;
    } else {
      end_pass(c, true);
    }
  }
}

static void start_pass(kbp_cutoff *c, const kbp_split *split, int64_t base,
                       int64_t bound) {
  c->passing = true;
  c->walker = kbp_split_heads(split, split->taken, bound);
  c->middles = NULL;
  c->base = base;
  c->found = c->stems = c->shift = 0;
  if (bound == base)
    return;
  while ((bound - base - 1) >> c->shift >= KBP_CUTOFF_BINS)
    c->shift++;
  memset(c->bins, 0, sizeof c->bins);
}

/* Choosing the next pass */

/* The slack at which there should be `count` routes. Like the partitions of a
 * number, they multiply as the exponential of its square root. */
static int64_t estimate(const kbp_cutoff *c, const kbp_detours *map,
                        double count) {
  kbp_census from = c->low, other = c->high.count ? c->high : c->earlier;
  double slack = (double)from.slack;
  if (other.count == 0 || other.count == from.count) {
    slack += 4 * (slack - (double)other.slack);
  } else {
    double root = sqrt(slack),
           rise = log((double)other.count / (double)from.count);
    root += (sqrt((double)other.slack) - root) *
            log(count / (double)from.count) / rise;
    slack = fmin(root * root, 4 * slack);
  }
  int64_t least = from.slack + 1;
  if (from.slack == map->reach && from.slack >= kbp_detours_longest(map))
    least = map->beyond;
  int64_t guess = (int64_t)slack > least ? (int64_t)slack : least;
  return guess < c->high.slack ? guess : c->high.slack - 1;
}

/* The map is built a little past the bound, so that it lasts. */
static kbp_status aim_pass(kbp_cutoff *c, kbp_split *split) {
  double k = (double)c->k, low = (double)c->low.count;
  int64_t gap = c->k - c->low.count, cheap = BAND_PER_STEM * c->stems + 64;
  bool is_band = gap <= cheap && 2 * gap <= c->k;
  double aim =
      is_band ? k + (k - low) / 2 + 8 : fmin(GROWTH * low, k - (k - low) / 20);
  int64_t bound = estimate(c, &split->map, aim);
  if (bound > split->map.reach) {
    int64_t reach = 2 * aim > k ? estimate(c, &split->map, 1.4 * k + 8) : bound;
    reach = reach > bound ? reach : bound;
    kbp_status status = kbp_split_build(split, reach, (int64_t)fmin(aim, k));
    if (status != KBP_OK)
      return status;
  }
  start_pass(c, split, is_band ? c->low.slack : bound, bound);
  return KBP_OK;
}

static bool is_settled(kbp_cutoff *c, const kbp_detours *map) {
  if (c->high.slack == c->low.slack + 1) {
    c->ties = c->k - c->low.count;
    return true;
  }
  return c->low.count == c->k || (map->beyond == KBP_NO_SLACK &&
                                  c->low.slack >= kbp_detours_longest(map));
}

/* A split built for far more routes than are wanted is cut in the wrong place.
 */
static kbp_status finish(const kbp_cutoff *c, kbp_split *split) {
  int64_t bound = kbp_cutoff_bound(c);
  if (split->map.reach - bound <= bound / 4)
    return KBP_DONE;
  kbp_status status = kbp_split_build(split, bound, c->low.count + c->ties);
  return status == KBP_OK ? KBP_DONE : status;
}

static kbp_status next_pass(kbp_cutoff *c, kbp_split *split) {
  if (!split->map.forks) {
    kbp_status status = kbp_split_build(split, 0, c->k);
    if (status == KBP_OK)
      start_pass(c, split, 0, 0);
    return status;
  }
  if (is_settled(c, &split->map))
    return finish(c, split);
  if (c->high.slack == KBP_NO_SLACK || (c->high.count && c->probes_left-- > 0))
    return aim_pass(c, split);
  start_pass(c, split, c->low.slack, c->high.slack);
  return KBP_OK;
}

kbp_status kbp_cutoff_step(kbp_cutoff *cutoff, kbp_split *split,
                           int64_t *budget) {
  while (*budget > 0) {
    if (cutoff->passing) {
      continue_pass(cutoff, split, budget);
      continue;
    }
    kbp_status status = next_pass(cutoff, split);
    if (status != KBP_OK)
      return status;
    *budget -= (int64_t)split->map.fork_count;
  }
  return KBP_OK;
}
