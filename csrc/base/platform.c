#define _GNU_SOURCE /* NOLINT: the name is glibc's, for sched_getaffinity */
#include "base/platform.h"

#include <pthread.h>
#include <sched.h>
#include <signal.h>
#include <time.h>
#include <unistd.h>

int kbp_platform_cores(void) {
  long cores = sysconf(_SC_NPROCESSORS_ONLN);
#ifdef __linux__
  cpu_set_t allowed;
  if (sched_getaffinity(0, sizeof allowed, &allowed) == 0)
    cores = CPU_COUNT(&allowed);
#endif
  if (cores > KBP_MAX_THREADS)
    return KBP_MAX_THREADS;
  return cores < 1 ? 1 : (int)cores;
}

bool kbp_platform_has_avx2(void) {
#ifdef __x86_64__
  return __builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma");
#else
  return false;
#endif
}

double kbp_platform_seconds(void) {
  struct timespec now;
  clock_gettime(CLOCK_MONOTONIC, &now);
  return (double)now.tv_sec + 1e-9 * (double)now.tv_nsec;
}

bool kbp_platform_has_terminal(void) {
  return isatty(STDERR_FILENO);
}

typedef struct {
  void (*work)(void *context, int worker);
  void *context;
  int index;
  bool started;
  pthread_t thread;
} worker;

static void *run_worker(void *argument) {
  const worker *self = argument;
  self->work(self->context, self->index);
  return NULL;
}

/* New threads inherit a full mask, so the host's signals go to its own. */
static void start_workers(worker *workers, int threads) {
  sigset_t all, saved;
  sigfillset(&all);
  pthread_sigmask(SIG_SETMASK, &all, &saved);
  for (int i = 1; i < threads; i++)
    workers[i].started =
        pthread_create(&workers[i].thread, NULL, run_worker, &workers[i]) == 0;
  pthread_sigmask(SIG_SETMASK, &saved, NULL);
}

void kbp_platform_run(int threads, void (*work)(void *context, int worker),
                      void *context) {
  worker workers[KBP_MAX_THREADS];
  for (int i = 0; i < threads; i++)
    workers[i] = (worker){.work = work, .context = context, .index = i};
  if (threads > 1)
    start_workers(workers, threads);
  for (int i = 0; i < threads; i++) {
    if (workers[i].started)
      pthread_join(workers[i].thread, NULL);
    else
      run_worker(&workers[i]);
  }
}
