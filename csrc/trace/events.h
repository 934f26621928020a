/* What a traced program tells the launcher. Times are nanoseconds of virtual time. */
#ifndef PL_TRACE_EVENTS_H
#define PL_TRACE_EVENTS_H

#include <stdint.h>

enum { PL_MOST_THREADS = 4096, PL_MOST_MODULES = 1024, PL_MODULE_BYTES = 512, PL_MOST_FRAMES = 24 };
enum { PL_NOBODY = -1 };

/* What a thread is doing. For a thread in the tracer's wrappers, what a wait there would mean. */
typedef enum {
    PL_RUNNING,
    PL_ENDED,
    PL_ASLEEP, /* for a time, or for the disk */
    PL_AT_LOCK,
    PL_AT_BARRIER,
    PL_AT_JOIN,      /* for a thread or a process to end */
    PL_AT_CONDITION, /* or a semaphore, a pipe, a future */
    PL_AT_DEPENDENCE,
    PL_AT_MESSAGE,
    PL_SPINNING, /* on a flag of the program's own, which may be a lock or a barrier */
} pl_activity;

enum {
    PL_IN_SINGLE = 1,
    PL_IN_TASKS = 2,   /* in an OpenMP task, or after a wait for some */
    PL_IN_RUNTIME = 4, /* in a call to OpenMP or pthreads */
    PL_HOLDS_LOCK = 8,
};

/* Addresses are those in the module's file. */
typedef struct {
    uint32_t module, address, function;
} pl_frame;

typedef struct {
    int depth;
    int ends_in_region; /* whether the last frame is no caller, but the OpenMP region's body */
    pl_frame frames[PL_MOST_FRAMES]; /* innermost first */
} pl_stack;

/* The activity lasts until the thread's next event. */
typedef struct {
    int64_t start, end, cpu; /* only running has an end, and CPU time */
    int thread;
    pl_activity activity;
    unsigned flags;
    int waker, crowd; /* who ended the wait before this event, and how many it woke at once */
    pl_stack stack;
} pl_trace_event;

#endif
