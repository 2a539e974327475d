/* Everything that depends on the operating system or the processor. */
#ifndef KBP_BASE_PLATFORM_H
#define KBP_BASE_PLATFORM_H

#include <stdatomic.h>
#include <stdbool.h>
#include <stddef.h>

enum { KBP_MAX_THREADS = 256 };

/* The cores that this process may run on, from 1 to KBP_MAX_THREADS. */
int kbp_platform_cores(void);

/* Whether the processor has AVX2 and FMA. */
bool kbp_platform_has_avx2(void);

/* Seconds on a clock that never steps back. */
double kbp_platform_seconds(void);

/* Whether standard error is a terminal. */
bool kbp_platform_has_terminal(void);

/* Calls work(context, worker) once for each worker below `threads`, and
 * returns when all have ended. Worker 0 runs on the calling thread. A worker
 * whose thread cannot start runs there afterwards, so workers must not wait
 * for each other. */
void kbp_platform_run(int threads, void (*work)(void *context, int worker),
                      void *context);

/* Replaces a file in one step, by way of a flushed temporary file beside it.
 * A link is followed and permissions are kept; a device or a pipe is simply
 * written to. Returns 0, or an errno value with the old file untouched. */
int kbp_platform_replace_file(const char *path, const char *bytes, size_t size);

/* A lock for microseconds of work among those workers. It starts as false. */
void kbp_platform_lock(atomic_bool *held);
void kbp_platform_unlock(atomic_bool *held);

#endif
