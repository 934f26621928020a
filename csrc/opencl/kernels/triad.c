#include "opencl/run.h"

PL_CL_EMBED(triad);

static void run_triad(pl_cl_run *run) {
    const parlab_array *out = run->job->out;
    int64_t block = pl_cl_lanes(run) * run->shape.group * run->shape.tile;
    bool streams = 2 * pl_array_bytes(out) > run->device->limits.cache;
    pl_cl_launch(run, "triad", pl_ceil_div(out->length, block), pl_cl_work_to_move(out, 3),
                 (pl_cl_arguments){{run->in[0], run->in[1], run->out}, {out->length, streams}});
}

const pl_cl_kernel pl_cl_triad = {
    .name = "triad",
    .sources = {pl_cl_triad_source},
    .run = run_triad,
    .variants = {{"vector", {{1, 1024}}}, {"coalesced", {{256, 1}, {256, 4}, {512, 2}}}},
    .tuning_n = 1 << 23,
};
