/* Reductions and prefix sums: n / p local operations, and log2 p rounds on one number. */
#include <math.h>

#include "kernels/reduce/reduce.h"
#include "mpi/collective.h"
#include "mpi/kernels/kernels.h"

/* What a rank without elements adds to a minimum or a maximum. */
static pl_scalar neutral(pl_reduction reduction, bool is_float) {
    if (is_float)
        return (pl_scalar){.real = reduction == PL_MIN ? INFINITY : -INFINITY};
    return (pl_scalar){.integer = reduction == PL_MIN ? INT64_MAX : INT64_MIN};
}

static pl_status reduce(pl_distributed_job *job, pl_error *error) {
    static const pl_operator operators[] = {
        [PL_SUM] = PL_ADD, [PL_DOT] = PL_ADD, [PL_MIN] = PL_LEAST, [PL_MAX] = PL_GREATEST};
    pl_job *local = job->local;
    pl_combining how = {operators[local->mode], PL_TO_ALL, 0};
    bool is_float = pl_dtype_is_float(local->in[0]->dtype);
    pl_status status = job->local->variant->run(local, error);
    if (status != PL_OK)
        return status;
    if (how.operation != PL_ADD && local->in[0]->length == 0)
        local->result = neutral((pl_reduction)local->mode, is_float);
    pl_wait_for_all(job->group);
    local->result = pl_combine_scalar(job->group, how, is_float, local->result);
    return PL_OK;
}

const pl_mpi_kernel pl_mpi_sum = {.run = reduce}, pl_mpi_dot = {.run = reduce},
                    pl_mpi_min = {.run = reduce}, pl_mpi_max = {.run = reduce};

/* Each rank adds up its part, learns the total of those before it, and scans from there. */
static pl_status scan(pl_distributed_job *job, pl_error *error) {
    pl_job sum = *job->local;
    pl_start_job(&pl_sum_kernel, &sum);
    pl_status status = job->group->size > 1 ? sum.variant->run(&sum, error) : PL_OK;
    if (status != PL_OK)
        return status;
    pl_wait_for_all(job->group);
    job->local->carried =
        pl_combine_scalar(job->group, (pl_combining){PL_ADD, PL_EXCLUSIVE_PREFIX, 0},
                          pl_dtype_is_float(sum.in[0]->dtype), sum.result);
    return job->local->variant->run(job->local, error);
}

static pl_status check_order(const pl_distributed *input, pl_error *error) {
    if (input->whole.rank == 1 || input->grid.across.p == 1)
        return PL_OK;
    return pl_fail(error, PL_INVALID,
                   "a must be a vector, or a matrix that is partitioned by rows");
}

const pl_mpi_kernel pl_mpi_scan = {scan, check_order};
