#include "kernels/scan/scan.h"

#include <float.h>
#include <math.h>
#include <string.h>

#include "kernels/reduce/reduce.h"

#define PLAIN_SCAN(dtype, T, TOTAL, field)                                                         \
    static void scan_##dtype(const pl_job *job, pl_range range, pl_scalar before) {                \
        const T *a = job->in[0]->data;                                                             \
        TOTAL total = before.field;                                                                \
        bool exclusive = pl_is_exclusive(job);                                                     \
        for (int64_t i = range.first; i < range.end; i++) {                                        \
            ((T *)job->out->data)[i] = (T)(exclusive ? total : total + (TOTAL)a[i]);               \
            total += (TOTAL)a[i];                                                                  \
        }                                                                                          \
    }
PL_FOR_EACH_DTYPE(PLAIN_SCAN)

void pl_scan_plainly(const pl_job *job, pl_range range, pl_scalar before) {
    static pl_range_scanner *const scanners[] = PL_BY_DTYPE(scan);
    scanners[job->out->dtype](job, range, before);
}

static pl_scalar add_up_plainly(const pl_job *job, pl_range range) {
    return pl_reduce_textbook(PL_SUM, job->in[0], job->in[0], range);
}

static pl_scalar add_up_tuned(const pl_job *job, pl_range range) {
    return PL_FOR_CHOSEN_ISA(pl_reduce_tuned)(PL_SUM, job->in[0], job->in[0], range);
}

static pl_status run_tuned(pl_job *job, pl_error *error) {
    pl_chain chain = {add_up_tuned, PL_FOR_CHOSEN_ISA(pl_scan_tuned),
                      pl_dtype_is_float(job->out->dtype)};
    return pl_run_chain(job, &chain, error);
}

static pl_status run_three_phase(pl_job *job, pl_error *error) {
    pl_chain chain = {add_up_plainly, pl_scan_plainly, pl_dtype_is_float(job->out->dtype)};
    return pl_run_three_phases(job, &chain, error);
}

/* Hillis and Steele: in round i each element adds the one 2^i places to its left. That is only
 * log2 n rounds, but n log2 n additions. */
typedef struct {
    const void *from;
    void *to;
    int64_t distance;
} scan_round;

#define ADD_LEFT(dtype, T, TOTAL, field)                                                           \
    static void add_left_##dtype(void *context, int worker, pl_range range) {                      \
        (void)worker;                                                                              \
        const scan_round *self = context;                                                          \
        for (int64_t i = range.first; i < range.end; i++) {                                        \
            const T *at = (const T *)self->from + i;                                               \
            ((T *)self->to)[i] =                                                                   \
                i < self->distance ? *at : (T)((TOTAL)*at + (TOTAL)at[-self->distance]);           \
        }                                                                                          \
    }
PL_FOR_EACH_DTYPE(ADD_LEFT)

static pl_status run_log_step(pl_job *job, pl_error *error) {
    parlab_array *out = job->out;
    pl_status status = pl_workspace_reserve(job->workspace, (double)pl_array_bytes(out), error);
    static const pl_loop_body add_left[] = PL_BY_DTYPE(add_left);
    scan_round round = {job->in[0]->data, out->data, 1};
    for (; status == PL_OK && round.distance < out->length; round.distance *= 2) {
        status = pl_team_for(job->team, out->length, 1 << 20, add_left[out->dtype], &round, error);
        round.from = round.to;
        round.to = round.to == out->data ? job->workspace->data : out->data;
    }
    if (status != PL_OK || out->length == 0)
        return status;
    size_t shift = pl_is_exclusive(job) ? pl_dtype_size(out->dtype) : 0;
    memmove((char *)out->data + shift, round.from, pl_array_bytes(out) - shift);
    memset(out->data, 0, shift);
    return PL_OK;
}

enum { TUNED, THREE_PHASE, LOG_STEP };

/* A pass for each round, and one to move the result into place. */
static pl_work log_step_work(const parlab_array *a) {
    double passes = 1, additions = 0;
    for (int64_t distance = 1; distance < a->length; distance *= 2) {
        additions += (double)(a->length - distance);
        passes++;
    }
    pl_work work = pl_work_on(a, 0, passes, passes);
    work.flops = pl_dtype_is_float(a->dtype) ? additions : 0;
    return work;
}

static pl_status plan_scan(const pl_job *job, pl_plan *plan, pl_error *error) {
    (void)error;
    const parlab_array *a = job->in[0];
    double reads = job->mode == THREE_PHASE ? 2 : 1;
    *plan = (pl_plan){*a, .work = job->mode == LOG_STEP ? log_step_work(a)
                                                        : pl_work_on(a, reads, reads, 1)};
    return PL_OK;
}

static pl_status verify_scan(const pl_job *job, pl_error *error) {
    const parlab_array *a = job->in[0];
    double tolerance = a->dtype == PARLAB_F32 ? 1e-4 : 4 * sqrt((double)a->length) * DBL_EPSILON;
    uint64_t mask = UINT64_MAX >> (64 - 8 * pl_dtype_size(a->dtype));
    pl_scalar total = {0};
    bool right = true;
    for (int64_t i = pl_is_exclusive(job); right && i < a->length; i++) {
        pl_scalar next = pl_array_get(a, i - pl_is_exclusive(job)),
                  found = pl_array_get(job->out, i);
        if (pl_dtype_is_float(a->dtype)) {
            total.real += next.real;
            right = fabs(found.real - total.real) <= tolerance * total.real;
        } else {
            total.bits += next.bits;
            right = ((found.bits ^ total.bits) & mask) == 0;
        }
    }
    return pl_verdict_on_result(right, error);
}

const pl_kernel pl_scan_kernel = {
    .name = "scan",
    .inputs = {"a"},
    .options = {{"exclusive", PL_OPTION_FLAG,
                 .help = "a scan leaves each element out of its own sum"}},
    .traits = PL_HAS_LOOP | PL_TAKES_OUT,
    .variants = {{"tuned", run_tuned, TUNED},
                 {"three_phase", run_three_phase, THREE_PHASE},
                 {"log_step", run_log_step, LOG_STEP}},
    .plan = plan_scan,
    .verify = verify_scan,
    .rank = 1,
    .work_exponent = 1,
    .default_n = 1 << 24,
};
