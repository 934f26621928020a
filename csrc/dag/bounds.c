/* The lower bound is that of dag/capacity.h on all the tasks. A task's head is itself such a bound,
 * on its ancestors, so that the losses of successive stages add up. */
#include "dag/bounds.h"

#include <math.h>
#include <stdlib.h>

#include "dag/capacity.h"
#include "dag/paths.h"

/* For all the heads together, and again for the tails and the whole: some hundredths of a second.
 */
static const double STEPS = 4e6;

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
    pl_keyed *arrivals;
    pl_capacity capacity;
    double *distance; /* from each ancestor's finish to the task; negative for the other tasks */
} heading;

/* The parents whose data would come last can run on the task's own worker, but only one after
 * another. However many do, the task waits for them and for the next one's data. */
static double after_communication(const heading *self, pl_task task) {
    const pl_links *parents = &self->graph->previous;
    int32_t count = 0;
    PL_EACH_LINK (link, *parents, task) {
        pl_task parent = parents->task[link];
        double arrival = self->head[parent] + self->cost[parent] + parents->delay[link];
        self->arrivals[count++] = (pl_keyed){-arrival, parent};
    }
    qsort(self->arrivals, (size_t)count, sizeof *self->arrivals, pl_compare_keyed);
    double best = count > 0 ? INFINITY : 0, first_start = INFINITY, work = 0;
    for (int32_t i = 0; i < count; i++) {
        first_start = fmin(first_start, self->head[self->arrivals[i].item]);
        work += self->cost[self->arrivals[i].item];
        best = fmin(best, fmax(first_start + work, i + 1 < count ? -self->arrivals[i + 1].key : 0));
    }
    return best;
}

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
    heading self = {graph,
                    least_cost,
                    head,
                    PL_TAKE(&arena, graph->tasks, pl_keyed),
                    pl_take_capacity(&arena, problem),
                    PL_TAKE(&arena, graph->tasks, double)};
    if (arena.failed)
        return PL_NO_MEMORY;
    double grain = find_grain(problem);
    for (int32_t i = 0; i < graph->tasks; i++) {
        if (pl_stops_at(problem, i))
            return PL_STOPPED;
        pl_task t = pl_task_at(graph, i);
        double start = graph->previous.delay ? after_communication(&self, t) : 0;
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

pl_status pl_find_bounds(const pl_problem *problem, pl_bounds *bounds) {
    const pl_graph *graph = problem->graph, reversed = pl_reverse(graph);
    pl_problem backwards = *problem;
    backwards.graph = &reversed;
    PL_ARENA(arena);
    const double *cost = pl_least_costs(problem, &arena);
    double *head = PL_TAKE(&arena, graph->tasks, double),
           *tail = PL_TAKE(&arena, graph->tasks, double);
    pl_capacity capacity = pl_take_capacity(&arena, problem);
    if (arena.failed)
        return PL_NO_MEMORY;
    double span = pl_longest_paths(graph, cost, 0, head), work = 0,
           lower = work_over_speeds(problem);
    pl_status status = pl_find_heads(problem, cost, head);
    if (status == PL_OK)
        status = pl_find_heads(&backwards, cost, tail);
    if (status != PL_OK)
        return status;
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
