/* The tasks of a graph that are Lua functions. Each gets its parents' results by their names. */
#ifndef PL_WORKERS_TASKS_H
#define PL_WORKERS_TASKS_H

#include "dag/execute.h"
#include "workers/region.h"

/* Its `run` is pl_run_lua_task. */
typedef struct {
    pl_action base;
    struct pl_lua_tasks *all;
    pl_task task;
    pl_packed result; /* or why it failed; without bytes if memory ran out */
} pl_lua_task;

bool pl_run_lua_task(pl_action *action, int worker);

/* How the results of the other actions reach their children. `shared` is the stack index of the
 * state's table of shared values. */
typedef struct {
    void (*share)(lua_State *L, int shared); /* in the caller, for the action at the top */
    void (*push)(pl_args args, const pl_action *parent, int shared); /* in a worker */
} pl_task_results;

/* pl_execute with a Lua state for each worker. From `actions` on, the stack has the actions, the
 * names and the functions by task, and the option `scratch`. Each function gives way to its task's
 * result, or to why that failed. */
pl_status pl_execute_with_lua(pl_args args, int actions, pl_task_results others,
                              pl_execution *execution, const pl_team *team, pl_error *error);

#endif
