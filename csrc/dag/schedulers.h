/* The schedulers. Adding one takes its file and a line in dag/schedulers.c. */
#ifndef PL_DAG_SCHEDULERS_H
#define PL_DAG_SCHEDULERS_H

#include "dag/problem.h"

/* Fills a schedule whose makespan is 0. PL_INVALID if it cannot keep to the problem's limits. */
typedef pl_status pl_scheduler(const pl_problem *problem, pl_schedule *schedule);

pl_scheduler pl_schedule_fifo, pl_schedule_by_level, pl_schedule_critical_path, pl_schedule_heft,
    pl_schedule_cpop, pl_schedule_stealing;

/* Whenever workers are idle, starts the ready task with the least key that fits. Without keys, that
 * is the first to have become ready. */
pl_status pl_schedule_in_order(const pl_problem *problem, const double *key, pl_schedule *schedule);

/* Takes the ready task with the least key, and puts it where it finishes first, which may be a gap
 * between tasks. A task with a `pinned` worker of 0 or more goes there; `pinned` may be NULL. */
pl_status pl_insert_by_priority(const pl_problem *problem, const double *key, const int32_t *pinned,
                                pl_schedule *schedule);

/* What the default does with the best schedule so far. Each stops at `*lower`, and raises that if
 * it proves the schedule optimal. */
typedef pl_status pl_improver(const pl_problem *problem, pl_schedule *best, double *lower);

pl_improver pl_justify, pl_anneal, pl_branch_and_bound;

enum { PL_MOST_EXACT_TASKS = 64 };

/* The exact search does not try every choice of a task's helpers, which communication makes matter.
 */
static inline bool pl_has_choice_of_helpers(const pl_problem *problem) {
    return pl_most_cores(problem->graph) > 1 && !pl_is_placeless(problem);
}

/* The two that combine the others come first. NULL-terminated. */
enum { PL_BEST, PL_EXACT, PL_CRITICAL_PATH };
extern const char *const pl_algorithm_names[];

typedef struct {
    double lower;
    bool optimal;
    const char *origin; /* the algorithm that found the schedule, or "search" */
} pl_verdict;

/* Whether a makespan is down to a lower bound, but for rounding. */
bool pl_reaches(double makespan, double lower);

pl_status pl_schedule_graph(const pl_problem *given, int algorithm, pl_schedule *schedule,
                            pl_verdict *verdict);

/* Trying each task on each worker is too slow to repeat beyond so many. */
enum { PL_MOST_PLACEMENTS = 30000000 };

/* How many workers are enough to keep the schedule's times. A search may have used many more. */
pl_status pl_count_needed_workers(const pl_problem *problem, const pl_schedule *schedule,
                                  int32_t *count);

typedef struct {
    int32_t p;
    double makespan;
    bool optimal; /* it is proved that no schedule is shorter */
    bool proved;  /* and also that none on fewer workers is as short */
} pl_saturation;

/* The fewest workers, up to the problem's, that do as well as all of them. */
pl_status pl_find_saturation(const pl_problem *problem, pl_saturation *saturation);

#endif
