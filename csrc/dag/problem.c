#include "dag/problem.h"

#include <math.h>
#include <string.h>

const double *pl_least_costs(const pl_problem *problem, pl_arena *arena) {
    if (pl_has_equal_workers(problem))
        return problem->graph->cost;
    double *least = PL_TAKE(arena, problem->graph->tasks, double);
    for (pl_task t = 0; least != NULL && t < problem->graph->tasks; t++) {
        least[t] = INFINITY;
        for (int32_t worker = 0; worker < problem->p; worker++)
            least[t] = fmin(least[t], pl_cost_on(problem, t, worker));
    }
    return least;
}

pl_problem pl_trim_workers(const pl_problem *problem) {
    pl_problem trimmed = *problem;
    if (pl_has_equal_workers(problem))
        trimmed.p = (int32_t)pl_max(1, pl_min(problem->p, pl_total_cores(problem->graph)));
    return trimmed;
}

pl_schedule pl_take_schedule(pl_arena *arena, const pl_graph *graph) {
    return (pl_schedule){PL_TAKE(arena, pl_total_cores(graph), int32_t),
                         PL_TAKE(arena, graph->tasks, double), PL_TAKE(arena, graph->tasks, double),
                         0};
}

void pl_keep_shorter(pl_schedule *best, const pl_schedule *candidate, const pl_graph *graph) {
    if (candidate->makespan >= best->makespan)
        return;
    memcpy(best->worker, candidate->worker, (size_t)pl_total_cores(graph) * sizeof *best->worker);
    memcpy(best->start, candidate->start, (size_t)graph->tasks * sizeof *best->start);
    memcpy(best->finish, candidate->finish, (size_t)graph->tasks * sizeof *best->finish);
    best->makespan = candidate->makespan;
}

pl_arrival pl_find_arrival(const pl_graph *graph, const pl_schedule *schedule, pl_task task) {
    pl_arrival arrival = {.sender = -1};
    PL_EACH_LINK (link, graph->previous, task) {
        pl_task parent = graph->previous.task[link];
        double time = schedule->finish[parent] + pl_delay(&graph->previous, link);
        if (time > arrival.elsewhere && graph->previous.delay != NULL)
            arrival.sender = schedule->worker[parent];
        arrival.elsewhere = pl_larger(arrival.elsewhere, time);
    }
    if (arrival.sender >= 0)
        arrival.at_sender = pl_inputs_ready(graph, schedule, task, arrival.sender);
    return arrival;
}

int32_t *pl_count_parents(const pl_graph *graph, pl_arena *arena) {
    int32_t *parents = PL_TAKE(arena, graph->tasks, int32_t);
    for (pl_task t = 0; parents != NULL && t < graph->tasks; t++)
        parents[t] = pl_degree(&graph->previous, t);
    return parents;
}
