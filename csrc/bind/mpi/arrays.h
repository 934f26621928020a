/* Distributed arrays are tables, which lua/parlab/mpi/array.lua describes. */
#ifndef PL_BIND_MPI_ARRAYS_H
#define PL_BIND_MPI_ARRAYS_H

#include "lua/args.h"
#include "mpi/distributed.h"

/* Its part stays on the stack. */
pl_distributed pl_check_distributed(pl_args args, int index, const pl_group *group);

#endif
