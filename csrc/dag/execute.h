/* Runs a graph on a team. Of the ready tasks that fit, an idle worker takes the one with the
 * longest path ahead of it. While a task needs several cores, so many fewer threads work. */
#ifndef PL_DAG_EXECUTE_H
#define PL_DAG_EXECUTE_H

#include "dag/problem.h"
#include "team/team.h"

/* The first member of whatever a task needs to run. */
typedef struct pl_action {
    bool (*run)(struct pl_action *self, int worker); /* returns whether it succeeded */
} pl_action;

typedef enum { PL_SKIPPED, PL_SUCCEEDED, PL_FAILED } pl_fate;

typedef struct {
    const pl_graph *graph;
    pl_action *const *actions; /* NULL, or for each task NULL, for a stand-in that takes its cost */
    double seconds_per_cost;
    double memory;     /* as in a pl_problem */
    pl_schedule times; /* in seconds from the start; the makespan is that of the whole run */
    uint8_t *fates;    /* zeroed; whatever depends on a task that failed stays skipped */
} pl_execution;

pl_status pl_execute(pl_execution *execution, const pl_team *team, pl_error *error);

#endif
