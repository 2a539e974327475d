/* Everything that depends on the operating system or the processor. */
#ifndef KBP_BASE_PLATFORM_H
#define KBP_BASE_PLATFORM_H

#include <stdbool.h>
#include <stddef.h>

enum { KBP_MAX_THREADS = 256 };

/* The cores that this process may run on, from 1 to KBP_MAX_THREADS. */
int kbp_platform_cores(void);

/* Whether the processor has AVX2 and FMA. */
bool kbp_platform_has_avx2(void);

/* Whether it has the foundation of AVX-512, and its DQ part. */
bool kbp_platform_has_avx512(void);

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

/* Whether the process could take so many more bytes of address space. */
bool kbp_platform_can_map(size_t bytes);

/* The one gate of the process, for calls into a library that bears only so many
 * callers. Waits until fewer than `room` threads are inside, enters, and
 * returns their number. A fork waits until nobody is inside. */
size_t kbp_platform_gate_enter(size_t room);

void kbp_platform_gate_leave(void);

/* Replaces a file in one step, by way of a flushed temporary file beside it.
 * A link is followed and permissions are kept; a device or a pipe is simply
 * written to. Returns 0, or an errno value with the old file untouched. */
int kbp_platform_replace_file(const char *path, const char *bytes, size_t size);

#endif
