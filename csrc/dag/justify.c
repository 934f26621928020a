/* Forward-backward improvement (Li and Willis, 1992). Scheduling the reversed graph, with the tasks
 * that finish last going first, packs them towards the end; doing that again packs them towards the
 * start, and closes gaps. Random noise on the order moves on from a schedule that no longer
 * shrinks.
 */
#include <math.h>

#include "base/random.h"
#include "dag/schedulers.h"

static const double STEPS = 2.5e7;

pl_status pl_justify(const pl_problem *problem, pl_schedule *best, double *lower) {
    const pl_graph *graph = problem->graph, reversed = pl_reverse(graph);
    pl_problem backwards = *problem;
    backwards.graph = &reversed;
    PL_ARENA(arena);
    pl_schedule current = pl_take_schedule(&arena, graph), trial = pl_take_schedule(&arena, graph);
    double *key = PL_TAKE(&arena, graph->tasks, double);
    if (arena.failed)
        return PL_NO_MEMORY;
    current.makespan = INFINITY;
    pl_keep_shorter(&current, best, graph);
    pl_dice dice = {pl_random_stream(problem->seed), 0};
    double steps_each = 2 * (graph->edges + graph->tasks * (problem->p + 20.0));
    if (pl_is_limited(problem))
        steps_each += 200.0 * graph->tasks + 4.0 * problem->p * pl_total_cores(graph);
    int64_t rounds =
        (int64_t)fmin(problem->effort * STEPS / steps_each, problem->effort * 20 * graph->tasks);
    pl_status status = PL_OK;
    for (int64_t round = 0;
         round < rounds && status == PL_OK && !pl_reaches(best->makespan, *lower); round++) {
        double noise = round < 2 ? 0 : current.makespan * exp2(-10 * pl_roll_unit(&dice));
        double shaken = exp2(-6 * pl_roll_unit(&dice)); /* the share of the tasks that get it */
        for (pl_task t = 0; t < graph->tasks; t++)
            key[t] = -current.finish[t] +
                     (pl_roll_unit(&dice) < shaken ? noise * (pl_roll_unit(&dice) - 0.5) : 0);
        status = pl_insert_by_priority(&backwards, key, NULL, &trial);
        for (pl_task t = 0; t < graph->tasks; t++)
            key[t] = -trial.finish[t];
        if (status == PL_OK)
            status = pl_insert_by_priority(problem, key, NULL, &trial);
        if (status == PL_OK && trial.makespan <= current.makespan) {
            pl_schedule spare = current;
            current = trial;
            trial = spare;
            pl_keep_shorter(best, &current, graph);
        }
    }
    return status;
}
