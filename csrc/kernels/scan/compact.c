/* Compaction: the elements that are not 0, in order. Each one's place is a prefix sum of flags. */
#include "kernels/scan/scan.h"

#include "base/random.h"

/* The tuned loop stores every element and advances past the kept ones, so it has no branch to
 * mispredict. It ends at the last kept one, or it would store into the next block's place. */
#define MOVERS(dtype, T, TOTAL, field)                                                             \
    static void move_##dtype(const T *a, pl_range range, T to[], bool branches) {                  \
        int64_t kept = 0;                                                                          \
        while (range.end > range.first && a[range.end - 1] == 0)                                   \
            range.end--;                                                                           \
        for (int64_t i = range.first; branches && i < range.end; i++)                              \
            if (a[i] != 0)                                                                         \
                to[kept++] = a[i];                                                                 \
        for (int64_t i = range.first; !branches && i < range.end; i++) {                           \
            to[kept] = a[i];                                                                       \
            kept += a[i] != 0;                                                                     \
        }                                                                                          \
    }
PL_FOR_EACH_DTYPE(MOVERS)

enum { TUNED, TEXTBOOK };

static void move_kept(const pl_job *job, pl_range range, pl_scalar before) {
#define CASE(dtype, T, TOTAL, field)                                                               \
    case dtype:                                                                                    \
        move_##dtype(job->in[0]->data, range, (T *)job->out->data + before.integer,                \
                     job->mode == TEXTBOOK);                                                       \
        break;
    switch (job->in[0]->dtype) { PL_FOR_EACH_DTYPE(CASE) }
}

static pl_status run_compact(pl_job *job, pl_error *error) {
    pl_chain chain = {PL_FOR_CHOSEN_ISA(pl_count_nonzero), move_kept, PL_SUM, PARLAB_I64};
    pl_status status =
        (job->mode == TUNED ? pl_run_chain : pl_run_three_phases)(job, &chain, error);
    job->out->length = job->out->cols = job->result.integer;
    return status;
}

static pl_status plan_compact(const pl_job *job, pl_plan *plan, pl_error *error) {
    (void)error;
    const parlab_array *a = job->in[0];
    *plan = (pl_plan){pl_vector_layout(a->dtype, a->length),
                      pl_work_on(a, 0, job->mode == TUNED ? 1 : 2, 0), 3e-10 * (double)a->length};
    return PL_OK;
}

static void count_result(const pl_job *job, pl_work *work) {
    work->written = (double)pl_array_bytes(job->out);
    work->bytes += work->written;
}

static void zero_half(parlab_array *input) {
    for (int64_t i = 0; i < input->length; i++)
        if (pl_random_bits(0, (uint64_t)i) >> 63)
            pl_array_set_integer(input, i, 0);
}

static pl_status verify_compact(const pl_job *job, pl_error *error) {
    int64_t next = job->out->length;
    for (int64_t i = job->in[0]->length - 1; i >= 0; i--) {
        double value = pl_array_get_real(job->in[0], i);
        if (value != 0 && (next == 0 || pl_array_get_real(job->out, --next) != value))
            return pl_verdict_on_result(false, error);
    }
    return pl_verdict_on_result(next == 0, error);
}

const pl_kernel pl_compact_kernel = {
    .name = "compact",
    .inputs = {"a"},
    .traits = PL_HAS_LOOP,
    .variants = {{"tuned", run_compact, TUNED}, {"three_phase", run_compact, TEXTBOOK}},
    .shortens_result = true,
    .plan = plan_compact,
    .recount = count_result,
    .verify = verify_compact,
    .shape_input = zero_half,
    .rank = 1,
    .work_exponent = 1,
    .default_n = 1 << 24,
};
