/* List scheduling with insertion: each task in turn goes where it finishes first, which may be a
 * gap between the tasks placed before it. O(edges + p tasks log tasks). */
#include <math.h>

#include "base/heap.h"
#include "dag/gaps.h"
#include "dag/paths.h"
#include "dag/schedulers.h"
#include "dag/usage.h"

typedef struct {
    const pl_problem *problem;
    pl_schedule *schedule;
    const double *least_cost;
    pl_gaps gaps;
    int32_t used; /* workers */
    bool is_limited;
    pl_usage usage;
    pl_keyed *soonest; /* room for a heap of workers */
} inserter;

/* Equal workers that have nothing to do yet are all the same. */
static int32_t workers_to_try(const inserter *self, pl_task task) {
    const pl_problem *problem = self->problem;
    return pl_has_equal_workers(problem)
               ? (int32_t)pl_min(self->used + pl_cores_of(problem->graph, task), problem->p)
               : problem->p;
}

/* `ready` itself if all that the task needs is free from then on. Otherwise a later time, before
 * which it is not. */
static double await_resources(const inserter *self, pl_task task, double ready, double cost) {
    ready = pl_find_room(&self->usage, task, ready, cost);
    int32_t cores = pl_cores_of(self->problem->graph, task);
    if (cores == 1)
        return ready;
    pl_heap soonest = {self->soonest, 0};
    for (int32_t worker = 0; worker < workers_to_try(self, task); worker++) {
        pl_heap_push(&soonest, -pl_find_opening(&self->gaps, worker, ready, cost).start, worker);
        if (soonest.count > cores)
            pl_heap_pop(&soonest);
    }
    return -soonest.entries[0].key;
}

/* It gives up when the task cannot finish before `to_beat`. */
static pl_opening find_opening(const inserter *self, pl_task task, int32_t worker, double ready,
                               double to_beat) {
    double cost = pl_cost_on(self->problem, task, worker);
    pl_opening opening = pl_find_opening(&self->gaps, worker, ready, cost);
    while (self->is_limited && opening.start + cost < to_beat) {
        double later = await_resources(self, task, opening.start, cost);
        if (later == opening.start)
            break;
        opening = pl_find_opening(&self->gaps, worker, later, cost);
    }
    return opening;
}

static void occupy(inserter *self, int32_t worker, pl_opening opening, double cost) {
    pl_fill_opening(&self->gaps, worker, opening, cost);
    self->used = (int32_t)pl_max(self->used, worker + 1);
}

static void take_resources(inserter *self, pl_task task, double cost) {
    const pl_graph *graph = self->problem->graph;
    double start = self->schedule->start[task];
    pl_use_room(&self->usage, task, start, cost);
    for (int32_t core = 1, worker = 0; core < pl_cores_of(graph, task); worker++) {
        pl_opening opening = pl_find_opening(&self->gaps, worker, start, cost);
        if (opening.start == start && worker != self->schedule->worker[task]) {
            occupy(self, worker, opening, cost);
            self->schedule->worker[pl_worker_index(graph, task, core++)] = worker;
        }
    }
}

/* Of these workers, the first that finishes the task soonest takes it. */
static void insert(inserter *self, pl_task task, pl_range workers) {
    const pl_problem *problem = self->problem;
    pl_arrival arrival = pl_find_arrival(problem->graph, self->schedule, task);
    double earliest = pl_arrival_on(arrival, arrival.sender < 0 ? 0 : arrival.sender);
    if (self->is_limited)
        earliest = pl_find_room(&self->usage, task, earliest, self->least_cost[task]);
    pl_opening best = {0};
    int32_t chosen = (int32_t)workers.first;
    double to_beat = INFINITY; /* by more than rounding, which must not break a tie */
    for (int32_t worker = chosen; worker < workers.end; worker++) {
        double cost = pl_cost_on(problem, task, worker);
        double ready = pl_larger(earliest, pl_arrival_on(arrival, worker));
        if (ready + cost >= to_beat)
            continue;
        pl_opening opening = find_opening(self, task, worker, ready, to_beat);
        if (opening.start + cost < to_beat) {
            to_beat = (opening.start + cost) * (1 - PL_ROUNDING / 16);
            best = opening;
            chosen = worker;
        }
    }
    double cost = pl_cost_on(problem, task, chosen);
    occupy(self, chosen, best, cost);
    pl_place(self->schedule, task, chosen, best.start, cost);
    if (self->is_limited)
        take_resources(self, task, cost);
}

pl_status pl_insert_by_priority(const pl_problem *problem, const double *key, const int32_t *pinned,
                                pl_schedule *schedule) {
    const pl_graph *graph = problem->graph;
    PL_ARENA(arena);
    inserter self = {problem, schedule, pl_least_costs(problem, &arena),
                     pl_take_gaps(&arena, pl_total_cores(graph), problem->p, INFINITY),
                     .is_limited = pl_is_limited(problem)};
    if (self.is_limited) {
        self.usage = pl_take_usage(&arena, problem);
        self.soonest = PL_TAKE(&arena, pl_most_cores(graph) + 1, pl_keyed);
    }
    int32_t *waiting = pl_count_parents(graph, &arena);
    pl_heap ready = {PL_TAKE(&arena, graph->tasks, pl_keyed), 0};
    if (arena.failed)
        return PL_NO_MEMORY;
    for (pl_task t = 0; t < graph->tasks; t++) {
        self.gaps.shortest = pl_smaller(self.gaps.shortest, self.least_cost[t]);
        if (waiting[t] == 0)
            pl_heap_push(&ready, key[t], t);
    }
    schedule->makespan = 0;
    for (int32_t step = 0; ready.count > 0; step++) {
        if (pl_stops_at(problem, step))
            return PL_STOPPED;
        pl_task task = pl_heap_pop(&ready).item;
        if (pinned != NULL && pinned[task] >= 0)
            insert(&self, task, (pl_range){pinned[task], pinned[task] + 1});
        else
            insert(&self, task, (pl_range){0, workers_to_try(&self, task)});
        PL_EACH_LINK (link, graph->next, task)
            if (--waiting[graph->next.task[link]] == 0)
                pl_heap_push(&ready, key[graph->next.task[link]], graph->next.task[link]);
    }
    return PL_OK;
}
