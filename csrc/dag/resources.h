/* What tasks hold while they run: some cores, a place in a pool, and memory. A task that takes no
 * time needs only its cores. */
#ifndef PL_DAG_RESOURCES_H
#define PL_DAG_RESOURCES_H

#include "dag/graph.h"

enum { PL_NO_POOL };

typedef struct {
    int32_t cores;
    int32_t pool; /* from 1 */
    double memory;
} pl_needs;

typedef struct {
    int32_t depth; /* so many of its tasks can run at once */
    int32_t tasks;
} pl_task_pool;

typedef struct pl_resources {
    pl_needs *needs;
    pl_task_pool *pools;
    int32_t pool_count; /* with PL_NO_POOL, which is never full */

    int32_t *first_helper; /* see pl_worker_index */
    int32_t total_cores, most_cores;
    int32_t least_depth; /* among the pools that can fill */
    double total_memory, most_memory;
} pl_resources;

/* They lie in one block, with their arrays behind them. */
double pl_resources_bytes(int32_t tasks, int32_t pools);

/* The caller then fills in the needs and the depths, and attaches them. */
pl_resources *pl_lay_out_resources(void *room, int32_t tasks, int32_t pools);

/* PL_INVALID if the tasks need more than PL_MOST_TASKS cores in all. */
pl_status pl_attach_resources(pl_graph *graph, pl_resources *resources);

static inline pl_needs pl_needs_of(const pl_graph *graph, pl_task task) {
    return graph->resources != NULL ? graph->resources->needs[task] : (pl_needs){.cores = 1};
}

static inline int32_t pl_cores_of(const pl_graph *graph, pl_task task) {
    return pl_needs_of(graph, task).cores;
}

static inline int32_t pl_total_cores(const pl_graph *graph) {
    return graph->resources != NULL ? graph->resources->total_cores : graph->tasks;
}

static inline int32_t pl_most_cores(const pl_graph *graph) {
    return graph->resources != NULL ? graph->resources->most_cores : 1;
}

/* A list of workers has each task's first one, and after those the helpers of the tasks that need
 * several cores. This is the place of a task's worker number `core`, from 0. */
static inline int32_t pl_worker_index(const pl_graph *graph, pl_task task, int32_t core) {
    return core == 0 ? task : graph->resources->first_helper[task] + core - 1;
}

#endif
