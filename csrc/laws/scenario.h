/* A program described by formulas:
 *
 *     T(n, p) = serial(n) + parallel(n) / p (1 + imbalance(n, p)) + overhead(n, p)
 *
 * The imbalance is the largest share over the mean, minus 1, and so at most p - 1. The sequential
 * program takes T1 = sequential(n), or without that term serial(n) + parallel(n). */
#ifndef PL_LAWS_SCENARIO_H
#define PL_LAWS_SCENARIO_H

#include <stdbool.h>

typedef enum {
    PL_TERM_SERIAL,
    PL_TERM_PARALLEL,
    PL_TERM_OVERHEAD,
    PL_TERM_IMBALANCE,
    PL_TERM_SEQUENTIAL,
    PL_TERM_MEMORY,
    PL_TERM_PROCESSORS, /* p as a function of n, for pl_scenario_cost_optimal */
} pl_term;

typedef struct {
    /* At least 0, and infinite if it overflows. It need not return: nothing here holds a resource.
     */
    double (*evaluate)(const void *context, pl_term term, double n, double p);
    const void *context;
    bool has_sequential;
} pl_scenario;

double pl_scenario_time(const pl_scenario *scenario, double n, double p);

/* T1 / T; NaN where there is no work. */
double pl_scenario_speedup(const pl_scenario *scenario, double n, double p);

/* T0 = p T - T1 */
double pl_scenario_total_overhead(const pl_scenario *scenario, double n, double p);

/* The whole p with the least time; infinite if the time is still falling at 2^40. */
double pl_scenario_best_p(const pl_scenario *scenario, double n);

/* The least n, from 1, with T1 >= T0(n, p) e / (1 - e); infinite if none up to 2^256 has. With a
 * sequential term, the smallest sizes count only if larger ones do not lose that efficiency. */
double pl_scenario_isoefficiency(const pl_scenario *scenario, double p, double efficiency);

/* memory(n) / p at that n. */
double pl_scenario_scalability(const pl_scenario *scenario, double p, double efficiency);

/* The largest p whose scalability is within `memory`: 0 if none is, infinite if 2^40 still is. */
double pl_scenario_max_p(const pl_scenario *scenario, double memory, double efficiency);

/* Whether p T(n, p) stays within a constant factor of the sequential time as n grows. That is a
 * limit, which is judged from how T0 / T1 moves over n = 2^32, 2^64 and 2^128. `excess` gets
 * the last of these, which is not finite if the formulas overflow there. */
bool pl_scenario_cost_optimal(const pl_scenario *scenario, double *excess);

#endif
