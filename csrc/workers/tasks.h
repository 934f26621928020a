/* The tasks of a graph that are Lua functions. Each gets its parents' results by their names. */
#ifndef PL_BIND_PARALLEL_TASKS_H
#define PL_BIND_PARALLEL_TASKS_H

#include "bind/action.h"
#include "workers/region.h"

typedef struct pl_lua_tasks {
    pl_execution *execution;
    pl_region *region;
} pl_lua_tasks;

bool pl_run_lua_task(pl_action *action, int worker);

/* pl_execute with a Lua state for each worker. From `actions` on, the stack has the actions, the
 * names and the functions by task, and the option `scratch`. Each function gives way to its task's
 * result, or to why that failed. */
pl_status pl_execute_with_lua(pl_args args, int actions, pl_execution *execution,
                              const pl_team *team, pl_error *error);

#endif
