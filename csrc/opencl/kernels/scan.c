/* sum, scan and compact, which all start with the totals of blocks. */
#include "kernels/scan/scan.h"

#include "opencl/run.h"

PL_CL_EMBED(sum);
PL_CL_EMBED(scan);

static cl_mem add_blocks(pl_cl_run *run, pl_cl_blocks blocks) {
    cl_mem totals = pl_cl_scratch(run, 0, (double)blocks.count * sizeof(pl_scalar));
    pl_cl_launch(run, "add_blocks", blocks.count, pl_cl_work_to_move(run->job->in[0], 1),
                 (pl_cl_arguments){{run->in[0], totals}, {run->job->in[0]->length, blocks.length}});
    return totals;
}

static void run_sum(pl_cl_run *run) {
    pl_cl_blocks blocks = pl_cl_cut(run, run->job->in[0]->length);
    run->job->result = pl_cl_add_totals(run, add_blocks(run, blocks), blocks.count);
}

static void run_scan(pl_cl_run *run) {
    pl_job *job = run->job;
    pl_cl_blocks blocks = pl_cl_cut(run, job->in[0]->length);
    cl_mem totals = add_blocks(run, blocks);
    pl_cl_launch(run, "scan_blocks", blocks.count, pl_cl_work_to_move(job->out, 4),
                 (pl_cl_arguments){{run->in[0], run->out, totals},
                                   {job->in[0]->length, blocks.length, pl_is_exclusive(job)}});
    if (run->kernel->counts)
        job->out->length = job->out->cols = pl_cl_add_totals(run, totals, blocks.count).integer;
}

const pl_cl_kernel pl_cl_sum = {
    .name = "sum",
    .sources = {pl_cl_sum_source},
    .run = run_sum,
    .variants = {{"vector", {{1, 4}, {1, 8}}}, {"coalesced", {{256, 4}, {128, 4}, {512, 2}}}},
    .tuning_n = 1 << 24,
};

#define SCAN(kernel_name)                                                                          \
    .name = (kernel_name), .sources = {pl_cl_sum_source, pl_cl_scan_source}, .run = run_scan,      \
    .variants = {{"vector", {{1, 4}}}, {"coalesced", {{256, 4}, {128, 8}, {256, 8}}}},             \
    .tuning_n = 1 << 23

const pl_cl_kernel pl_cl_scan = {SCAN("scan"), .operation = pl_scan_operation};
const pl_cl_kernel pl_cl_compact = {SCAN("compact"), .counts = true};
