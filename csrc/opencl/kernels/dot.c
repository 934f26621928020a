#include "opencl/run.h"

PL_CL_EMBED(dot);

static void run_dot(pl_cl_run *run) {
    int64_t n = run->job->in[0]->length;
    pl_cl_blocks blocks = pl_cl_cut(run, n);
    cl_mem totals = pl_cl_scratch(run, 0, (double)blocks.count * sizeof(pl_scalar));
    pl_cl_launch(run, "multiply_blocks", blocks.count, pl_cl_work_to_move(run->job->in[0], 2),
                 (pl_cl_arguments){{run->in[0], run->in[1], totals}, {n, blocks.length}});
    run->job->result = pl_cl_add_totals(run, totals, blocks.count);
}

const pl_cl_kernel pl_cl_dot = {
    .name = "dot",
    .sources = {pl_cl_dot_source},
    .run = run_dot,
    .variants = {{"vector", {{1, 2}, {1, 4}}}, {"coalesced", {{256, 2}, {128, 4}, {512, 1}}}},
    .tuning_n = 1 << 23,
};
