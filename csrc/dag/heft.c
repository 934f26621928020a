/* HEFT and CPOP (Topcuoglu, Hariri and Wu, 2002), in O(edges + p tasks log tasks). */
#include <math.h>

#include "dag/paths.h"
#include "dag/schedulers.h"

/* The ranks use the mean cost over the workers. Sums, with delays weighted to match, give the same
 * order, and keep the ties that a division would break at random. */
static const double *summed_costs(const pl_problem *problem, pl_arena *arena,
                                  double *delay_weight) {
    *delay_weight = pl_has_equal_workers(problem) ? 1 : problem->p;
    if (pl_has_equal_workers(problem))
        return problem->graph->cost;
    double *sums = PL_TAKE(arena, problem->graph->tasks, double);
    for (pl_task t = 0; sums != NULL && t < problem->graph->tasks; t++)
        for (int32_t worker = 0; worker < problem->p; worker++)
            sums[t] += pl_cost_on(problem, t, worker);
    return sums;
}

pl_status pl_schedule_heft(const pl_problem *problem, pl_schedule *schedule) {
    PL_ARENA(arena);
    double delay_weight;
    const double *cost = summed_costs(problem, &arena, &delay_weight);
    const double *key = pl_urgency_keys(problem->graph, cost, delay_weight, &arena);
    return arena.failed ? PL_NO_MEMORY : pl_insert_by_priority(problem, key, NULL, schedule);
}

static int32_t fastest_worker_for(const pl_problem *problem, const pl_task *path, int32_t length) {
    int32_t fastest = 0;
    double least = INFINITY;
    for (int32_t worker = 0; worker < problem->p && !pl_has_equal_workers(problem); worker++) {
        double total = 0;
        for (int32_t i = 0; i < length; i++)
            total += pl_cost_on(problem, path[i], worker);
        fastest = total < least ? worker : fastest;
        least = fmin(least, total);
    }
    return fastest;
}

/* Tasks go by the longest path through them, and the critical path stays on one worker. */
pl_status pl_schedule_cpop(const pl_problem *problem, pl_schedule *schedule) {
    const pl_graph *graph = problem->graph, reversed = pl_reverse(graph);
    PL_ARENA(arena);
    double delay_weight;
    const double *cost = summed_costs(problem, &arena, &delay_weight);
    double *key = PL_TAKE(&arena, graph->tasks, double),
           *after = PL_TAKE(&arena, graph->tasks, double);
    pl_task *path = PL_TAKE(&arena, graph->tasks, pl_task);
    int32_t *pinned = PL_TAKE(&arena, graph->tasks, int32_t);
    if (arena.failed)
        return PL_NO_MEMORY;
    double longest = pl_longest_paths(graph, cost, delay_weight, key);
    pl_longest_paths(&reversed, cost, delay_weight, after);
    for (pl_task t = 0; t < graph->tasks; t++) {
        key[t] = -pl_coarsen(key[t] + cost[t] + after[t], longest);
        pinned[t] = -1;
    }
    int32_t length = pl_trace_longest_path(graph, cost, delay_weight, after, path);
    int32_t worker = fastest_worker_for(problem, path, length);
    for (int32_t i = 0; i < length; i++)
        pinned[path[i]] = worker;
    return pl_insert_by_priority(problem, key, pinned, schedule);
}
