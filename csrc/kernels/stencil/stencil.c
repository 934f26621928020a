/* What the stencils' variants share, and the three kernels. */
#include "kernels/stencil/stencil.h"

#include <string.h>

#include "base/random.h"

pl_status pl_run_passes(pl_job *job, int64_t passes, double scratch_bytes,
                        pl_status (*run_pass)(pl_stencil_pass *, pl_error *), pl_error *error) {
    int64_t grid_bytes = (int64_t)pl_array_bytes(job->out);
    job->passes = passes;
    if (passes == 0 || grid_bytes == 0) {
        memcpy(job->out->data, job->in[0]->data, (size_t)grid_bytes);
        return PL_OK;
    }
    int64_t spare_bytes = passes > 1 ? pl_round_up(grid_bytes, PL_CACHE_LINE) : 0;
    pl_status status =
        pl_workspace_reserve(job->workspace, (double)spare_bytes + scratch_bytes, error);
    if (status != PL_OK)
        return status;
    char *spare = job->workspace->data;
    pl_stencil_pass pass = {job, .from = job->in[0]->data, .scratch = spare + spare_bytes};
    for (int64_t left = passes; status == PL_OK && left > 0; left--) {
        pl_range steps = pl_block_range(pl_steps_of(job), passes, left - 1);
        pass.steps = steps.end - steps.first;
        pass.to = left % 2 == 1 ? job->out->data : spare; /* so that the last pass fills `out` */
        status = run_pass(&pass, error);
        pass.from = pass.to;
    }
    return status;
}

/* The workspace has the largest change that each worker has seen. */
static void find_residuals(void *context, int worker, pl_range rows) {
    const pl_job *job = context;
    double *largest = (double *)job->workspace->data + worker;
    for (int64_t row = rows.first; row < rows.end; row++)
        *largest = pl_worse_residual(*largest, PL_FOR_CHOSEN_ISA(pl_jacobi_residual)(job, row));
}

static pl_status find_residual(pl_job *job, pl_error *error) {
    size_t bytes = (size_t)job->team->p * sizeof(double);
    pl_status status = pl_workspace_reserve(job->workspace, (double)bytes, error);
    job->result.real = 0;
    if (status != PL_OK || job->out->length == 0)
        return status;
    const double *largest = memset(job->workspace->data, 0, bytes);
    status = pl_team_for(job->team, job->out->rows, (1 << 21) / job->out->cols, find_residuals, job,
                         error);
    for (int worker = 0; worker < job->team->p; worker++)
        job->result.real = pl_worse_residual(job->result.real, largest[worker]);
    return status;
}

static pl_status plan_stencil(const pl_job *job, pl_plan *plan, pl_error *error) {
    const parlab_array *a = job->in[0];
    double steps = (double)pl_steps_of(job);
    /* Jacobi's residual reads the result, and takes a step, a difference and a maximum. */
    if (job->mode == PL_JACOBI)
        *plan = (pl_plan){*a, .work = pl_work_on(a, 4 * steps + 6, 2, 1)};
    else if (job->mode == PL_BLUR)
        *plan = (pl_plan){*a, .work = pl_work_on(a, 9 * steps, 1, 1)};
    else
        *plan = (pl_plan){*a, pl_work_on(a, 0, 1, 1), 2e-11 * (double)a->length * steps};
    char layout[PL_LAYOUT_TEXT];
    const pl_grid *grid = job->options[PL_STENCIL_PARTITION].partition.grid;
    if (grid != NULL && (grid->down.count != a->rows || grid->across.count != a->cols))
        return pl_fail(error, PL_INVALID, "the partition is not for an %s",
                       pl_describe_layout(a, layout));
    if (job->mode == PL_LIFE && a->rank != 2)
        return pl_fail(error, PL_INVALID, "a must be a matrix, got an %s",
                       pl_describe_layout(a, layout));
    return job->mode == PL_LIFE ? PL_OK : pl_require_float_matrix(a, "a", error);
}

static void count_passes(const pl_job *job, pl_work *work) {
    double more = (double)pl_max(0, job->passes - 1) * (double)pl_array_bytes(job->out);
    work->bytes += 2 * more;
    work->written += more;
}

static void sow(parlab_array *input) {
    for (int64_t i = 0; i < input->length; i++) {
        uint64_t seed = (uint64_t)pl_array_get(input, i).integer; /* so that ranks' parts differ */
        pl_array_set_integer(input, i, pl_random_unit(seed, (uint64_t)i) < 0.3);
    }
}

#define STEPS "steps", PL_OPTION_COUNT, "the steps of a stencil", .fallback = {1}
#define BOUNDARY                                                                                   \
    "boundary", PL_OPTION_CHOICE, "what lies beyond a stencil's grid", .choices = pl_boundary_names
#define PARTITION                                                                                  \
    "partition", PL_OPTION_PARTITION, "how a stencil's grid is dealt to the threads",              \
        .choices = pl_grid_scheme_names, .fallback.partition.scheme = PL_TILES,                    \
        .needs = PL_ON_THREADS

#define STENCIL(kernel_name, rule, tuned)                                                          \
    .name = (kernel_name), .inputs = {"a"},                                                        \
    .options = {[PL_STENCIL_STEPS] = {STEPS},                                                      \
                [PL_STENCIL_BOUNDARY] = {BOUNDARY},                                                \
                [PL_STENCIL_PARTITION] = {PARTITION}},                                             \
    .traits = PL_HAS_LOOP | PL_TAKES_OUT | PL_HAS_HALO,                                            \
    .variants = {{"tuned", tuned, rule},                                                           \
                 {"textbook", pl_stencil_by_rows, rule},                                           \
                 {"inner", pl_stencil_by_columns, rule},                                           \
                 {"partitioned", pl_stencil_by_partition, rule}},                                  \
    .plan = plan_stencil, .recount = count_passes, .rank = 2, .work_exponent = 2,                  \
    .default_n = 4096

const pl_kernel pl_blur_kernel = {
    STENCIL("blur", PL_BLUR, pl_stencil_tuned),
    .verify = pl_verify_mean,
};

const pl_kernel pl_jacobi_kernel = {
    STENCIL("jacobi", PL_JACOBI, pl_stencil_tuned),
    .verify = pl_verify_mean,
    .measure_result = find_residual,
};

const pl_kernel pl_life_kernel = {
    STENCIL("life", PL_LIFE, pl_life_tuned),
    .verify = pl_verify_life,
    .shape_input = sow,
    .default_dtype = PARLAB_U8,
};
