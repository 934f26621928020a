/* Simulated annealing over a topological order of the tasks and a worker for each, which can
 * express an optimal schedule whatever the communication. A move costs O(edges). It knows no
 * resource but the workers. */
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/heap.h"
#include "base/random.h"
#include "dag/schedulers.h"

static const double STEPS = 1.2e8;

typedef struct {
    double first, last;
} temperatures;

typedef struct {
    pl_task *order;
    pl_schedule times;
} state;

typedef struct {
    const pl_problem *problem;
    int32_t tasks;
    state current, trial;
    int32_t *position; /* of each task in the current order */
    pl_task *critical; /* a chain of tasks that wait for each other until the current makespan */
    int32_t critical_count;
    double *free_from; /* for each worker */
    pl_keyed *sorted;
    pl_task *moved;
    pl_dice dice;
} annealing;

/* Each task starts as early as its worker and its inputs allow. It gives up beyond `limit`. */
static bool play_out(const annealing *self, state *candidate, double limit) {
    pl_schedule *times = &candidate->times;
    memset(self->free_from, 0, (size_t)self->problem->p * sizeof *self->free_from);
    times->makespan = 0;
    for (int32_t i = 0; i < self->tasks && times->makespan <= limit; i++) {
        pl_task t = candidate->order[i];
        int32_t worker = times->worker[t];
        double ready = pl_inputs_ready(self->problem->graph, times, t, worker);
        pl_place(times, t, worker, pl_larger(ready, self->free_from[worker]),
                 pl_cost_on(self->problem, t, worker));
        self->free_from[worker] = times->finish[t];
    }
    return times->makespan <= limit;
}

static bool waits_for(const annealing *self, pl_task task, pl_task earlier) {
    const pl_schedule *times = &self->current.times;
    return times->worker[earlier] == times->worker[task] &&
           times->finish[earlier] == times->start[task];
}

/* The parent whose data the task waits for, if any. */
static pl_task late_parent(const annealing *self, pl_task task) {
    const pl_links *parents = &self->problem->graph->previous;
    const pl_schedule *times = &self->current.times;
    PL_EACH_LINK (link, *parents, task)
        if (times->finish[parents->task[link]] + pl_delay(parents, link) == times->start[task])
            return parents->task[link];
    return PL_NO_TASK;
}

static void index_current(annealing *self) {
    pl_task at = PL_NO_TASK, parent = PL_NO_TASK;
    self->critical_count = 0;
    for (int32_t i = self->tasks - 1; i >= 0; i--) {
        pl_task t = self->current.order[i];
        self->position[t] = i;
        if (at == PL_NO_TASK ? self->current.times.finish[t] == self->current.times.makespan
                             : t == parent || waits_for(self, at, t)) {
            at = self->critical[self->critical_count++] = t;
            parent = late_parent(self, t);
        }
    }
}

/* Neighbours in the order are then neighbours in time. Ties keep the old order, which is valid. */
static void adopt(annealing *self, const pl_schedule *schedule) {
    for (int32_t i = 0; i < self->tasks; i++) {
        pl_task t = self->trial.order[i] = self->current.order[i];
        self->sorted[i] = (pl_keyed){schedule->start[t] / 2 + schedule->finish[t] / 2, i};
        self->current.times.worker[t] = schedule->worker[t];
    }
    qsort(self->sorted, (size_t)self->tasks, sizeof *self->sorted, pl_compare_keyed);
    for (int32_t i = 0; i < self->tasks; i++)
        self->current.order[i] = self->trial.order[self->sorted[i].item];
    play_out(self, &self->current, INFINITY);
    index_current(self);
}

/* The positions that a task may take, between its last parent and its first child. */
static pl_range window_of(const annealing *self, pl_task task) {
    const pl_graph *graph = self->problem->graph;
    pl_range window = {0, self->tasks};
    PL_EACH_LINK (link, graph->previous, task)
        window.first = pl_max(window.first, self->position[graph->previous.task[link]] + 1);
    PL_EACH_LINK (link, graph->next, task)
        window.end = pl_min(window.end, self->position[graph->next.task[link]]);
    return window;
}

static int32_t roll_within(annealing *self, pl_range range) {
    return (int32_t)range.first + pl_roll(&self->dice, (int32_t)(range.end - range.first));
}

static void shift(annealing *self, pl_task task) {
    int32_t from = self->position[task], to = roll_within(self, window_of(self, task));
    for (int32_t step = to > from ? 1 : -1; from != to; from += step)
        self->trial.order[from] = self->trial.order[from + step];
    self->trial.order[to] = task;
}

/* Two tasks change workers, and places too if their edges allow it. */
static void exchange(annealing *self, pl_task task) {
    int32_t here = self->position[task], there = roll_within(self, window_of(self, task));
    pl_task other = self->current.order[there];
    pl_range window = window_of(self, other);
    if (here >= window.first && here < window.end) {
        self->trial.order[here] = other;
        self->trial.order[there] = task;
    }
    self->trial.times.worker[task] = self->current.times.worker[other];
    self->trial.times.worker[other] = self->current.times.worker[task];
}

/* Two workers exchange all their tasks from this one on, or up to some later one. */
static void cross_over(annealing *self, pl_task task) {
    int32_t *worker = self->trial.times.worker, own = worker[task],
            other = pl_roll(&self->dice, self->problem->p);
    int32_t first = self->position[task],
            end = first + 1 + pl_roll(&self->dice, 2 * (self->tasks - first));
    for (int32_t i = first; i < self->tasks && i < end; i++) {
        pl_task t = self->trial.order[i];
        worker[t] = worker[t] == own ? other : worker[t] == other ? own : worker[t];
    }
}

/* The task moves to the worker of a parent or a child, which saves that edge's delay. Up to 15 of
 * the relatives on its far side that share its worker come along. */
static void join_neighbour(annealing *self, pl_task task) {
    const pl_graph *graph = self->problem->graph;
    bool to_parent = pl_roll(&self->dice, 2);
    const pl_links *near = to_parent ? &graph->previous : &graph->next;
    const pl_links *far = to_parent ? &graph->next : &graph->previous;
    if (pl_degree(near, task) == 0)
        return;
    int32_t *worker = self->trial.times.worker, own = worker[task];
    int32_t other =
        worker[near->task[near->first[task] + pl_roll(&self->dice, pl_degree(near, task))]];
    int32_t count = 0, most = other == own ? 0 : 1 << pl_roll(&self->dice, 5);
    worker[task] = other;
    self->moved[count++] = task;
    for (int32_t i = 0; i < count; i++) {
        PL_EACH_LINK (link, *far, self->moved[i]) {
            if (count < most && worker[far->task[link]] == own) {
                worker[far->task[link]] = other;
                self->moved[count++] = far->task[link];
            }
        }
    }
}

static void propose(annealing *self) {
    memcpy(self->trial.order, self->current.order, (size_t)self->tasks * sizeof(pl_task));
    memcpy(self->trial.times.worker, self->current.times.worker,
           (size_t)self->tasks * sizeof(int32_t));
    pl_task task = pl_roll(&self->dice, 2)
                       ? self->critical[pl_roll(&self->dice, self->critical_count)]
                       : pl_roll(&self->dice, self->tasks);
    if (self->problem->graph->next.delay != NULL && pl_roll(&self->dice, 2) == 0) {
        join_neighbour(self, task);
        if (pl_roll(&self->dice, 4) == 0)
            shift(self, task);
        return;
    }
    int32_t kind = pl_roll(&self->dice, 8);
    if (kind < 3)
        exchange(self, task);
    if (kind == 3)
        cross_over(self, task);
    if (kind >= 4 && kind < 7)
        self->trial.times.worker[task] = pl_roll(&self->dice, self->problem->p);
    if (kind >= 5)
        shift(self, task);
}

/* With communication, a move risks about one edge's delay and one task, however long the schedule.
 * Without, the distance from the lower bound is the better measure. */
static temperatures choose_temperatures(const pl_graph *graph, double distance) {
    if (graph->next.delay == NULL)
        return (temperatures){0.1 * distance, 0.002 * distance};
    double risk = 0;
    for (pl_task t = 0; t < graph->tasks; t++)
        risk += graph->cost[t] / graph->tasks;
    for (int32_t link = 0; link < graph->edges; link++)
        risk += graph->next.delay[link] / graph->edges;
    risk = pl_smaller(risk, 4 * distance);
    return (temperatures){0.08 * risk, 0.006 * risk};
}

static pl_status cool_down(annealing *self, int64_t moves, pl_schedule *best, double lower) {
    temperatures range = choose_temperatures(self->problem->graph, best->makespan - lower);
    double temperature = range.first, cooling = pow(range.last / range.first, 1 / (double)moves);
    for (int64_t move = 0; move < moves && !pl_reaches(best->makespan, lower); move++) {
        if (move % (4 * (int64_t)self->tasks) == 0)
            adopt(self, move == 0 ? best : &self->current.times);
        if (pl_stop_requested(&self->problem->stop))
            return PL_STOPPED;
        temperature *= cooling;
        propose(self);
        double tolerated = -temperature * log(1 - pl_roll_unit(&self->dice));
        if (!play_out(self, &self->trial, self->current.times.makespan + tolerated))
            continue;
        state spare = self->current;
        self->current = self->trial;
        self->trial = spare;
        index_current(self);
        pl_keep_shorter(best, &self->current.times, self->problem->graph);
    }
    return PL_OK;
}

pl_status pl_anneal(const pl_problem *problem, pl_schedule *best, double *lower) {
    const pl_graph *graph = problem->graph;
    double n = graph->tasks,
           moves = problem->effort * STEPS / (3 * n + graph->edges + problem->p + 60);
    if (moves < n || pl_is_limited(problem))
        return PL_OK;
    PL_ARENA(arena);
    annealing self = {
        problem,
        graph->tasks,
        {PL_TAKE(&arena, graph->tasks, pl_task), pl_take_schedule(&arena, graph)},
        {PL_TAKE(&arena, graph->tasks, pl_task), pl_take_schedule(&arena, graph)},
        .position = PL_TAKE(&arena, graph->tasks, int32_t),
        .critical = PL_TAKE(&arena, graph->tasks, pl_task),
        .free_from = PL_TAKE(&arena, problem->p, double),
        .sorted = PL_TAKE(&arena, graph->tasks, pl_keyed),
        .moved = PL_TAKE(&arena, graph->tasks, pl_task),
        .dice = {pl_random_stream(problem->seed + 1), 0},
    };
    if (arena.failed)
        return PL_NO_MEMORY;
    memcpy(self.current.order, graph->order, (size_t)graph->tasks * sizeof(pl_task));
    /* A small graph is better served by many short runs, each from the best so far. */
    int64_t runs = (int64_t)ceil(moves / (100 * n * n));
    pl_status status = PL_OK;
    for (int64_t run = 0; run < runs && status == PL_OK; run++)
        status = cool_down(&self, (int64_t)moves / runs, best, *lower);
    return status;
}
