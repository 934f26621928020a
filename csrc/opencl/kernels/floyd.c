#include "opencl/run.h"

PL_CL_EMBED(floyd);

static void run_floyd(pl_cl_run *run) {
    int64_t n = run->job->out->rows, tiles = pl_ceil_div(n, run->shape.tile);
    double side = (double)(tiles * run->shape.tile);
    struct {
        cl_int has_bad_weight, cycle_vertex;
    } found = {0};
    cl_mem findings = pl_cl_scratch(run, 0, sizeof found);
    cl_mem d = pl_cl_scratch(run, 1, side * side * (double)pl_dtype_size(run->dtype));
    double copying = pl_cl_work_to_move(run->job->out, 2);
    double each = 4.0 * run->shape.tile * run->shape.tile * run->shape.tile; /* tile's work */
    int64_t in_cross = 2 * (tiles - 1), others = (tiles - 1) * (tiles - 1);
    pl_cl_clear(run, findings, sizeof found);
    pl_cl_launch(run, "enter", tiles * tiles, copying,
                 (pl_cl_arguments){{run->in[0], d, findings}, {n, tiles}});
    for (int64_t round = 0; round < tiles; round++) {
        pl_cl_launch(run, "close_pivot", 1, each, (pl_cl_arguments){{d, findings}, {tiles, round}});
        pl_cl_launch(run, "relax", in_cross, each * (double)in_cross,
                     (pl_cl_arguments){{d}, {tiles, round, true}});
        pl_cl_launch(run, "relax", others, each * (double)others,
                     (pl_cl_arguments){{d}, {tiles, round, false}});
    }
    pl_cl_launch(run, "leave", tiles * tiles, copying,
                 (pl_cl_arguments){{d, run->out}, {n, tiles}});
    pl_cl_download(run, findings, &found, sizeof found);
    if (found.has_bad_weight)
        run->status = pl_fail(run->error, PL_INVALID,
                              "a weight must be a finite number, or math.huge for no edge");
    else if (found.cycle_vertex > 0)
        run->status = pl_fail(run->error, PL_SYSTEM, "there is a negative cycle through vertex %d",
                              found.cycle_vertex);
}

const pl_cl_kernel pl_cl_floyd = {
    .name = "floyd_warshall",
    .sources = {pl_cl_floyd_source},
    .run = run_floyd,
    .variants = {{"vector", {{1, 64}, {1, 32}}}, {"coalesced", {{256, 32}, {256, 16}, {128, 32}}}},
    .tuning_n = 768,
};
