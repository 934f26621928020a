/* The kernels of a state: those of kernels/table.h, and then its host's workloads. */
#ifndef PL_BIND_WORKLOADS_H
#define PL_BIND_WORKLOADS_H

#include "kernels/kernel.h"
#include "lua/args.h"

#define PL_HANDLE_METATABLE "parlab.core.kernel" /* of a userdata that points to a compiled one */

/* The kernel with this number, from 1; NULL past the last. */
const pl_kernel *pl_find_kernel(lua_State *L, lua_Integer number);

/* The one whose number or handle is at a stack index. */
const pl_kernel *pl_check_kernel(lua_State *L, int index);

/* `size` is that of the parlab_workload which the host was compiled with. */
const pl_kernel *pl_add_workload(lua_State *L, const parlab_workload *workload, size_t size);

/* Likewise. It pops the function that reads `args`: lua/parlab/kernel/host_args.lua. */
const pl_kernel *pl_add_hosted(lua_State *L, const parlab_kernel *kernel, size_t size);

/* Pushes the data of a job of a workload, and makes it the job's input. */
void pl_prepare_workload(pl_args args, pl_job *job);

#endif
