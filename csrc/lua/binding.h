/* The arguments of a call of a compiled kernel, for the drivers of all back ends. */
#ifndef PL_LUA_BINDING_H
#define PL_LUA_BINDING_H

#include "lua/call.h"

/* Gives the job its binding, which it pushes, and the call its `out`. `on_device` is NULL, or has
 * for each parameter the layout of a device array or NULL. It raises for a misuse. */
void pl_read_binding(pl_args args, int first, const parlab_array *const *on_device, pl_call *call);

#endif
