#include "paths/census.h"

enum {
  BINS = 4096,
  BAND_STEMS = 64,         /* binned at a time */
  HEAD_COST = 4,           /* in stems */
  THREAD_BUDGET = 1 << 16, /* less work does not pay for a thread */
};

/* One thread's part: it walks every head, and takes its turn of the stems. */
struct kbp_counter {
  _Alignas(64) kbp_walker walker;
  int32_t *taken;
  const kbp_list *middles; /* of the walker's head; NULL between heads */
  size_t middle;
  int64_t found, stems, budget;
  bool done;
  int64_t bins[BINS];
};

static bool hire_counters(kbp_census *census, int count) {
  kbp_arena *arena = &census->arena;
  size_t depth = census->split->map.trellis->depth;
  kbp_arena_release(arena);
  census->counters = kbp_arena_alloc(arena, count, sizeof(kbp_counter));
  for (int i = 0; census->counters && i < count; i++)
    census->counters[i].taken = kbp_arena_alloc(arena, depth, sizeof(int32_t));
  census->counter_room = arena->failed ? 0 : count;
  return !arena->failed;
}

kbp_status kbp_census_start(kbp_census *census, const kbp_split *split,
                            kbp_census_plan plan) {
  census->split = split;
  census->plan = plan;
  if (plan.threads > census->counter_room &&
      !hire_counters(census, plan.threads))
    return KBP_NOMEM;
  census->shift = 0;
  while ((plan.bound - plan.base - 1) >> census->shift >= BINS)
    census->shift++;
  for (int i = 0; i < plan.threads; i++) {
    kbp_counter *c = &census->counters[i];
    c->walker = kbp_split_heads(split, c->taken, plan.bound);
    c->middles = NULL;
    c->found = c->stems = 0;
    c->done = false;
    if (plan.bound > plan.base)
      memset(c->bins, 0, sizeof c->bins);
  }
  return KBP_OK;
}

/* Counting */

static void drop_top_bin(const kbp_census *census, kbp_counter *c) {
  int64_t base = census->plan.base;
  int64_t top = (c->walker.bound - base - 1) >> census->shift;
  c->found -= c->bins[top];
  c->walker.bound = base + (top << census->shift);
}

/* Past k routes, the top bin cannot be wholly among the k. */
static inline void keep_within_k(const kbp_census *census, kbp_counter *c) {
  while (c->found > census->plan.k && c->walker.bound > census->plan.base)
    drop_top_bin(census, c);
}

/* Returns how many routes it put in bins. */
static inline size_t count_stem(const kbp_census *census, kbp_counter *c,
                                const kbp_list *endings, int64_t slack) {
  int64_t room = census->plan.base - slack, most = c->walker.bound - slack;
  size_t under = kbp_list_within(endings, room), count = under;
  for (; count < endings->count && endings->slack[count] <= most; count++)
    c->bins[(endings->slack[count] - room - 1) >> census->shift]++;
  c->found += (int64_t)count;
  keep_within_k(census, c);
  return count - under;
}

/* Counts some of the head's stems. */
static void count_stems(const kbp_census *census, kbp_counter *c) {
  const kbp_list *middles = c->middles;
  int64_t slack = c->walker.slack;
  size_t end = kbp_list_within(middles, c->walker.bound - slack);
  size_t apart = census->plan.threads, stems = 0, binned = 0, i = c->middle;
  size_t most = c->walker.bound > census->plan.base ? BAND_STEMS : SIZE_MAX;
  for (; i < end && stems < most; i += apart, stems++)
    binned +=
        count_stem(census, c, kbp_split_endings(census->split, middles, i),
                   slack + middles->slack[i]);
  c->middle = i;
  c->middles = i < end ? middles : NULL;
  c->stems += (int64_t)stems;
  c->budget -= (int64_t)(HEAD_COST + stems + binned);
}

static bool has_overshot(const kbp_census *census, const kbp_counter *c) {
  return c->found > census->plan.most;
}

/* Turns must follow from the head alone, as counters' bounds can differ. */
static size_t first_turn(const kbp_census *census, const kbp_walker *head,
                         int thread) {
  uint32_t detour = head->depth > 0 ? head->taken[head->depth - 1] : 0;
  return (detour + thread) % census->plan.threads;
}

static void run_counter(void *context, int thread) {
  const kbp_census *census = context;
  kbp_counter *c = &census->counters[thread];
  while (c->budget > 0 && !c->done) {
    if (c->middles) {
      count_stems(census, c);
    } else if (!has_overshot(census, c) && kbp_walker_next(&c->walker)) {
      c->middles = kbp_split_middles(census->split, &c->walker);
      c->middle = first_turn(census, &c->walker, thread);
    } else {
      c->done = true;
    }
  }
}

/* Pooling */

static void merge(const kbp_census *census, kbp_counter *all, kbp_counter *c) {
  while (all->walker.bound != c->walker.bound)
    drop_top_bin(census, all->walker.bound > c->walker.bound ? all : c);
  for (size_t i = 0; all->walker.bound > census->plan.base && i < BINS; i++)
    all->bins[i] += c->bins[i];
  all->found += c->found;
  all->stems += c->stems;
}

static void conclude(kbp_census *census) {
  kbp_counter *all = census->counters;
  for (int i = 1; i < census->plan.threads; i++)
    merge(census, all, &census->counters[i]);
  keep_within_k(census, all);
  int64_t asked = census->plan.bound, bound = all->walker.bound;
  int64_t next_bin = bound + ((int64_t)1 << census->shift);
  census->bound = bound;
  census->count = has_overshot(census, all) ? 0 : all->found;
  census->stems = all->stems;
  census->excess = next_bin < asked ? next_bin : asked;
  if (bound == asked && all->found <= census->plan.k)
    census->excess = KBP_NO_SLACK;
}

bool kbp_census_step(kbp_census *census, int64_t *budget) {
  int threads = census->plan.threads;
  int64_t share = 1 + (*budget - 1) / threads;
  for (int i = 0; i < threads; i++)
    census->counters[i].budget = share;
  if (share >= THREAD_BUDGET)
    kbp_platform_run(threads, run_counter, census);
  bool done = true;
  for (int i = 0; i < threads; i++) {
    run_counter(census, i); /* if no thread has */
    *budget -= share - census->counters[i].budget;
    done &= census->counters[i].done;
  }
  if (done)
    conclude(census);
  return done;
}
