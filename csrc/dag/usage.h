/* How much of each resource the tasks placed so far use over time, for the schedulers that place
 * tasks out of the order of time. */
#ifndef PL_DAG_USAGE_H
#define PL_DAG_USAGE_H

#include "dag/problem.h"

typedef struct {
    const pl_graph *graph;
    struct pl_step_function *cores, *memory, *pools;
} pl_usage;

/* For a problem that is limited. */
pl_usage pl_take_usage(pl_arena *arena, const pl_problem *problem);

/* The first time from `ready` on at which there is enough of everything for `cost`. */
double pl_find_room(const pl_usage *self, pl_task task, double ready, double cost);

void pl_use_room(const pl_usage *self, pl_task task, double start, double cost);

#endif
