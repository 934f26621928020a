/* min and max: the device finds each block's, and the host the best of those. */
#include "kernels/reduce/reduce.h"
#include "opencl/run.h"

PL_CL_EMBED(extreme);

static pl_reduction operation_of(const pl_job *job) {
    return (pl_reduction)job->mode;
}

static void run_extreme(pl_cl_run *run) {
    pl_job *job = run->job;
    pl_cl_blocks blocks = pl_cl_cut(run, job->in[0]->length);
    pl_scalar room[PL_CL_MOST_BLOCKS];
    parlab_array found = pl_vector_layout(run->dtype, blocks.count);
    found.data = room;
    cl_mem extremes = pl_cl_scratch(run, 0, (double)pl_array_bytes(&found));
    pl_cl_launch(run, "find_extremes", blocks.count, pl_cl_work_to_move(job->in[0], 1),
                 (pl_cl_arguments){{run->in[0], extremes}, {job->in[0]->length, blocks.length}});
    pl_cl_download(run, extremes, room, pl_array_bytes(&found));
    if (run->status != PL_OK)
        return;
    pl_range all = {0, blocks.count};
    job->result =
        pl_unify_nan(run->dtype, pl_reduce_textbook(operation_of(job), &found, &found, all));
}

#define EXTREME(kernel_name)                                                                       \
    .name = (kernel_name), .sources = {pl_cl_extreme_source}, .run = run_extreme,                  \
    .variants = {{"vector", {{1, 4}, {1, 8}}}, {"coalesced", {{256, 4}, {128, 4}, {512, 2}}}},     \
    .tuning_n = 1 << 24, .operation = operation_of

const pl_cl_kernel pl_cl_min = {EXTREME("min")};
const pl_cl_kernel pl_cl_max = {EXTREME("max")};
