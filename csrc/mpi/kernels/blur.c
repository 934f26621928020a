/* The box blur, with deep halos. */
#include "mpi/kernels/halo.h"

static pl_status run(pl_distributed_job *job, pl_error *error) {
    PL_ARENA(arena);
    pl_halo_exchange halo;
    pl_status status = pl_prepare_halo(&halo, job, job->out.part.dtype, &arena, error);
    return status != PL_OK ? status : pl_run_passes_with_halo(&halo, error);
}

const pl_mpi_kernel pl_mpi_blur = {.run = run};
