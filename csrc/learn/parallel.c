#include "learn/parallel.h"

#include <stdatomic.h>

#include "base/memory.h"
#include "base/platform.h"
#include "learn/blas.h"

/* A range takes some tenths of a millisecond; a thread is worth two. */
enum { RANGE_COST = 1 << 21, THREAD_COST = 2 * RANGE_COST };

typedef struct {
  kbp_loop loop;
  const kbp_poll *poll;
  size_t range;
  atomic_size_t next;
  atomic_bool failed;
  kbp_status statuses[KBP_MAX_THREADS];
} team;

static bool team_proceeds(void *context, double done, double total) {
  (void)done, (void)total;
  return !atomic_load(&((team *)context)->failed);
}

static void work(void *context, int worker) {
  team *self = context;
  size_t count = self->loop.count;
  const kbp_poll follow = {team_proceeds, self};
  const kbp_poll *poll = worker == 0 ? self->poll : &follow;
  while (!atomic_load(&self->failed)) {
    size_t first = atomic_fetch_add(&self->next, self->range);
    if (first >= count)
      return;
    kbp_range range = {first, kbp_least(first + self->range, count), poll};
    kbp_status status = kbp_poll_proceed(poll, (double)first, (double)count)
                            ? self->loop.run(self->loop.context, range)
                            : KBP_STOPPED;
    /* Only the calling thread's stop has an error behind it. */
    if (worker == 0 || status != KBP_STOPPED)
      self->statuses[worker] = status;
    if (status != KBP_OK)
      atomic_store(&self->failed, true);
  }
}

static int count_threads(kbp_loop loop) {
  size_t useful = kbp_size_product(loop.count, loop.cost) / THREAD_COST;
  size_t allowed = kbp_least(kbp_blas_threads(), KBP_MAX_THREADS);
  useful = kbp_least(useful, loop.count);
  return loop.serial || useful < 2 ? 1 : (int)kbp_least(useful, allowed);
}

kbp_status kbp_loop_run(kbp_loop loop, const kbp_poll *poll) {
  size_t range = RANGE_COST / (loop.cost + 1) + 1;
  if (loop.count <= range)
    return loop.run(loop.context, (kbp_range){0, loop.count, poll});
  team self = {.loop = loop, .poll = poll, .range = range};
  int threads = count_threads(loop);
  kbp_platform_run(threads, work, &self);
  for (int i = 0; i < threads; i++)
    if (self.statuses[i] != KBP_OK)
      return self.statuses[i];
  return KBP_OK;
}
