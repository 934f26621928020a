/* Kernels on arrays that are distributed over ranks. Each rank runs the tuned kernel of one process
 * on its part, with its own team of threads. */
#ifndef PL_MPI_KERNELS_H
#define PL_MPI_KERNELS_H

#include "kernels/kernel.h"
#include "mpi/distributed.h"

typedef struct {
    const pl_group *group;
    pl_distributed in[PL_MOST_INPUTS], out; /* on one grid of ranks */
    const pl_kernel *kernel;                /* the one for a single process */
    pl_job local;                           /* its job on this rank's parts, with the options */
    int64_t halo;    /* steps between a stencil's exchanges; 0 for the default */
    bool overlap;    /* compute while they travel */
    bool is_refused; /* set with a failure that the input causes, and that every rank meets */
} pl_distributed_job;

/* Every rank calls it. A number that it computes is left in local.result on all of them. */
typedef pl_status pl_distributed_kernel(pl_distributed_job *job, pl_error *error);

pl_distributed_kernel pl_distributed_reduce, pl_distributed_scan, pl_distributed_sort,
    pl_distributed_matmul, pl_distributed_jacobi, pl_distributed_floyd;

#endif
