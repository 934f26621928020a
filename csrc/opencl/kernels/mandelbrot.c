#include "kernels/mandelbrot/mandelbrot.h"
#include "opencl/run.h"

PL_CL_EMBED(mandelbrot);

static void run_mandelbrot(pl_cl_run *run) {
    int64_t n = run->job->size;
    int64_t across = run->variant == PL_CL_FOR_CPU ? 1 : pl_ceil_div(n, pl_cl_across(run));
    double most_work = 8 * (double)n * (double)n * (double)pl_most_steps(run->job);
    pl_cl_launch(run, "draw", pl_ceil_div(n, pl_cl_down(run)) * across, most_work,
                 (pl_cl_arguments){{run->out}, {n, pl_most_steps(run->job)}});
}

const pl_cl_kernel pl_cl_mandelbrot = {
    .name = "mandelbrot",
    .sources = {pl_cl_mandelbrot_source},
    .run = run_mandelbrot,
    .variants = {{"vector", {{1, 1}}}, {"coalesced", {{128, 1}, {64, 1}, {256, 1}}}},
    .tuning_n = 1024,
    .dtype = PARLAB_F64,
};
