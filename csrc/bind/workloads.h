/* The kernels of a state: those of kernels/table.c, and then its host's workloads. */
#ifndef PL_BIND_WORKLOADS_H
#define PL_BIND_WORKLOADS_H

#include "kernels/kernel.h"
#include "lua/args.h"

/* The kernel with this number, from 1; NULL past the last. */
const pl_kernel *pl_find_kernel(lua_State *L, lua_Integer number);

/* Returns its number. `size` is that of the parlab_workload which the host was compiled with. */
lua_Integer pl_add_workload(lua_State *L, const parlab_workload *workload, size_t size);

/* Pushes the data of a job of a workload, and makes it the job's input. */
void pl_prepare_workload(pl_args args, pl_job *job);

/* Each adds a kernel to the table at the top: its function to pl.kernels, and its description to
 * core.trials.kernels. */
void pl_list_kernel_function(lua_State *L, lua_Integer number);
void pl_list_kernel_description(lua_State *L, lua_Integer number);

#endif
