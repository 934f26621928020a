#include "opencl/run.h"

PL_CL_EMBED(histogram);

static void run_histogram(pl_cl_run *run) {
    enum { MOST_COUNTERS = 1 << 22, MOST_SHARED_COPIES = 32, MOST_FOR_A_COPY = 1 << 30 };
    enum { MOST_NEAR_BINS = 2048 };
    int64_t n = run->job->in[0]->length, bins = run->job->out->length;
    pl_cl_blocks blocks = pl_cl_cut(run, n);
    int64_t copies = pl_min(blocks.count, MOST_COUNTERS / bins);
    if (run->variant != PL_CL_FOR_CPU)
        copies = pl_min(copies, MOST_SHARED_COPIES);
    copies = pl_max(copies, n / MOST_FOR_A_COPY + 1); /* so that no counter overflows */
    if (run->variant == PL_CL_FOR_CPU)
        blocks = (pl_cl_blocks){copies, pl_ceil_div(n, copies)};

    size_t bytes = (size_t)(copies * (bins + 1)) * sizeof(cl_uint);
    cl_mem strays = pl_cl_scratch(run, 0, sizeof(cl_ulong));
    cl_mem counters = pl_cl_scratch(run, 1, (double)bytes);
    pl_cl_clear(run, counters, bytes);
    /* An element that goes to a counter in memory moves a cache line there and back. */
    pl_cl_launch(run, "count", blocks.count, (double)n * (bins > MOST_NEAR_BINS ? 512 : 64),
                 (pl_cl_arguments){{run->in[0], counters}, {n, blocks.length, bins, copies}});
    blocks = pl_cl_cut(run, bins + 1);
    pl_cl_launch(run, "add_copies", blocks.count,
                 pl_cl_work_to_move(run->job->out, (double)copies + 1),
                 (pl_cl_arguments){{counters, run->out, strays}, {bins, copies, blocks.length}});
    if (pl_cl_add_totals(run, strays, 1).integer > 0)
        run->status = pl_fail(run->error, PL_INVALID,
                              "a float must be in [0, 1), and an integer from 0 to bins - 1");
}

const pl_cl_kernel pl_cl_histogram = {
    .name = "histogram",
    .sources = {pl_cl_histogram_source},
    .run = run_histogram,
    .variants = {{"vector", {{1, 1}}}, {"coalesced", {{256, 4}, {128, 4}, {512, 4}}}},
    .tuning_n = 1 << 23,
    .counts = true,
};
