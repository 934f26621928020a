#include <pthread.h>
#include <stdalign.h>
#include <stdatomic.h>

#include "measure/probe/probe.h"
#include "team/sync.h"

/* For what the calling thread repeats by itself. */
typedef struct {
    int p, failure;
} launching;

static pl_status time_launches(pl_probe *probe, pl_repeater *repeater, pl_error *error) {
    launching self = {probe->team.p, 0};
    probe->team.p = 1;
    probe->team.places = NULL; /* new threads would inherit the one processor */
    pl_status status = pl_time_repeats(probe, repeater, &self, error);
    return self.failure != 0 ? pl_fail_system(error, self.failure, "cannot start a thread")
                             : status;
}

static void *end_at_once(void *argument) {
    return argument;
}

static void start_threads(void *context, int worker, int64_t repeats) {
    (void)worker;
    launching *self = context;
    for (int64_t i = 0; i < repeats; i++) {
        pthread_t thread;
        int failure = pl_start_thread(&thread, end_at_once, NULL);
        if (failure == 0)
            pthread_join(thread, NULL);
        else
            self->failure = failure;
    }
}

pl_status pl_probe_thread(pl_probe *probe, pl_error *error) {
    return time_launches(probe, start_threads, error);
}

static void do_nothing(void *context, int worker) {
    (void)context, (void)worker;
}

static void run_empty_regions(void *context, int worker, int64_t repeats) {
    (void)worker;
    launching *self = context;
    for (int64_t i = 0; i < repeats; i++) {
        int failure = pl_run_pthreads(self->p, do_nothing, NULL);
        self->failure = failure != 0 ? failure : self->failure;
    }
}

pl_status pl_probe_fork_join(pl_probe *probe, pl_error *error) {
    return time_launches(probe, run_empty_regions, error);
}

static void meet(void *context, int worker, int64_t repeats) {
    pl_member member = {.group = context, .index = worker};
    pthread_mutex_t *mutex = &member.group->monitor->mutex;
    for (int64_t i = 0; i < repeats; i++) {
        unsigned round;
        if (pl_arrive_at_barrier(&member, &round))
            continue;
        pthread_mutex_lock(mutex);
        pl_await_barrier(&member, NULL, &round);
        pthread_mutex_unlock(mutex);
    }
}

pl_status pl_probe_barrier(pl_probe *probe, pl_error *error) {
    pl_monitor monitor = PL_MONITOR_INITIALIZER;
    pl_group group = {.monitor = &monitor, .p = probe->team.p};
    pl_start_group(&group);
    return pl_time_repeats(probe, meet, &group, error);
}

typedef struct {
    alignas(PL_CACHE_LINE) pthread_mutex_t lock;
    int64_t guarded;
    _Atomic int64_t atomic;
} counter;

static void count_under_lock(void *context, int worker, int64_t repeats) {
    (void)worker;
    counter *self = context;
    for (int64_t i = 0; i < repeats; i++) {
        pthread_mutex_lock(&self->lock);
        self->guarded++;
        pthread_mutex_unlock(&self->lock);
    }
}

pl_status pl_probe_lock(pl_probe *probe, pl_error *error) {
    return pl_time_repeats(probe, count_under_lock, &(counter){PTHREAD_MUTEX_INITIALIZER, 0, 0},
                           error);
}

static void count_atomically(void *context, int worker, int64_t repeats) {
    (void)worker;
    counter *self = context;
    for (int64_t i = 0; i < repeats; i++)
        self->atomic++;
}

pl_status pl_probe_atomic(pl_probe *probe, pl_error *error) {
    return pl_time_repeats(probe, count_atomically, &(counter){.atomic = 0}, error);
}
