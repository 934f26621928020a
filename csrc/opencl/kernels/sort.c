#include "opencl/run.h"

PL_CL_EMBED(sort);

enum { KEYS, DIGITS, COUNTS, PLACES, TOTALS }; /* its scratch buffers */

static void run_sort(pl_cl_run *run) {
    enum { LEAST_KEYS_FOR_A_COUNT = 32 }; /* or the tables would cost as much as the keys */
    const parlab_array *a = run->job->out;
    int64_t n = a->length;
    if (n < 2)
        return;
    bool is_cpu = run->variant == PL_CL_FOR_CPU;
    int64_t digit_bits = is_cpu || run->shape.group >= 32 ? 8 : 4, radix = 1 << digit_bits;
    int64_t block = pl_max(pl_cl_cut(run, n).length, LEAST_KEYS_FOR_A_COUNT * radix);
    int64_t blocks = pl_ceil_div(n, block);
    cl_mem from = run->out, to = pl_cl_scratch(run, KEYS, (double)pl_array_bytes(a));
    cl_mem digits = pl_cl_scratch(run, DIGITS, is_cpu ? 0 : (double)n);
    cl_mem counts = pl_cl_scratch(run, COUNTS, (double)(blocks * radix) * sizeof(cl_uint));
    cl_mem places = pl_cl_scratch(run, PLACES, (double)(blocks * radix) * sizeof(cl_ulong));
    cl_mem totals = pl_cl_scratch(run, TOTALS, (double)radix * sizeof(cl_ulong));
    for (int64_t shift = 0; shift < 8 * (int64_t)pl_dtype_size(a->dtype); shift += digit_bits) {
        pl_cl_launch(run, "count_digits", blocks, 16 * (double)n,
                     (pl_cl_arguments){{from, digits, counts}, {n, block, shift}});
        pl_cl_launch(run, "find_places", radix / pl_cl_across(run), 64 * (double)(blocks * radix),
                     (pl_cl_arguments){{counts, places, totals}, {blocks}});
        pl_cl_launch(run, "move", blocks, 128 * (double)n,
                     (pl_cl_arguments){{from, to, digits, places, totals}, {n, block, shift}});
        cl_mem spent = from;
        from = to;
        to = spent;
    }
    if (from != run->out)
        pl_cl_copy(run, from, run->out, pl_array_bytes(a));
}

const pl_cl_kernel pl_cl_sort = {
    .name = "sort",
    .sources = {pl_cl_sort_source},
    .run = run_sort,
    .variants = {{"vector", {{1, 1}}}, {"coalesced", {{256, 8}, {128, 8}, {256, 4}}}},
    .tuning_n = 1 << 21,
    .counts = true,
};
