/* What a task does when its graph runs, as a userdata. */
#ifndef PL_BIND_ACTION_H
#define PL_BIND_ACTION_H

#include "bind/job.h"
#include "dag/execute.h"
#include "measure/process.h"
#include "workers/parcel/parcel.h"

typedef enum { PL_NOTHING, PL_KERNEL, PL_COMMAND, PL_LUA } pl_action_kind;

typedef struct {
    pl_action base;
    pl_action_kind kind;
    pl_status status;
    pl_error error;
    union {
        pl_call call;
        struct {
            pl_command command;
            pl_outcome outcome;
        };
        struct {
            struct pl_lua_tasks *all; /* see workers/tasks.h */
            pl_task task;
            pl_parcel result; /* or why it failed; without bytes if memory ran out */
        };
    };
} pl_bound_action;

#endif
