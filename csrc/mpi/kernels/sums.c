/* Reductions and prefix sums: n / p local operations, and log2 p rounds on one number. */
#include "kernels/scan/scan.h"
#include "mpi/collective.h"
#include "mpi/kernels/kernels.h"

static const pl_operator operators[] = {[PL_SUM] = PL_ADD,
                                        [PL_PRODUCT] = PL_MULTIPLY,
                                        [PL_MIN] = PL_LEAST,
                                        [PL_MAX] = PL_GREATEST,
                                        [PL_DOT] = PL_ADD};

static pl_status reduce(pl_distributed_job *job, pl_error *error) {
    pl_job *local = job->local;
    pl_combining how = {operators[local->mode], PL_TO_ALL, 0};
    bool is_float = pl_dtype_is_float(local->in[0]->dtype);
    pl_status status = job->local->variant->run(local, error);
    if (status != PL_OK)
        return status;
    if (how.operation != PL_ADD && local->in[0]->length == 0)
        local->result = pl_identity_of((pl_reduction)local->mode, local->in[0]->dtype);
    pl_wait_for_all(job->group);
    local->result = pl_combine_scalar(job->group, how, is_float, local->result);
    return PL_OK;
}

const pl_mpi_kernel pl_mpi_sum = {.run = reduce}, pl_mpi_dot = {.run = reduce},
                    pl_mpi_min = {.run = reduce}, pl_mpi_max = {.run = reduce};

/* Each rank adds up its part, learns the total of those before it, and scans from there. */
static pl_status scan(pl_distributed_job *job, pl_error *error) {
    pl_job own = *job->local;
    pl_status status = job->group->size > 1 ? pl_find_scan_total(&own, error) : PL_OK;
    if (status != PL_OK)
        return status;
    pl_wait_for_all(job->group);
    pl_combining how = {operators[pl_scan_operation(&own)], PL_EXCLUSIVE_PREFIX, 0};
    pl_scalar before =
        pl_combine_scalar(job->group, how, pl_dtype_is_float(own.in[0]->dtype), own.result);
    own.carried = job->group->rank > 0 ? &before : NULL;
    return own.variant->run(&own, error);
}

static pl_status check_order(const pl_distributed *input, pl_error *error) {
    if (input->whole.rank == 1 || input->grid.across.p == 1)
        return PL_OK;
    return pl_fail(error, PL_INVALID,
                   "a must be a vector, or a matrix that is partitioned by rows");
}

const pl_mpi_kernel pl_mpi_scan = {scan, check_order};
