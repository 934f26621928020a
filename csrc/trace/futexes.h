/* Futexes and sleeps in virtual time. Every lock, condition, barrier, semaphore and join of libc,
 * of the OpenMP runtimes and of C++ and Rust comes down to these. */
#ifndef PL_TRACE_FUTEXES_H
#define PL_TRACE_FUTEXES_H

#include <time.h>

#include "trace/kernel.h"

long pl_serve_futex(const pl_call *call);
long pl_serve_sleep(const pl_call *call);

/* PL_NEVER for NULL, and negative if it is no valid duration. */
int64_t pl_duration(const struct timespec *time);

#endif
