/* A thread's side of virtual time: charging its clock, waiting for the turn, blocking and waking.
 *
 * This is all that a file of wrappers needs. One for messages would send and receive so:
 *
 *     if (pl_enter()) {
 *         pl_take_turn();
 *         pl_wake(PL_KEY_MESSAGE | receiver, PL_ALL_BITS, 1, latency + bytes / bandwidth);
 *         pl_leave();
 *     }
 *     if (pl_enter()) {
 *         pl_take_turn();
 *         pl_block(&(pl_wait){PL_AT_MESSAGE, PL_KEY_MESSAGE | rank, PL_ALL_BITS, PL_NEVER});
 *         pl_leave();
 *     }
 *
 * Keys are common to all processes. A wake with nobody waiting is lost, so a message that was sent
 * earlier carries its time of arrival, and the receiver calls pl_pass_time. A wait is charged to
 * the innermost frame of the user's own code. Between pl_enter and pl_leave no time is charged, and
 * system calls are not trapped. */
#ifndef PL_TRACE_TURNS_H
#define PL_TRACE_TURNS_H

#include "trace/kernel.h"
#include "trace/self.h"

/* From a futex's wake-up to the woken thread's first instruction, on a free processor. */
#define PL_WAKE_LATENCY (5 * PL_MICROSECOND)

/* False if the thread is not traced, or is in the tracer already. */
bool pl_enter(void);
void pl_leave(void);

/* Returns when no other thread's clock is behind this one's. */
void pl_take_turn(void);

typedef struct {
    pl_activity activity;
    uint64_t key;
    uint32_t bits;
    int64_t timeout; /* from now, or PL_NEVER */
    /* With this, a wake only ends the wait if the attempt succeeds. It is also made now and then
     * without a wake, for what the outside world does. It must not block. */
    bool (*attempt)(void *context);
    void *context;
} pl_wait;

typedef enum { PL_WOKEN, PL_TIMED_OUT, PL_INTERRUPTED } pl_wait_result;

/* These need the turn, and return with it. After PL_INTERRUPTED, leave before waiting again. */
pl_wait_result pl_block(const pl_wait *wait);
int pl_wake(uint64_t key, uint32_t bits, int most, int64_t delay);
void pl_pass_time(pl_activity activity, int64_t until);

/* For the rest of the library. */

#define PL_SHORTEST_TICK (30 * PL_MICROSECOND)

/* As pl_enter and pl_leave, in a signal handler. `cost` is the CPU time of getting there. */
void pl_enter_handler(int64_t cost);
void pl_resume_program(void);

void pl_charge(void);
void pl_spend(int64_t cpu);
void pl_stop_spinning(void);
void pl_report_running(void);
void pl_report_wait(pl_activity activity);
void pl_await_turn(void);

/* Makes a call of the program's for real, and charges it. */
long pl_perform(const pl_call *call);

#endif
