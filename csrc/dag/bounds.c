/* The lower bound is that of dag/capacity.h on all the tasks. A task's head is itself such a bound,
 * on its ancestors, so that the losses of successive stages add up. */
#include "dag/bounds.h"

#include <math.h>

#include "dag/arrivals.h"
#include "dag/capacity.h"
#include "dag/deadline.h"
#include "dag/paths.h"

/* For all the heads together, and again for the tails and the whole: some hundredths of a second.
 */
static const double STEPS = 4e6;

static const double REFUTING_STEPS = 1.5e7;

/* The largest whole number that divides every time, so also an optimal makespan; 0 if none does. */
static double find_grain(const pl_problem *problem) {
    const pl_graph *graph = problem->graph;
    const double *lists[] = {graph->cost, graph->costs, graph->next.delay};
    int64_t counts[] = {graph->tasks, (int64_t)graph->tasks * graph->processors,
                        graph->next.delay ? graph->edges : 0};
    int64_t grain = 0;
    for (size_t list = 0; list < PL_COUNT(lists) && problem->speeds == NULL; list++) {
        for (int64_t i = 0; i < counts[list]; i++) {
            if (lists[list][i] > 0x1p53 || lists[list][i] != floor(lists[list][i]))
                return 0;
            for (int64_t other = (int64_t)lists[list][i], rest; other != 0 && grain != 1;
                 other = rest) {
                rest = grain % other;
                grain = other;
            }
        }
    }
    return (double)grain;
}

static double round_up(double time, double grain) {
    return grain > 0 ? fmax(floor(time / grain), ceil(time * (1 - PL_ROUNDING) / grain)) * grain
                     : time;
}

typedef struct {
    const pl_graph *graph;
    const double *cost;
    double *head;
    pl_capacity capacity;
    double *distance; /* from each ancestor's finish to the task; negative for the other tasks */
} heading;

static void add_piece(heading *self, pl_task task, double tail) {
    pl_add_demand(&self->capacity, task, (pl_piece){self->head[task], self->cost[task], tail});
}

static void gather_ancestors(heading *self, int32_t position) {
    const pl_graph *graph = self->graph;
    for (int32_t i = 0; i < position; i++)
        self->distance[pl_task_at(graph, i)] = -1;
    for (int32_t i = position; i >= 0; i--) {
        pl_task t = pl_task_at(graph, i);
        if (i < position && self->distance[t] < 0)
            continue;
        if (i < position)
            add_piece(self, t, self->distance[t]);
        double through = i < position ? self->distance[t] + self->cost[t] : 0;
        PL_EACH_LINK (link, graph->previous, t) {
            double *distance = &self->distance[graph->previous.task[link]];
            *distance = pl_larger(*distance, through);
        }
    }
}

/* In a large graph the parents alone stand for the ancestors. */
static double after_ancestors(heading *self, int32_t position) {
    const pl_graph *graph = self->graph;
    pl_task task = pl_task_at(graph, position);
    double pieces = graph->tasks * pl_pieces_per_task(self->capacity.problem);
    if (graph->tasks * (4 * pieces + graph->edges) <= STEPS)
        gather_ancestors(self, position);
    else
        PL_EACH_LINK (link, graph->previous, task)
            add_piece(self, graph->previous.task[link], 0);
    return pl_capacity_bound(&self->capacity, STEPS / graph->tasks);
}

pl_status pl_find_heads(const pl_problem *problem, const double *least_cost, double *head) {
    const pl_graph *graph = problem->graph;
    PL_ARENA(arena);
    heading self = {graph, least_cost, head, pl_take_capacity(&arena, problem),
                    PL_TAKE(&arena, graph->tasks, double)};
    pl_knowledge known = {graph, least_cost, .head = head};
    pl_arrivals arrivals = {0};
    if (graph->previous.delay != NULL) {
        int32_t reach = 1 + (int32_t)sqrt(4 * STEPS / (graph->tasks + graph->edges));
        arrivals = pl_take_arrivals(&arena, graph, reach);
    }
    if (arena.failed)
        return PL_NO_MEMORY;
    double grain = find_grain(problem);
    for (int32_t i = 0; i < graph->tasks; i++) {
        if (pl_stops_at(problem, i))
            return PL_STOPPED;
        pl_task t = pl_task_at(graph, i);
        head[t] = 0;
        double start = graph->previous.delay ? pl_earliest_start(&arrivals, &known, t) : 0;
        PL_EACH_LINK (link, graph->previous, t)
            start = pl_larger(start, head[graph->previous.task[link]] +
                                         least_cost[graph->previous.task[link]]);
        if (pl_degree(&graph->previous, t) > 1)
            start = pl_larger(start, round_up(after_ancestors(&self, i), grain));
        head[t] = start;
    }
    return PL_OK;
}

/* Counting every task at the fastest worker's speed would flatter the slow ones. */
static double work_over_speeds(const pl_problem *problem) {
    double work = 0, speed = problem->speeds == NULL ? problem->p : 0;
    for (pl_task t = 0; t < problem->graph->tasks; t++)
        work += problem->graph->cost[t] * pl_cores_of(problem->graph, t);
    for (int32_t worker = 0; problem->speeds != NULL && worker < problem->p; worker++)
        speed += problem->speeds[worker];
    return work / speed;
}

static pl_status find_windows(const pl_problem *problem, pl_arena *arena, pl_windows *windows) {
    const pl_graph *graph = problem->graph, reversed = pl_reverse(graph);
    pl_problem backwards = *problem;
    backwards.graph = &reversed;
    double *head = PL_TAKE(arena, graph->tasks, double),
           *tail = PL_TAKE(arena, graph->tasks, double);
    *windows = (pl_windows){graph, pl_least_costs(problem, arena), head, tail, problem->stop};
    pl_status status = arena->failed ? PL_NO_MEMORY : pl_find_heads(problem, windows->cost, head);
    return status == PL_OK ? pl_find_heads(&backwards, windows->cost, tail) : status;
}

pl_status pl_find_bounds(const pl_problem *problem, pl_bounds *bounds) {
    const pl_graph *graph = problem->graph;
    PL_ARENA(arena);
    pl_capacity capacity = pl_take_capacity(&arena, problem);
    double *before = PL_TAKE(&arena, graph->tasks, double);
    pl_windows windows;
    pl_status status = find_windows(problem, &arena, &windows);
    if (status != PL_OK)
        return status;
    const double *cost = windows.cost, *head = windows.head, *tail = windows.tail;
    double span = pl_longest_paths(graph, cost, 0, before), work = 0,
           lower = work_over_speeds(problem);
    for (pl_task t = 0; t < graph->tasks; t++) {
        pl_add_demand(&capacity, t, (pl_piece){head[t], cost[t], tail[t]});
        lower = pl_larger(lower, head[t] + cost[t] + tail[t]);
        work += cost[t] * pl_cores_of(graph, t);
    }
    lower = round_up(fmax(lower, pl_capacity_bound(&capacity, STEPS)), find_grain(problem));
    /* As many paths as the width cover the graph, so work / width is never above the span. */
    bounds->classic = fmax(span, work / problem->p);
    bounds->lower = lower > bounds->classic * (1 + PL_ROUNDING) ? lower : bounds->classic;
    bounds->upper = pl_is_placeless(problem) && !pl_is_limited(problem)
                        ? fmax(bounds->lower, (work - span) / problem->p + span)
                        : NAN;
    return PL_OK;
}

/* It gets half of the steps that are left, and raises `lower` if they are enough. */
static pl_status try_deadline(const pl_windows *windows, double deadline, double grain,
                              double *steps, double *lower) {
    bool refuted = false;
    if (grain > 0)
        deadline = floor(deadline / grain) * grain;
    double own = *steps /= 2;
    pl_status status = pl_refute_deadline(windows, deadline, &own, &refuted);
    *steps += own;
    if (status == PL_OK && refuted)
        *lower = fmax(*lower, deadline + grain);
    return status;
}

/* The deadlines rise in strides, which shrink whenever one is too long. */
pl_status pl_refute_deadlines(const pl_problem *problem, double reached, double *lower) {
    const pl_graph *graph = problem->graph;
    double steps = problem->effort * REFUTING_STEPS, last_steps = steps;
    if (graph->next.delay == NULL || steps < 100.0 * (graph->tasks + graph->edges))
        return PL_OK;
    PL_ARENA(arena);
    pl_windows windows;
    pl_status status = find_windows(problem, &arena, &windows);
    double grain = find_grain(problem), almost = reached * (1 - PL_ROUNDING / 2);
    for (double stride = *lower / 16; stride > *lower / 1000 && steps > 0 && *lower < almost;) {
        double before = *lower;
        if (status != PL_OK)
            return status;
        status = try_deadline(&windows, before + stride, grain, &steps, lower);
        if (*lower == before)
            stride = stride > grain ? stride / 2 : 0;
    }
    if (status == PL_OK && *lower<almost && * lower> 0.95 * reached)
        status = try_deadline(&windows, almost, grain, &last_steps, lower);
    return status;
}
