/* How a long job reports progress and learns that it should stop. Only the
 * calling thread polls, every few milliseconds, and never a worker. */
#ifndef KBP_BASE_POLL_H
#define KBP_BASE_POLL_H

#include <stdbool.h>

typedef struct {
  bool (*proceed)(void *context, double done, double total);
  void *context;
} kbp_poll;

/* False when the job must unwind with KBP_STOPPED. `poll` may be NULL. */
static inline bool kbp_poll_proceed(const kbp_poll *poll, double done,
                                    double total) {
  return !poll || poll->proceed(poll->context, done, total);
}

#endif
