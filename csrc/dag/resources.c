#include "dag/resources.h"

#include <string.h>

#include "base/common.h"

double pl_resources_bytes(int32_t tasks, int32_t pools) {
    return sizeof(pl_resources) + (double)tasks * (sizeof(pl_needs) + sizeof(int32_t)) +
           (pools + 1.0) * sizeof(pl_task_pool);
}

pl_resources *pl_lay_out_resources(void *room, int32_t tasks, int32_t pools) {
    pl_resources *self = memset(room, 0, (size_t)pl_resources_bytes(tasks, pools));
    self->needs = (pl_needs *)(self + 1);
    self->pools = (pl_task_pool *)(self->needs + tasks);
    self->pool_count = pools + 1;
    self->first_helper = (int32_t *)(self->pools + self->pool_count);
    self->pools[PL_NO_POOL].depth = INT32_MAX;
    return self;
}

pl_status pl_attach_resources(pl_graph *graph, pl_resources *resources) {
    resources->total_cores = graph->tasks;
    resources->most_cores = 1;
    resources->least_depth = INT32_MAX;
    for (pl_task t = 0; t < graph->tasks; t++) {
        pl_needs needs = resources->needs[t];
        if (needs.cores - 1 > PL_MOST_TASKS - resources->total_cores)
            return PL_INVALID;
        resources->first_helper[t] = resources->total_cores;
        resources->total_cores += needs.cores - 1;
        resources->most_cores = (int32_t)pl_max(resources->most_cores, needs.cores);
        resources->total_memory += needs.memory;
        resources->most_memory = pl_larger(resources->most_memory, needs.memory);
        pl_task_pool *pool = &resources->pools[needs.pool];
        if (++pool->tasks > pool->depth)
            resources->least_depth = (int32_t)pl_min(resources->least_depth, pool->depth);
    }
    graph->resources = resources;
    return PL_OK;
}
