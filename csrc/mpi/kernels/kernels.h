/* Kernels on arrays that are distributed over ranks. Each rank runs the tuned kernel of one process
 * on its part, with its own team of threads. MPI(NAME) in kernels/table.h registers pl_mpi_NAME. */
#ifndef PL_MPI_KERNELS_H
#define PL_MPI_KERNELS_H

#include "kernels/table.h"
#include "mpi/distributed.h"

typedef struct {
    pl_group *group;
    pl_distributed in[PL_MOST_INPUTS], out; /* on one grid of ranks */
    pl_job *local;                          /* the job on this rank's parts, with the options */
    int64_t halo;    /* steps between a stencil's exchanges; 0 for the default */
    bool overlap;    /* compute while they travel */
    bool is_refused; /* set with a failure that the input causes, and that every rank meets */
} pl_distributed_job;

typedef struct {
    /* Every rank calls it. A number that it computes is left in local->result on all of them. */
    pl_status (*run)(pl_distributed_job *job, pl_error *error);

    /* NULL, or what refuses an input that only the kernel for one process can take. */
    pl_status (*check)(const pl_distributed *input, pl_error *error);
} pl_mpi_kernel;

#define PL_DECLARE_MPI_KERNEL(name) extern const pl_mpi_kernel pl_mpi_##name;
PL_KERNEL_TABLE(PL_SKIP, PL_SKIP, PL_DECLARE_MPI_KERNEL)

#endif
