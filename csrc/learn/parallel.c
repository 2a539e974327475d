#include "learn/parallel.h"

#include <cblas.h>
#include <stdatomic.h>

#include "base/platform.h"
#include "learn/vector.h"

/* A range takes some tenths of a millisecond; a thread is worth two. */
enum { RANGE_COST = 1 << 21, RANGES_A_THREAD = 2 };

typedef struct {
  kbp_loop loop;
  const kbp_poll *poll;
  size_t range;
  atomic_size_t next;
  atomic_bool failed;
  kbp_status statuses[KBP_MAX_THREADS];
} team;

static void work(void *context, int worker) {
  team *self = context;
  size_t count = self->loop.count;
  while (!atomic_load(&self->failed)) {
    size_t first = atomic_fetch_add(&self->next, self->range);
    if (first >= count)
      return;
    size_t end = kbp_least(first + self->range, count);
    kbp_status status = KBP_STOPPED;
    if (worker > 0 ||
        kbp_poll_proceed(self->poll, (double)first, (double)count))
      status = self->loop.run(self->loop.context, first, end);
    self->statuses[worker] = status;
    if (status != KBP_OK)
      atomic_store(&self->failed, true);
  }
}

static int count_threads(kbp_loop loop, size_t range) {
  size_t useful = loop.count / range / RANGES_A_THREAD;
  size_t allowed = kbp_least(openblas_get_num_threads(), KBP_MAX_THREADS);
  return loop.serial || useful < 2 ? 1 : (int)kbp_least(useful, allowed);
}

kbp_status kbp_loop_run(kbp_loop loop, const kbp_poll *poll) {
  size_t range = RANGE_COST / (loop.cost + 1) + 1;
  if (loop.count <= range)
    return loop.run(loop.context, 0, loop.count);
  team self = {.loop = loop, .poll = poll, .range = range};
  int threads = count_threads(loop, range);
  kbp_platform_run(threads, work, &self);
  for (int i = 0; i < threads; i++)
    if (self.statuses[i] != KBP_OK)
      return self.statuses[i];
  return KBP_OK;
}
