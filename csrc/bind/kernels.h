/* pl.kernels, and the choice of the back end for a call. */
#ifndef PL_BIND_KERNELS_H
#define PL_BIND_KERNELS_H

#include "lua/call.h"

/* pl_prepare_call, on the back end that the option `backend` or a device array asks for. */
pl_status pl_check_call(pl_args args, const pl_kernel *kernel, int first, pl_call *call,
                        pl_error *error);

/* The whole of a call whose arguments start at `first`. Returns the number of its results. */
int pl_call_kernel(pl_args args, const pl_kernel *kernel, int first);

/* Likewise for one with parameters. They start at index 2, and the value before them is lost. */
int pl_call_compiled(pl_args args, const pl_kernel *kernel);

/* Pushes parlab.opencl_core, or fails and says what to install. */
pl_status pl_load_opencl(lua_State *L, pl_error *error);

/* Adds a kernel's function to the table at the top. */
void pl_list_kernel(lua_State *L, const pl_kernel *kernel);

#endif
