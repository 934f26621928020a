/* What the library knows about the calling thread and its process. */
#ifndef PL_TRACE_SELF_H
#define PL_TRACE_SELF_H

#include <setjmp.h>
#include <signal.h>

#include "trace/board.h"

#define PL_REPLACES __attribute__((visibility("default")))

/* The signal of the timer that takes the turn from a thread. Linux never sends it. */
enum { PL_TICK = SIGSTKFLT };

typedef uint64_t pl_mask; /* of signals, as the kernel has it */
#define PL_SIGNAL_BIT(signal) (UINT64_C(1) << ((signal)-1))
/* These are never really blocked. The faults may be the unwinder's. */
#define PL_OWN_SIGNALS                                                                             \
    (PL_SIGNAL_BIT(SIGSYS) | PL_SIGNAL_BIT(PL_TICK) | PL_SIGNAL_BIT(SIGSEGV) |                     \
     PL_SIGNAL_BIT(SIGBUS))

/* What the wrappers know about the code that runs. */
typedef struct {
    pl_activity wait; /* what a wait would mean; PL_RUNNING if they do not know */
    unsigned flags;
    const void *region; /* the body of the OpenMP region */
    bool region_is_over;
} pl_intent;

typedef struct {
    volatile bool in_program; /* and not in the tracer; system calls are then trapped */
    pl_slot *slot;            /* NULL if the thread is not traced */
    bool borrowed;            /* by the child of a vfork, until its exec */
    int program_errno;

    pl_intent intent;
    int64_t cpu_at_barrier;
    uint64_t next_item_in_turn; /* by the processor's counter */
    int locks_held;
    bool is_at_barrier; /* of an OpenMP team */
    int64_t debt;       /* CPU time of the tracer's that the next charge would include */
    int64_t burst;      /* CPU time since the last wait */
    pl_stack sample;
    unsigned sample_flags;
    sigjmp_buf *volatile unwinding; /* where to go if the unwinder faults */

    int timer;
    volatile bool armed;
    int64_t next_tick; /* on the thread's own CPU time; 0 if it is yet to be chosen */
    uint64_t random;
    uint64_t registers; /* a digest from the last tick */
    int64_t spin_start, last_yield;
    int64_t last_sample; /* on the thread's own CPU time */

    pl_mask pretended;     /* those of the tracer's signals that the program believes blocked */
    volatile int deferred; /* a signal of the program's that came while in the tracer */
    siginfo_t deferred_info;
    pl_mask mask_before_deferral;
} pl_thread;

extern _Thread_local pl_thread pl_self __attribute__((tls_model("initial-exec")));
extern pl_board *pl_the_board; /* NULL in a process that is not traced */
extern char pl_board_path[64];
extern int64_t pl_cpu_of_process; /* the sum of its threads' charges */

/* Threads of this process talk through memory alone, so they must take turns more often. */
extern bool pl_needs_short_turns;

/* The OpenMP region that runs has made tasks. */
extern bool pl_has_tasks;

/* MPI has started threads outside the trace, whose wakes cannot be seen. */
extern bool pl_has_untraced_threads;

#endif
