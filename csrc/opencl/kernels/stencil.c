/* blur, jacobi and life: a launch for each step, between the result and a spare grid. */
#include "kernels/stencil/stencil.h"
#include "opencl/run.h"

PL_CL_EMBED(stencil);

static void step(pl_cl_run *run, cl_mem from, cl_mem to) {
    const parlab_array *grid = run->job->out;
    int64_t down = pl_ceil_div(grid->rows, pl_cl_down(run) * run->shape.tile);
    int64_t across =
        run->variant == PL_CL_FOR_CPU ? 1 : pl_ceil_div(grid->cols, 4 * pl_cl_across(run));
    pl_cl_launch(run, "step_once", down * across,
                 (pl_cl_arguments){{from, to},
                                   {grid->rows, grid->cols, pl_boundary_of(run->job) == PL_WRAP}});
}

/* The most that one more step changes a cell. */
static double find_residual(pl_cl_run *run, cl_mem spare) {
    int64_t cells = run->job->out->length;
    pl_cl_blocks blocks = pl_cl_cut(run, cells);
    union {
        double f64[PL_CL_MOST_BLOCKS];
        float f32[PL_CL_MOST_BLOCKS];
    } changes;
    cl_mem largest = pl_cl_scratch(run, 0, sizeof changes);
    step(run, run->out, spare);
    pl_cl_launch(run, "find_changes", blocks.count,
                 (pl_cl_arguments){{run->out, spare, largest}, {cells, blocks.length}});
    pl_cl_download(run, largest, &changes, (size_t)blocks.count * pl_dtype_size(run->dtype));
    double residual = 0;
    for (int64_t i = 0; run->status == PL_OK && i < blocks.count; i++)
        residual =
            pl_worse_residual(residual, run->dtype == PARLAB_F64 ? changes.f64[i] : changes.f32[i]);
    return residual;
}

static void run_stencil(pl_cl_run *run) {
    pl_job *job = run->job;
    size_t bytes = pl_array_bytes(job->out);
    job->passes = pl_steps_of(job);
    job->result.real = 0;
    if (bytes == 0)
        return;
    bool has_residual = job->mode == PL_JACOBI;
    cl_mem spare =
        pl_steps_of(job) > 1 || has_residual ? pl_cl_scratch(run, 1, (double)bytes) : NULL;
    cl_mem from = run->in[0];
    if (pl_steps_of(job) == 0)
        pl_cl_copy(run, from, run->out, bytes);
    for (int64_t left = pl_steps_of(job); run->status == PL_OK && left > 0; left--) {
        cl_mem to = left % 2 == 1 ? run->out : spare; /* so that the last step fills `out` */
        step(run, from, to);
        from = to;
    }
    if (has_residual)
        job->result.real = find_residual(run, spare);
}

#define STENCIL(kernel_name)                                                                       \
    {                                                                                              \
        .name = (kernel_name), .sources = {pl_cl_stencil_source}, .run = run_stencil,              \
        .variants = {{"vector", {{1, 16}, {1, 4}}},                                                \
                     {"coalesced", {{256, 1}, {256, 2}, {128, 2}}}},                               \
        .tuning_n = 2048,                                                                          \
    }

const pl_cl_kernel pl_cl_blur = STENCIL("blur");
const pl_cl_kernel pl_cl_jacobi = STENCIL("jacobi");
const pl_cl_kernel pl_cl_life = STENCIL("life");
