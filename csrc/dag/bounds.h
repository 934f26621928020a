/* What no schedule can beat, and what a greedy one cannot exceed. */
#ifndef PL_DAG_BOUNDS_H
#define PL_DAG_BOUNDS_H

#include "dag/problem.h"

typedef struct {
    double classic; /* max(span, work / min(p, width)), with each task at its least cost */
    double lower;   /* at least that */
    double upper;   /* Graham's (work - span) / p + span; NaN where it does not hold */
} pl_bounds;

pl_status pl_find_bounds(const pl_problem *problem, pl_bounds *bounds);

/* A search that raises a lower bound by the costs of communication, as far as the problem's effort
 * goes. `reached` is the makespan of a schedule, or infinity. */
pl_status pl_refute_deadlines(const pl_problem *problem, double reached, double *lower);

/* For each task, a time before which it cannot start on the problem's workers. On the reversed
 * graph that is a time which must pass after it. */
pl_status pl_find_heads(const pl_problem *problem, const double *least_cost, double *head);

#endif
