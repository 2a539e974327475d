#define _GNU_SOURCE /* NOLINT: the name is glibc's, for sched_getaffinity */
#include "base/platform.h"

#include <errno.h>
#include <fcntl.h>
#include <libgen.h>
#include <limits.h>
#include <pthread.h>
#include <sched.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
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

bool kbp_platform_has_avx512(void) {
#ifdef __x86_64__
  return __builtin_cpu_supports("avx512f") &&
         __builtin_cpu_supports("avx512dq");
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

bool kbp_platform_can_map(size_t bytes) {
  void *block = mmap(NULL, bytes, PROT_READ | PROT_WRITE,
                     MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  return block != MAP_FAILED && munmap(block, bytes) == 0;
}

/* Only the thread that holds `turn` may wait for room, so nobody passes it. */
static struct {
  pthread_once_t once;
  pthread_mutex_t turn, lock;
  pthread_cond_t left;
  size_t inside;
} gate = {PTHREAD_ONCE_INIT, PTHREAD_MUTEX_INITIALIZER,
          PTHREAD_MUTEX_INITIALIZER, PTHREAD_COND_INITIALIZER, 0};

static void hold_gate(size_t room) {
  pthread_mutex_lock(&gate.turn);
  pthread_mutex_lock(&gate.lock);
  while (gate.inside >= room)
    pthread_cond_wait(&gate.left, &gate.lock);
}

static void release_gate(void) {
  pthread_mutex_unlock(&gate.lock);
  pthread_mutex_unlock(&gate.turn);
}

static void empty_gate(void) {
  hold_gate(1);
}

static void watch_forks(void) {
  pthread_atfork(empty_gate, release_gate, release_gate);
}

size_t kbp_platform_gate_enter(size_t room) {
  pthread_once(&gate.once, watch_forks);
  hold_gate(room);
  size_t inside = ++gate.inside;
  release_gate();
  return inside;
}

void kbp_platform_gate_leave(void) {
  pthread_mutex_lock(&gate.lock);
  gate.inside--;
  pthread_cond_signal(&gate.left);
  pthread_mutex_unlock(&gate.lock);
}

/* Writes to a file and closes it. Returns 0 or an errno value. */
static int write_and_close(int file, const char *bytes, size_t size,
                           bool flush) {
  int error = 0;
  while (size > 0 && !error) {
    ssize_t written = write(file, bytes, size);
    if (written >= 0) {
      bytes += written;
      size -= (size_t)written;
    } else if (errno != EINTR) {
      error = errno;
    }
  }
  if (!error && flush && fsync(file) != 0 && errno != EINVAL)
    error = errno;
  return close(file) != 0 && !error ? errno : error;
}

/* Creates a file in `folder` under a name that nobody else is using. */
static int open_temporary(const char *folder, mode_t mode, char *name) {
  for (unsigned attempt = 0;; attempt++) {
    if (snprintf(name, PATH_MAX, "%s/.kbp-%ld-%u.tmp", folder, (long)getpid(),
                 attempt) >= PATH_MAX) {
      errno = ENAMETOOLONG;
      return -1;
    }
    int file = open(name, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, mode);
    if (file >= 0 || errno != EEXIST)
      return file;
  }
}

/* Makes a rename outlast a power cut, where the file system can. */
static void flush_folder(const char *folder) {
  int handle = open(folder, O_RDONLY | O_CLOEXEC);
  if (handle >= 0)
    (void)write_and_close(handle, NULL, 0, true);
}

/* `old` describes the file at `path`, or is NULL if there is none. */
static int replace(const char *path, const struct stat *old, const char *bytes,
                   size_t size) {
  char copy[PATH_MAX], temporary[PATH_MAX];
  if (snprintf(copy, sizeof copy, "%s", path) >= PATH_MAX)
    return ENAMETOOLONG;
  const char *folder = dirname(copy);
  int file = open_temporary(folder, old ? 0600 : 0666, temporary);
  if (file < 0)
    return errno;
  if (old) { /* as far as this user and this file system allow */
    (void)(fchown(file, old->st_uid, old->st_gid) &&
           fchown(file, (uid_t)-1, old->st_gid));
    (void)fchmod(file, old->st_mode & 0777);
  }
  int error = write_and_close(file, bytes, size, true);
  if (!error && rename(temporary, path) != 0)
    error = errno;
  if (error)
    unlink(temporary);
  else
    flush_folder(folder);
  return error;
}

int kbp_platform_replace_file(const char *path, const char *bytes,
                              size_t size) {
  struct stat old;
  if (stat(path, &old) != 0)
    return errno == ENOENT ? replace(path, NULL, bytes, size) : errno;
  if (!S_ISREG(old.st_mode)) {
    int file = open(path, O_WRONLY | O_CLOEXEC);
    return file < 0 ? errno : write_and_close(file, bytes, size, false);
  }
  char target[PATH_MAX];
  if (!realpath(path, target) || access(target, W_OK) != 0)
    return errno;
  return replace(target, &old, bytes, size);
}
