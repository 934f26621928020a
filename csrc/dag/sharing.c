/* Equal workers whose tasks never run at the same time can be one, which only saves communication.
 * Each worker's tasks go to the first that has room for them all. */
#include <stdlib.h>

#include "base/heap.h"
#include "dag/gaps.h"
#include "dag/schedulers.h"

static pl_opening opening_for(const pl_gaps *gaps, const pl_problem *problem,
                              const pl_schedule *schedule, pl_task task, int32_t worker) {
    return pl_find_opening(gaps, worker, schedule->start[task], problem->graph->cost[task]);
}

pl_status pl_count_needed_workers(const pl_problem *problem, const pl_schedule *schedule,
                                  int32_t *count) {
    const pl_graph *graph = problem->graph;
    *count = 1;
    for (int32_t i = 0; i < pl_total_cores(graph); i++)
        *count = (int32_t)pl_max(*count, schedule->worker[i] + 1);
    if (!pl_has_equal_workers(problem) || pl_most_cores(graph) > 1 ||
        (double)*count * graph->tasks > PL_MOST_PLACEMENTS)
        return PL_OK;
    PL_ARENA(arena);
    pl_gaps gaps = pl_take_gaps(&arena, graph->tasks, *count, 0);
    pl_keyed *by_worker = PL_TAKE(&arena, graph->tasks, pl_keyed);
    if (arena.failed)
        return PL_NO_MEMORY;
    for (pl_task t = 0; t < graph->tasks; t++)
        by_worker[t] = (pl_keyed){schedule->worker[t], t};
    qsort(by_worker, (size_t)graph->tasks, sizeof *by_worker, pl_compare_keyed);
    *count = 1;
    for (int32_t first = 0, end = 0; first < graph->tasks; first = end) {
        int32_t worker = 0;
        while (end < graph->tasks && by_worker[end].key == by_worker[first].key) {
            pl_task t = by_worker[end++].item;
            if (opening_for(&gaps, problem, schedule, t, worker).start > schedule->start[t]) {
                worker++;
                end = first;
            }
        }
        for (int32_t i = first; i < end; i++) {
            pl_task t = by_worker[i].item;
            pl_fill_opening(&gaps, worker, opening_for(&gaps, problem, schedule, t, worker),
                            graph->cost[t]);
        }
        *count = (int32_t)pl_max(*count, worker + 1);
    }
    return PL_OK;
}
