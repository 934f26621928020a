/* blur, jacobi and life: passes of a few steps each, between the result and a spare grid. */
#include "kernels/stencil/stencil.h"
#include "opencl/run.h"

PL_CL_EMBED(stencil);

/* These mirror MOST_STEPS, HEIGHT and WIDTH in stencil.cl. */
typedef struct {
    int64_t most_steps, height, width;
} patch;

static patch patch_of(const pl_cl_run *run) {
    if (run->variant == PL_CL_FOR_CPU)
        return (patch){run->shape.tile >= 4 ? 8 : 1, 128, 16 * pl_cl_lanes(run)};
    int64_t height = pl_cl_down(run) * run->shape.tile;
    return (patch){pl_min(4, pl_ceil_div(height, 4)), height, 4 * pl_cl_across(run)};
}

static void advance(pl_cl_run *run, cl_mem from, cl_mem to, int64_t steps) {
    enum { WORK_OF_A_STEP = 16 };
    const parlab_array *grid = run->job->out;
    double work = pl_cl_work_to_move(grid, 2) + WORK_OF_A_STEP * (double)(steps * grid->length);
    bool wraps = pl_boundary_of(run->job) == PL_WRAP;
    pl_cl_arguments arguments = {{from, to}, {grid->rows, grid->cols, wraps, steps}};
    patch each = patch_of(run);
    int64_t patches = pl_ceil_div(grid->rows, each.height) * pl_ceil_div(grid->cols, each.width);
    if (run->variant == PL_CL_FOR_CPU && steps == 1)
        pl_cl_launch(run, "step_rows", pl_ceil_div(grid->rows, run->shape.tile), work, arguments);
    else
        pl_cl_launch(run, "step_patches", patches, work, arguments);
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
    advance(run, run->out, spare, 1);
    pl_cl_launch(run, "find_changes", blocks.count, pl_cl_work_to_move(run->job->out, 2),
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
    int64_t steps = pl_steps_of(job);
    job->passes = pl_ceil_div(steps, patch_of(run).most_steps);
    job->result.real = 0;
    if (bytes == 0)
        return;
    bool has_residual = job->mode == PL_JACOBI;
    cl_mem spare = job->passes > 1 || has_residual ? pl_cl_scratch(run, 1, (double)bytes) : NULL;
    cl_mem from = run->in[0];
    if (steps == 0)
        pl_cl_copy(run, from, run->out, bytes);
    for (int64_t left = job->passes; run->status == PL_OK && left > 0; left--) {
        cl_mem to = left % 2 == 1 ? run->out : spare; /* so that the last pass fills `out` */
        int64_t now = pl_ceil_div(steps, left);
        advance(run, from, to, now);
        steps -= now;
        from = to;
    }
    if (has_residual)
        job->result.real = find_residual(run, spare);
}

/* A CPU's tile matters only to a single step, and a GPU's most to several. */
static void set_tuning_options(const pl_cl_run *run, pl_job *sample) {
    sample->options[PL_STENCIL_STEPS].integer = run->variant == PL_CL_FOR_CPU ? 1 : 4;
}

#define STENCIL(kernel_name)                                                                       \
    {                                                                                              \
        .name = (kernel_name), .sources = {pl_cl_stencil_source}, .run = run_stencil,              \
        .variants = {{"vector", {{1, 16}, {1, 4}}},                                                \
                     {"coalesced", {{256, 2}, {256, 1}, {128, 2}}}},                               \
        .tuning_n = 2048, .set_tuning_options = set_tuning_options,                                \
    }

const pl_cl_kernel pl_cl_blur = STENCIL("blur");
const pl_cl_kernel pl_cl_jacobi = STENCIL("jacobi");
const pl_cl_kernel pl_cl_life = STENCIL("life");
