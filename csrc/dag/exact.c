/* Depth-first branch and bound. It builds schedules in the order of their start times, which meets
 * each of them once, and cuts a branch that cannot beat the best. Exponential in the worst case. */
#include <math.h>

#include "dag/bounds.h"
#include "dag/schedulers.h"

static const double STEPS = 2e7;

typedef uint64_t task_set; /* a bit for each position in the topological order */

typedef struct {
    const pl_problem *problem;
    const double *least_cost;
    double *tail, *free_from;
    double *was_free; /* for each worker of each placed task, by pl_worker_index */
    bool is_limited;
    task_set parents[PL_MOST_EXACT_TASKS];
    pl_schedule partial, *best;
    double lower, steps_left;
    pl_status status;
} search;

/* What a branch has decided. */
typedef struct {
    task_set left;
    double work_left;
    int32_t workers_used;
    /* The latest task, which the next must follow in this order of fields. */
    double start, finish;
    int32_t position;
} branch;

static bool is_hopeless(const search *self, double bound) {
    return pl_reaches(self->best->makespan, bound);
}

static bool follows(const branch *next, const branch *last) {
    if (next->start != last->start)
        return next->start > last->start;
    return next->finish != last->finish ? next->finish > last->finish
                                        : next->position > last->position;
}

static bool is_ready(const search *self, task_set left, int32_t position) {
    return (left >> position & 1) && (self->parents[position] & left) == 0;
}

/* No task that is left starts before the latest one. */
static bool can_beat_best(search *self, const branch *at) {
    const pl_problem *problem = self->problem;
    double committed = at->work_left;
    for (int32_t worker = 0; worker < problem->p; worker++)
        committed += pl_larger(self->free_from[worker], at->start);
    if (is_hopeless(self, committed / problem->p))
        return false;
    for (int32_t i = 0; i < problem->graph->tasks; i++) {
        if (!is_ready(self, at->left, i))
            continue;
        pl_task t = pl_task_at(problem->graph, i);
        pl_arrival arrival = pl_find_arrival(problem->graph, &self->partial, t);
        double soonest = INFINITY;
        for (int32_t worker = 0; worker < problem->p; worker++) {
            double start = pl_larger(pl_arrival_on(arrival, worker),
                                     pl_larger(self->free_from[worker], at->start));
            soonest = pl_smaller(soonest, start + pl_cost_on(problem, t, worker));
        }
        self->steps_left -= problem->p + pl_degree(&problem->graph->previous, t);
        if (is_hopeless(self, soonest + self->tail[t]))
            return false;
    }
    return true;
}

static int32_t first_free_worker(const search *self) {
    int32_t first = 0;
    for (int32_t worker = 1; worker < self->problem->p; worker++)
        first = self->free_from[worker] < self->free_from[first] ? worker : first;
    return first;
}

/* Equal workers that are unused are all the same; without communication, the first to be free is as
 * good as any. */
static pl_range workers_to_try(const search *self, const branch *at) {
    const pl_problem *problem = self->problem;
    if (!pl_is_placeless(problem))
        return (pl_range){0, pl_has_equal_workers(problem)
                                 ? pl_min(at->workers_used + 1, problem->p)
                                 : problem->p};
    int32_t first_free = first_free_worker(self);
    return (pl_range){first_free, first_free + 1};
}

/* The task gets that worker, and as helpers those that are free first. Returns when they all are.
 */
static double take_workers(search *self, pl_task task, int32_t first) {
    const pl_graph *graph = self->problem->graph;
    double all_free = 0;
    for (int32_t core = 0; core < pl_cores_of(graph, task); core++) {
        int32_t index = pl_worker_index(graph, task, core);
        int32_t worker = self->partial.worker[index] = core == 0 ? first : first_free_worker(self);
        self->was_free[index] = self->free_from[worker];
        all_free = pl_larger(all_free, self->free_from[worker]);
        self->free_from[worker] = INFINITY;
        self->steps_left -= core == 0 ? 2 : self->problem->p;
    }
    return all_free;
}

/* Its workers are free from its finish on, or else as they were before it. */
static void free_workers(search *self, pl_task task, bool is_placed) {
    const pl_graph *graph = self->problem->graph;
    for (int32_t core = 0; core < pl_cores_of(graph, task); core++) {
        int32_t index = pl_worker_index(graph, task, core);
        self->free_from[self->partial.worker[index]] =
            is_placed ? self->partial.finish[task] : self->was_free[index];
    }
}

/* The first time from `start` on after which the placed tasks leave it a place and its memory. */
static double await_resources(search *self, task_set left, pl_task task, double start) {
    const pl_graph *graph = self->problem->graph;
    pl_needs needs = pl_needs_of(graph, task);
    for (;;) {
        int32_t places = 1;
        double memory = needs.memory, first_finish = INFINITY;
        for (int32_t i = 0; i < graph->tasks; i++) {
            pl_task other = pl_task_at(graph, i);
            double finish = self->partial.finish[other];
            if ((left >> i & 1) || finish <= start || finish == self->partial.start[other])
                continue;
            places += pl_needs_of(graph, other).pool == needs.pool;
            memory += pl_needs_of(graph, other).memory;
            first_finish = pl_smaller(first_finish, finish);
        }
        self->steps_left -= graph->tasks;
        if (places <= graph->resources->pools[needs.pool].depth &&
            (needs.memory == 0 || memory <= pl_memory_capacity(self->problem)))
            return start;
        start = first_finish;
    }
}

static bool goes_on(search *self) {
    if (pl_stop_requested(&self->problem->stop))
        self->status = PL_STOPPED;
    return self->status == PL_OK && self->steps_left > 0 && !is_hopeless(self, self->lower);
}

// NOLINTNEXTLINE(misc-no-recursion): at most PL_MOST_EXACT_TASKS deep
static void explore(search *self, const branch *at) {
    const pl_graph *graph = self->problem->graph;
    if (at->left == 0)
        pl_keep_shorter(self->best, &self->partial, graph);
    if (at->left == 0 || !goes_on(self) || !can_beat_best(self, at))
        return;
    pl_range workers = workers_to_try(self, at);
    double makespan = self->partial.makespan;
    self->steps_left -= graph->tasks;
    for (int32_t i = 0; i < graph->tasks; i++) {
        pl_task t = pl_task_at(graph, i);
        for (int32_t worker = (int32_t)workers.first;
             worker < workers.end && is_ready(self, at->left, i); worker++) {
            double cost = pl_cost_on(self->problem, t, worker);
            double start = pl_larger(take_workers(self, t, worker),
                                     pl_inputs_ready(graph, &self->partial, t, worker));
            if (self->is_limited && cost > 0)
                start = await_resources(self, at->left, t, start);
            branch next = {at->left ^ (task_set)1 << i,
                           at->work_left - self->least_cost[t] * pl_cores_of(graph, t),
                           (int32_t)pl_max(at->workers_used, worker + 1),
                           start,
                           start + cost,
                           i};
            if (follows(&next, at) && !is_hopeless(self, next.finish + self->tail[t])) {
                pl_place(&self->partial, t, worker, start, cost);
                free_workers(self, t, true);
                explore(self, &next);
                self->partial.makespan = makespan;
            }
            free_workers(self, t, false);
        }
    }
}

pl_status pl_branch_and_bound(const pl_problem *problem, pl_schedule *best, double *lower) {
    const pl_graph *graph = problem->graph, reversed = pl_reverse(graph);
    if (graph->tasks > PL_MOST_EXACT_TASKS || pl_has_choice_of_helpers(problem))
        return PL_OK;
    pl_problem backwards = *problem;
    backwards.graph = &reversed;
    PL_ARENA(arena);
    search self = {problem,
                   pl_least_costs(problem, &arena),
                   PL_TAKE(&arena, graph->tasks, double),
                   PL_TAKE(&arena, problem->p, double),
                   PL_TAKE(&arena, pl_total_cores(graph), double),
                   pl_is_limited(problem),
                   .partial = pl_take_schedule(&arena, graph),
                   best,
                   *lower,
                   problem->effort * STEPS};
    self.status =
        arena.failed ? PL_NO_MEMORY : pl_find_heads(&backwards, self.least_cost, self.tail);
    if (self.status != PL_OK)
        return self.status;
    branch root = {.position = -1};
    int32_t position_of[PL_MOST_EXACT_TASKS];
    for (int32_t i = 0; i < graph->tasks; i++) {
        pl_task t = pl_task_at(graph, i);
        position_of[t] = i;
        root.left |= (task_set)1 << i;
        root.work_left += self.least_cost[t] * pl_cores_of(graph, t);
        PL_EACH_LINK (link, graph->previous, t)
            self.parents[i] |= (task_set)1 << position_of[graph->previous.task[link]];
    }
    explore(&self, &root);
    if (goes_on(&self))
        *lower = best->makespan;
    return self.status;
}
