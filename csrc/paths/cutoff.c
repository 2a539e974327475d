#include "paths/cutoff.h"

enum {
  GROWTH = 64,       /* the most that one probe aims to multiply the count */
  BAND_PER_STEM = 2, /* routes that can be binned for the cost of a stem */
  OVERSHOOT = 4,     /* a probe gives up at this many times k, */
  SURPRISE = 16,     /* or this many times what its split was built for */
  PROBES = 3,
  ROUTES_PER_THREAD = 1 << 19, /* fewer are counted too soon to share */
};

void kbp_cutoff_start(kbp_cutoff *cutoff, int64_t k, int threads) {
  cutoff->k = k;
  cutoff->threads = threads;
  cutoff->earlier = cutoff->low = (kbp_mark){-1, 0};
  cutoff->high = (kbp_mark){KBP_NO_SLACK, 0};
  cutoff->probes_left = PROBES;
}

void kbp_cutoff_release(kbp_cutoff *cutoff) {
  kbp_arena_release(&cutoff->census.arena);
}

static kbp_status start_pass(kbp_cutoff *c, const kbp_split *split,
                             int64_t base, int64_t bound) {
  double routes = fmin(GROWTH * (double)c->low.count, (double)c->k);
  int threads = (int)fmin(c->threads, 1 + routes / ROUTES_PER_THREAD);
  int64_t most = OVERSHOOT * c->k;
  if (base == bound && SURPRISE * split->routes < c->k)
    most = SURPRISE * split->routes;
  kbp_status status = kbp_census_start(
      &c->census, split, (kbp_census_plan){c->k, most, base, bound, threads});
  c->passing = status == KBP_OK;
  return status;
}

/* Where costs dwarf the moves, routes multiply in sudden bursts. A probe that
 * meets one is made again, on a split for more routes. */
static bool was_surprised(const kbp_cutoff *c) {
  return c->census.count == 0 && c->census.plan.most < c->k;
}

static kbp_status retry_pass(kbp_cutoff *c, kbp_split *split) {
  int64_t bound = c->census.plan.bound;
  kbp_status status = kbp_split_build(split, bound, c->census.plan.most);
  return status == KBP_OK ? start_pass(c, split, bound, bound) : status;
}

static void end_pass(kbp_cutoff *c) {
  const kbp_census *found = &c->census;
  bool is_over = found->excess == found->bound;
  c->passing = false;
  if (was_surprised(c))
    return;
  if (found->excess != KBP_NO_SLACK)
    c->high = (kbp_mark){found->excess, is_over ? found->count : 0};
  if (!is_over && found->bound > c->low.slack) {
    c->earlier = c->low;
    c->low = (kbp_mark){found->bound, found->count};
  }
}

/* Choosing the next pass */

/* The slack at which there should be `count` routes. Like the partitions of a
 * number, they multiply as the exponential of its square root. */
static int64_t estimate(const kbp_cutoff *c, const kbp_detours *map,
                        double count) {
  kbp_mark from = c->low, other = c->high.count ? c->high : c->earlier;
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
  int64_t gap = c->k - c->low.count,
          cheap = BAND_PER_STEM * c->census.stems + 64;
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
  return start_pass(c, split, is_band ? c->low.slack : bound, bound);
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
    return status == KBP_OK ? start_pass(c, split, 0, 0) : status;
  }
  if (was_surprised(c))
    return retry_pass(c, split);
  if (is_settled(c, &split->map))
    return finish(c, split);
  if (c->high.slack == KBP_NO_SLACK || (c->high.count && c->probes_left-- > 0))
    return aim_pass(c, split);
  return start_pass(c, split, c->low.slack, c->high.slack);
}

kbp_status kbp_cutoff_step(kbp_cutoff *cutoff, kbp_split *split,
                           int64_t *budget) {
  while (*budget > 0) {
    if (cutoff->passing) {
      if (kbp_census_step(&cutoff->census, budget))
        end_pass(cutoff);
      continue;
    }
    kbp_status status = next_pass(cutoff, split);
    if (status != KBP_OK)
      return status;
    *budget -= (int64_t)split->map.fork_count;
  }
  return KBP_OK;
}
