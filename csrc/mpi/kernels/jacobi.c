/* Jacobi with deep halos, and one more exchange for the residual. */
#include "mpi/collective.h"
#include "mpi/kernels/halo.h"

static pl_status find_residual(pl_halo_exchange *self, pl_error *error) {
    const pl_distributed_job *job = self->job;
    pl_start_halo(self, &job->out.part, 1);
    pl_finish_exchange(&self->exchange);
    pl_job local = *job->local;
    local.halo = &self->halo;
    pl_status status = local.kernel->measure_result(&local, error);
    if (status != PL_OK)
        return status;
    pl_wait_for_all(job->group);
    job->local->result = pl_combine_scalar(job->group, (pl_combining){PL_GREATEST, PL_TO_ALL, 0},
                                           true, local.result);
    return PL_OK;
}

static pl_status run(pl_distributed_job *job, pl_error *error) {
    PL_ARENA(arena);
    pl_halo_exchange halo;
    pl_status status = pl_prepare_halo(&halo, job, job->out.part.dtype, &arena, error);
    if (status == PL_OK)
        status = pl_run_passes_with_halo(&halo, error);
    return status != PL_OK ? status : find_residual(&halo, error);
}

const pl_mpi_kernel pl_mpi_jacobi = {.run = run};
