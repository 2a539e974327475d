/* What a core function reports. The core never raises or prints: the binding
 * turns a status into a message that names the cause. */
#ifndef KBP_BASE_STATUS_H
#define KBP_BASE_STATUS_H

typedef enum {
  KBP_OK,
  KBP_DONE,       /* an enumeration has nothing left */
  KBP_NOMEM,      /* an allocation failed */
  KBP_STOPPED,    /* a callback asked to stop */
  KBP_TOO_LARGE,  /* the job is past a stated limit */
  KBP_NOT_FINITE, /* NaN or an infinity where a number is needed */
  KBP_SINGULAR,   /* a matrix cannot be factored */
  KBP_INVALID,    /* the input breaks the function's contract */
} kbp_status;

#endif
