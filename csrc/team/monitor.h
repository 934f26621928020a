/* Waiting that can be cancelled, and that notices a deadlock. One monitor serves a parallel call
 * and all the calls nested in it, and its mutex guards everything that they wait for. It counts the
 * workers that are running: when none is left and some wait, nobody can wake them. */
#ifndef PL_TEAM_MONITOR_H
#define PL_TEAM_MONITOR_H

#include <pthread.h>
#include <stdatomic.h>
#include <stdbool.h>

#include "base/status.h"

typedef struct {
    pthread_mutex_t mutex;
    int running;
    struct pl_waiter *waiters; /* the oldest first */
    atomic_bool deadlocked;
    pl_error deadlock; /* who waited for what */
} pl_monitor;

#define PL_MONITOR_INITIALIZER                                                                     \
    { .mutex = PTHREAD_ADAPTIVE_MUTEX_INITIALIZER_NP, .running = 1 }

/* The workers of one call. */
typedef struct {
    pl_monitor *monitor;
    int p, unfinished;
    atomic_bool cancelled;
    atomic_int at_barrier, asleep_at_barrier;
    atomic_uint barriers; /* that they have passed */
} pl_group;

typedef struct {
    pl_group *group;
    int index; /* from 0 */
    double waited;
    const char *file; /* where it waits, for the report */
    int line;
} pl_member;

/* The group's workers take the place of the one that starts them, until the last has left. */
void pl_start_group(pl_group *group);
void pl_leave_group(pl_group *group);

/* Ends the waits of the group's workers, now and later. */
void pl_cancel_group(pl_group *group);

/* The rest needs the mutex. `event` is any address that stands for what is awaited. */

/* Returns false if the group is cancelled or the monitor deadlocked. `how` follows "waits". */
bool pl_await(pl_member *member, const void *event, const char *how);

void pl_wake_one(pl_monitor *monitor, const void *event);
void pl_wake_all(pl_monitor *monitor, const void *event);

#endif
