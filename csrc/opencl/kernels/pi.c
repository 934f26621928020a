#include "kernels/pi/pi.h"

#include "base/random.h"
#include "opencl/run.h"

PL_CL_EMBED(pi);

static void run_pi(pl_cl_run *run) {
    enum { MOST_AT_ONCE = 1 << 30, WORK_OF_A_POINT = 32 }; /* a block must stay short too */
    pl_job *job = run->job;
    cl_mem totals = pl_cl_scratch(run, 0, PL_CL_MOST_BLOCKS * sizeof(cl_ulong));
    int64_t stream = (int64_t)pl_random_stream((uint64_t)job->options[PL_PI_SEED].integer),
            hits = 0;
    for (int64_t first = 0; run->status == PL_OK && first < job->size; first += MOST_AT_ONCE) {
        int64_t count = pl_min(MOST_AT_ONCE, job->size - first);
        pl_cl_blocks blocks = pl_cl_cut(run, count);
        pl_cl_launch(run, "count_hits", blocks.count, WORK_OF_A_POINT * (double)count,
                     (pl_cl_arguments){{totals}, {stream, first, count, blocks.length}});
        hits += pl_cl_add_totals(run, totals, blocks.count).integer;
    }
    job->result.real = 4 * (double)hits / (double)job->size;
}

const pl_cl_kernel pl_cl_pi = {
    .name = "pi",
    .sources = {pl_cl_pi_source},
    .run = run_pi,
    .variants = {{"vector", {{1, 1}}}, {"coalesced", {{256, 1}, {128, 1}, {512, 1}}}},
    .tuning_n = 1 << 25,
    .dtype = PARLAB_I64,
};
