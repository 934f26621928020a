/* Threads that stream through memory, as a load beside which a program is timed. They compete for
 * all that the program's own threads would, except its cache lines. */
#ifndef PL_MEASURE_STREAMERS_H
#define PL_MEASURE_STREAMERS_H

#include <pthread.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stddef.h>

#include "base/status.h"

enum { PL_MOST_STREAMERS = 256 };

typedef struct {
    int count;
    atomic_int started;
    atomic_bool must_stop;
    char *data;
    pthread_t threads[PL_MOST_STREAMERS];
} pl_streamers;

/* On a failure, nothing is left running. */
pl_status pl_start_streamers(pl_streamers *streamers, int count, pl_error *error);
void pl_stop_streamers(pl_streamers *streamers);

#endif
