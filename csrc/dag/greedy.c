/* List scheduling (Graham, 1966): whenever a worker is idle, the first ready task that fits goes to
 * the idle worker that would finish it first. O(edges + tasks log tasks), and O(p) more for each
 * task on unequal workers. */
#include <math.h>

#include "dag/dispatch.h"
#include "dag/paths.h"
#include "dag/schedulers.h"

typedef struct {
    const pl_problem *problem;
    pl_schedule *schedule;
    const double *key; /* the least goes first; NULL for the order in which they become ready */
    bool barriers;     /* tasks wait until all the workers are idle, so that levels run in turn */
    int32_t *waiting;
    pl_dispatch dispatch;
    pl_heap running;
    pl_task *released; /* in that order; those from `admitted` on are not yet among the ready */
    int32_t admitted, release_count;
} simulation;

/* Of equal workers, only the one that sends the last input can do better than the latest idle. */
static int32_t choose_worker(const simulation *self, pl_task task, pl_arrival arrival, double now) {
    if (pl_has_equal_workers(self->problem))
        return pl_larger(now, arrival.at_sender) < arrival.elsewhere ? arrival.sender : -1;
    const int32_t *idle = self->dispatch.idle;
    int32_t chosen = -1;
    double soonest = INFINITY;
    for (int32_t i = self->dispatch.idle_count - 1; i >= 0; i--) {
        double finish = pl_larger(now, pl_arrival_on(arrival, idle[i])) +
                        pl_cost_on(self->problem, task, idle[i]);
        chosen = finish < soonest ? idle[i] : chosen;
        soonest = pl_smaller(soonest, finish);
    }
    return chosen;
}

static void start_task(simulation *self, pl_task task, double now) {
    const pl_graph *graph = self->problem->graph;
    pl_arrival arrival = graph->next.delay != NULL ? pl_find_arrival(graph, self->schedule, task)
                                                   : (pl_arrival){.sender = -1};
    pl_claim(&self->dispatch, task, choose_worker(self, task, arrival, now),
             self->schedule->worker);
    int32_t worker = self->schedule->worker[task];
    pl_place(self->schedule, task, worker, pl_larger(now, pl_arrival_on(arrival, worker)),
             pl_cost_on(self->problem, task, worker));
    pl_heap_push(&self->running, self->schedule->finish[task], task);
}

static void finish_task(simulation *self, pl_task task) {
    const pl_links *children = &self->problem->graph->next;
    pl_release(&self->dispatch, task, self->schedule->worker);
    PL_EACH_LINK (link, *children, task)
        if (--self->waiting[children->task[link]] == 0)
            self->released[self->release_count++] = children->task[link];
}

static void admit_released(simulation *self) {
    if (self->barriers && self->dispatch.ready_count + self->running.count > 0)
        return;
    for (; self->admitted < self->release_count; self->admitted++) {
        pl_task task = self->released[self->admitted];
        pl_add_ready(&self->dispatch, self->key ? self->key[task] : self->admitted, task);
    }
}

static pl_status simulate(simulation self) {
    const pl_graph *graph = self.problem->graph;
    PL_ARENA(arena);
    self.waiting = pl_count_parents(graph, &arena);
    self.dispatch = pl_take_dispatch(&arena, self.problem);
    self.running.entries = PL_TAKE(&arena, self.problem->p, pl_keyed);
    self.released = PL_TAKE(&arena, graph->tasks, pl_task);
    if (arena.failed)
        return PL_NO_MEMORY;
    for (pl_task t = 0; t < graph->tasks; t++)
        if (self.waiting[t] == 0)
            self.released[self.release_count++] = t;
    double now = 0;
    for (int32_t started = 0; started < graph->tasks;) {
        admit_released(&self);
        while (self.dispatch.idle_count > 0) {
            pl_task task = pl_first_to_start(&self.dispatch).item;
            if (task == PL_NO_TASK)
                break;
            if (pl_stops_at(self.problem, started++))
                return PL_STOPPED;
            start_task(&self, task, now);
        }
        now = self.running.entries[0].key;
        while (self.running.count > 0 && self.running.entries[0].key == now)
            finish_task(&self, pl_heap_pop(&self.running).item);
    }
    return PL_OK;
}

pl_status pl_schedule_in_order(const pl_problem *problem, const double *key,
                               pl_schedule *schedule) {
    return simulate((simulation){problem, schedule, .key = key});
}

pl_status pl_schedule_fifo(const pl_problem *problem, pl_schedule *schedule) {
    return pl_schedule_in_order(problem, NULL, schedule);
}

/* The longest task of a level goes first. */
pl_status pl_schedule_by_level(const pl_problem *problem, pl_schedule *schedule) {
    PL_ARENA(arena);
    double *key = PL_TAKE(&arena, problem->graph->tasks, double);
    if (arena.failed)
        return PL_NO_MEMORY;
    for (pl_task t = 0; t < problem->graph->tasks; t++)
        key[t] = -problem->graph->cost[t];
    return simulate((simulation){problem, schedule, key, .barriers = true});
}

pl_status pl_schedule_critical_path(const pl_problem *problem, pl_schedule *schedule) {
    PL_ARENA(arena);
    const double *key = pl_urgency_keys(problem->graph, problem->graph->cost, 1, &arena);
    return arena.failed ? PL_NO_MEMORY : pl_schedule_in_order(problem, key, schedule);
}
