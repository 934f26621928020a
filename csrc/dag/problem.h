/* A graph on p workers, and a schedule for it. */
#ifndef PL_DAG_PROBLEM_H
#define PL_DAG_PROBLEM_H

#include "base/common.h"
#include "dag/resources.h"

/* Each task fits when nothing else runs, and one that needs several cores has equal workers. */
typedef struct {
    const pl_graph *graph;
    int32_t p;            /* at most the graph's processors, if it has them */
    const double *speeds; /* NULL, or what divides the costs on each worker */
    double memory;        /* that the tasks which run at one time share; it may be infinite */
    uint64_t seed;
    double effort; /* of a search: 1 takes a few tenths of a second */
    pl_stop stop;
} pl_problem;

static inline bool pl_has_equal_workers(const pl_problem *problem) {
    return problem->graph->processors == 0 && problem->speeds == NULL;
}

/* Whether it is all the same which worker runs a task. */
static inline bool pl_is_placeless(const pl_problem *problem) {
    return pl_has_equal_workers(problem) && problem->graph->next.delay == NULL;
}

/* With room for the rounding of a sum, so that ten tasks that need a tenth each fit together. */
static inline double pl_memory_capacity(const pl_problem *problem) {
    return problem->memory * (1 + 1e-13);
}

static inline bool pl_is_short_of_memory(const pl_problem *problem) {
    const pl_resources *resources = problem->graph->resources;
    return resources != NULL && pl_smaller(resources->total_memory,
                                           problem->p * resources->most_memory) > problem->memory;
}

/* Whether a ready task may have to wait while a worker is idle. */
static inline bool pl_is_limited(const pl_problem *problem) {
    const pl_resources *resources = problem->graph->resources;
    return resources != NULL && (resources->most_cores > 1 || resources->least_depth < problem->p ||
                                 pl_is_short_of_memory(problem));
}

/* The same problem without the workers that can never be used. */
pl_problem pl_trim_workers(const pl_problem *problem);

static inline double pl_cost_on(const pl_problem *problem, pl_task task, int32_t worker) {
    const pl_graph *graph = problem->graph;
    double cost = graph->processors == 0 ? graph->cost[task]
                                         : graph->costs[(int64_t)task * graph->processors + worker];
    return problem->speeds == NULL ? cost : cost / problem->speeds[worker];
}

/* Each task's cost on the worker that suits it best; NULL if the arena fails. */
const double *pl_least_costs(const pl_problem *problem, pl_arena *arena);

/* For loops over the tasks: it looks for a stop only now and then. */
static inline bool pl_stops_at(const pl_problem *problem, int32_t step) {
    return step % 1024 == 0 && pl_stop_requested(&problem->stop);
}

typedef struct {
    int32_t *worker; /* by pl_worker_index; a task's first one gets its inputs, and sends its own */
    double *start, *finish;
    double makespan;
} pl_schedule;

pl_schedule pl_take_schedule(pl_arena *arena, const pl_graph *graph);

/* Copies `candidate` over `best` if it is shorter. */
void pl_keep_shorter(pl_schedule *best, const pl_schedule *candidate, const pl_graph *graph);

static inline void pl_place(pl_schedule *schedule, pl_task task, int32_t worker, double start,
                            double cost) {
    schedule->worker[task] = worker;
    schedule->start[task] = start;
    schedule->finish[task] = start + cost;
    schedule->makespan = pl_larger(schedule->makespan, start + cost);
}

/* When a task's inputs are there. Only the worker that sends the last one can have them sooner. */
typedef struct {
    double elsewhere, at_sender;
    int32_t sender;
} pl_arrival;

/* The task's parents are placed. */
pl_arrival pl_find_arrival(const pl_graph *graph, const pl_schedule *schedule, pl_task task);

static inline double pl_arrival_on(pl_arrival arrival, int32_t worker) {
    return worker == arrival.sender ? arrival.at_sender : arrival.elsewhere;
}

/* The same for one worker alone. */
static inline double pl_inputs_ready(const pl_graph *graph, const pl_schedule *schedule,
                                     pl_task task, int32_t worker) {
    double ready = 0;
    PL_EACH_LINK (link, graph->previous, task) {
        pl_task parent = graph->previous.task[link];
        double delay = pl_delay(&graph->previous, link) * (schedule->worker[parent] != worker);
        ready = pl_larger(ready, schedule->finish[parent] + delay);
    }
    return ready;
}

/* For each task, its number of parents; NULL if the arena fails. */
int32_t *pl_count_parents(const pl_graph *graph, pl_arena *arena);

#endif
