/* The timer that samples a running thread and takes the turn from it, and what to do about one that
 * only spins. Without it, one thread would take every item from a queue of atomics. */
#ifndef PL_TRACE_TICKS_H
#define PL_TRACE_TICKS_H

#include <stdbool.h>
#include <ucontext.h>

bool pl_create_timer(void);
void pl_stop_timer(void);

/* A pending tick would swallow the same signal, if the program raised it. */
void pl_drop_tick(void);

/* These are called in the tracer. */
void pl_serve_tick(const ucontext_t *context);
void pl_serve_yield(const ucontext_t *context);

/* A futex is woken where no wrapper has taken a turn, as in libc's `rand` or Rust's Mutex. */
void pl_note_unwrapped_wake(void);

/* After a lock is freed: those who spin must not have skipped past that moment, or each handover
 * would leave the lock idle, and the longest waits would be passed over. */
void pl_recall_spinners(void);

#endif
