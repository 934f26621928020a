/* The arguments of a call of a compiled kernel, for the drivers of all back ends. */
#ifndef PL_LUA_BINDING_H
#define PL_LUA_BINDING_H

#include "lua/call.h"

typedef struct {
    pl_binding binding;
    pl_argument arguments[PL_MOST_PARAMETERS];
    int64_t sizes[2 * PL_MOST_PARAMETERS];
    pl_view views[PL_MOST_PARAMETERS];
} pl_binding_room;

/* Gives the job its binding, and the call its `out`. `on_device` is NULL, or has for each parameter
 * the layout of a device array or NULL. It raises for a misuse.
 *
 * The binding is pushed, unless a light userdata before the arguments points to a pl_binding_room.
 * Beside large arrays the collector seldom runs, so each push would touch fresh memory. */
void pl_read_binding(pl_args args, int first, const parlab_array *const *on_device, pl_call *call);

#endif
