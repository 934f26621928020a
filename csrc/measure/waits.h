/* How long threads have run, and how long they have waited for a processor, from Linux's
 * schedstat. A thread's figures vanish with it, so they are logged while it lives. */
#ifndef PL_MEASURE_WAITS_H
#define PL_MEASURE_WAITS_H

#include <sys/types.h>

typedef struct {
    double ran, waited; /* seconds */
    double turns;       /* on a processor */
} pl_waits;

enum { PL_WAIT_LOG_PLACES = 1 << 12 };

/* It starts as zeros. Once it is full, further threads are passed over. */
typedef struct {
    pl_waits total;
    int count;
    struct pl_logged_thread {
        pid_t id;
        pl_waits last;
    } threads[PL_WAIT_LOG_PLACES];
} pl_wait_log;

/* Adds what a process's threads have done since they were last logged. Returns how many of them
 * have done a real share of its work. */
int pl_log_waits(pl_wait_log *log, pid_t process);

#endif
