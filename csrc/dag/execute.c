#include "dag/execute.h"

#include <math.h>
#include <pthread.h>
#include <stdalign.h>
#include <stdatomic.h>

#include "base/clock.h"
#include "dag/dispatch.h"
#include "dag/paths.h"

typedef struct { // NOLINT(clang-analyzer-optin.performance.Padding): it keeps cache lines apart
    pl_execution *execution;
    const pl_stop *stop;
    const double *key;
    _Atomic int32_t *waiting;
    double origin, exchange_seconds;
    bool is_limited;

    /* What workers look at without the lock: the key of the first task to start, or infinity. */
    alignas(PL_CACHE_LINE) _Atomic double first_key;
    atomic_bool over;

    alignas(PL_CACHE_LINE) pthread_mutex_t lock;
    pl_dispatch dispatch;
    int asleep;
    pthread_cond_t change;
} dispatcher;

/* A sleep ends some tens of microseconds late, so the last part is spun. */
static void stand_in(const dispatcher *self, double until) {
    const double spun = 150e-6, longest_sleep = 0.02;
    for (double left; (left = until - pl_clock()) > 0 && !pl_stop_requested(self->stop);)
        if (left > spun)
            nanosleep(&(struct timespec){0, (long)(1e9 * fmin(left - spun, longest_sleep))}, NULL);
}

static pl_action *action_of(const dispatcher *self, pl_task task) {
    return self->execution->actions ? self->execution->actions[task] : NULL;
}

static double stand_in_seconds(const dispatcher *self, pl_task task) {
    return self->execution->seconds_per_cost * self->execution->graph->cost[task];
}

/* Returns the time at which it finished. */
static double run_task(const dispatcher *self, pl_task task, int worker, double start) {
    pl_execution *execution = self->execution;
    pl_action *action = action_of(self, task);
    double seconds = stand_in_seconds(self, task);
    if (action == NULL && seconds > 0)
        stand_in(self, start + seconds);
    execution->fates[task] =
        action == NULL || action->run(action, worker) ? PL_SUCCEEDED : PL_FAILED;
    double finish = pl_clock();
    execution->times.start[task] = start - self->origin;
    execution->times.finish[task] = finish - self->origin;
    return finish;
}

/* Under the lock, after a change. */
static void announce(dispatcher *self) {
    double first = pl_first_to_start(&self->dispatch).key;
    if (first != atomic_load_explicit(&self->first_key, memory_order_relaxed))
        atomic_store_explicit(&self->first_key, first, memory_order_relaxed);
    if (self->asleep > 0 && !isinf(first))
        pthread_cond_signal(&self->change);
}

static pl_task first_task(const dispatcher *self) {
    return self->over ? PL_NO_TASK : pl_first_to_start(&self->dispatch).item;
}

/* Short tasks come faster than a sleeper wakes, so a worker watches for a while first. */
static void await_task(dispatcher *self, pl_worker *worker) {
    const double watched = 50e-6;
    pthread_mutex_unlock(&self->lock);
    double start = pl_clock();
    while (!self->over && isinf(self->first_key) && pl_clock() < start + watched)
        continue;
    pthread_mutex_lock(&self->lock);
    self->asleep++;
    while (!self->over && first_task(self) == PL_NO_TASK)
        pthread_cond_wait(&self->change, &self->lock);
    self->asleep--;
    worker->waited += pl_clock() - start;
}

/* Frees what `done` held and queues `offered`, either of which may be no task. Then takes the first
 * task that can start. */
static pl_task exchange(dispatcher *self, pl_worker *worker, pl_task done, pl_task offered) {
    pl_dispatch *dispatch = &self->dispatch;
    int32_t *workers = self->execution->times.worker;
    pthread_mutex_lock(&self->lock);
    if (done != PL_NO_TASK)
        pl_release(dispatch, done, workers);
    if (offered != PL_NO_TASK)
        pl_add_ready(dispatch, self->key[offered], offered);
    bool all_idle = dispatch->idle_count == dispatch->problem->p;
    if ((all_idle && dispatch->ready_count == 0) || pl_stop_requested(self->stop)) {
        self->over = true;
        pthread_cond_broadcast(&self->change);
    }
    if (!self->over && first_task(self) == PL_NO_TASK)
        await_task(self, worker);
    pl_task task = first_task(self);
    if (task != PL_NO_TASK)
        pl_claim(dispatch, task, worker->index, workers);
    announce(self);
    pthread_mutex_unlock(&self->lock);
    return task;
}

/* Queues the children that are now ready, but for the most urgent, which it returns. */
static pl_task release_children(dispatcher *self, pl_task task) {
    const pl_links *children = &self->execution->graph->next;
    pl_task kept = PL_NO_TASK;
    PL_EACH_LINK (link, *children, task) {
        pl_task child = children->task[link];
        if (atomic_fetch_sub(&self->waiting[child], 1) > 1)
            continue;
        bool is_more_urgent = kept == PL_NO_TASK || self->key[child] < self->key[kept];
        pl_task queued = is_more_urgent ? kept : child;
        kept = is_more_urgent ? child : kept;
        if (queued == PL_NO_TASK)
            continue;
        pthread_mutex_lock(&self->lock);
        pl_add_ready(&self->dispatch, self->key[queued], queued);
        announce(self);
        pthread_mutex_unlock(&self->lock);
    }
    return kept;
}

/* A child needs no lock if it is as urgent as any queued task, or is over sooner than a contended
 * exchange would be. */
static bool may_skip_queue(const dispatcher *self, pl_task child) {
    if (self->is_limited)
        return false;
    return self->key[child] <= self->first_key ||
           (!action_of(self, child) && stand_in_seconds(self, child) < self->exchange_seconds);
}

static void work(void *context, pl_worker *worker) {
    dispatcher *self = context;
    const pl_graph *graph = self->execution->graph;
    pl_task task = exchange(self, worker, PL_NO_TASK, PL_NO_TASK);
    for (double now = pl_clock(); task != PL_NO_TASK;) {
        /* The worker's last reading of the clock will do, unless a parent finished after it. */
        PL_EACH_LINK (link, graph->previous, task)
            now = pl_larger(now, self->origin +
                                     self->execution->times.finish[graph->previous.task[link]]);
        now = run_task(self, task, worker->index, now);
        pl_task done = task;
        task = self->execution->fates[done] == PL_SUCCEEDED ? release_children(self, done)
                                                            : PL_NO_TASK;
        if (task == PL_NO_TASK || !may_skip_queue(self, task) || pl_stop_requested(self->stop)) {
            task = exchange(self, worker, done, task);
            now = pl_clock();
        } else {
            self->execution->times.worker[task] = worker->index;
        }
    }
}

pl_status pl_execute(pl_execution *execution, const pl_team *team, pl_error *error) {
    const pl_graph *graph = execution->graph;
    pl_problem problem = {graph, team->p, .memory = execution->memory};
    PL_ARENA(arena);
    dispatcher self = {execution,
                       &team->stop,
                       pl_urgency_keys(graph, graph->cost, 0, &arena),
                       PL_TAKE(&arena, graph->tasks, _Atomic int32_t),
                       .exchange_seconds = team->p > 1 ? 0.5e-6 : 0,
                       .is_limited = pl_is_limited(&problem),
                       .lock = PTHREAD_ADAPTIVE_MUTEX_INITIALIZER_NP,
                       .dispatch = pl_take_dispatch(&arena, &problem),
                       .change = PTHREAD_COND_INITIALIZER};
    if (arena.failed)
        return pl_fail(error, PL_NO_MEMORY, "not enough memory");
    for (pl_task t = 0; t < graph->tasks; t++) {
        atomic_init(&self.waiting[t], pl_degree(&graph->previous, t));
        if (pl_degree(&graph->previous, t) == 0)
            pl_add_ready(&self.dispatch, self.key[t], t);
    }
    self.origin = pl_clock();
    pl_status status = pl_team_run(team, work, &self, error);
    execution->times.makespan = pl_clock() - self.origin;
    pthread_cond_destroy(&self.change);
    pthread_mutex_destroy(&self.lock);
    return status;
}
