#include "dag/schedulers.h"

#include <math.h>

#include "dag/bounds.h"
#include "dag/paths.h"

/* The likeliest to be optimal come first, since that ends the default's work. */
#define SCHEDULERS(X)                                                                              \
    X("critical_path", pl_schedule_critical_path)                                                  \
    X("heft", pl_schedule_heft)                                                                    \
    X("cpop", pl_schedule_cpop)                                                                    \
    X("fifo", pl_schedule_fifo)                                                                    \
    X("level", pl_schedule_by_level)                                                               \
    X("work_stealing", pl_schedule_stealing)

#define NAME(name, function) name,
#define FUNCTION(name, function) function,
const char *const pl_algorithm_names[] = {"best", "exact", SCHEDULERS(NAME) NULL};
static pl_scheduler *const schedulers[] = {NULL, NULL, SCHEDULERS(FUNCTION)};

bool pl_reaches(double makespan, double lower) {
    return makespan <= lower * (1 + PL_ROUNDING);
}

/* Where communication is dear, every list scheduler can lose to one worker. */
static void schedule_serially(const pl_problem *problem, pl_schedule *schedule) {
    schedule->makespan = 0;
    for (int32_t i = 0; i < problem->graph->tasks; i++) {
        pl_task t = pl_task_at(problem->graph, i);
        pl_place(schedule, t, 0, schedule->makespan, pl_cost_on(problem, t, 0));
        for (int32_t core = 1; core < pl_cores_of(problem->graph, t); core++)
            schedule->worker[pl_worker_index(problem->graph, t, core)] = core;
    }
}

static pl_status take_the_best(const pl_problem *problem, pl_schedule *best, pl_verdict *verdict) {
    PL_ARENA(arena);
    pl_schedule candidate = pl_take_schedule(&arena, problem->graph);
    pl_status status = arena.failed ? PL_NO_MEMORY : PL_OK;
    best->makespan = INFINITY;
    for (size_t i = PL_EXACT + 1; i <= PL_COUNT(schedulers); i++) {
        if (status != PL_OK || pl_reaches(best->makespan, verdict->lower))
            break;
        candidate.makespan = 0;
        if (i < PL_COUNT(schedulers))
            status = schedulers[i](problem, &candidate);
        else
            schedule_serially(problem, &candidate);
        if (status == PL_INVALID) {
            status = PL_OK;
            continue;
        }
        if (candidate.makespan < best->makespan)
            verdict->origin = pl_algorithm_names[i] ? pl_algorithm_names[i] : "serial";
        pl_keep_shorter(best, &candidate, problem->graph);
    }
    return status;
}

static pl_status raise_bound(const pl_problem *problem, pl_schedule *best, double *lower) {
    return pl_refute_deadlines(problem, best->makespan, lower);
}

static pl_status search(const pl_problem *problem, bool to_the_end, pl_schedule *best,
                        pl_verdict *verdict) {
    /* A short exact search settles the smallest graphs. The second has a tighter bound to cut by.
     */
    static const struct {
        pl_improver *improve;
        double effort;
    } stages[] = {{pl_branch_and_bound, 0.05},
                  {pl_justify, 1},
                  {pl_anneal, 1},
                  {raise_bound, 1},
                  {pl_branch_and_bound, 1}};
    pl_status status = take_the_best(problem, best, verdict);
    double listed = best->makespan;
    for (size_t i = 0; i < PL_COUNT(stages); i++) {
        pl_problem stage = *problem;
        stage.effort =
            to_the_end && i + 1 == PL_COUNT(stages) ? INFINITY : problem->effort * stages[i].effort;
        if (status == PL_OK && stage.effort > 0 && !pl_reaches(best->makespan, verdict->lower))
            status = stages[i].improve(&stage, best, &verdict->lower);
    }
    verdict->origin = pl_reaches(listed, best->makespan) ? verdict->origin : "search";
    return status;
}

pl_status pl_schedule_graph(const pl_problem *given, int algorithm, pl_schedule *schedule,
                            pl_verdict *verdict) {
    pl_problem problem = pl_trim_workers(given);
    pl_bounds bounds;
    pl_status status = pl_find_bounds(&problem, &bounds);
    if (status != PL_OK)
        return status;
    *verdict = (pl_verdict){bounds.lower, .origin = pl_algorithm_names[algorithm]};
    schedule->makespan = 0;
    status = algorithm > PL_EXACT ? schedulers[algorithm](&problem, schedule)
                                  : search(&problem, algorithm == PL_EXACT, schedule, verdict);
    verdict->optimal = pl_reaches(schedule->makespan, verdict->lower);
    verdict->lower = verdict->optimal ? schedule->makespan : verdict->lower;
    return status;
}
