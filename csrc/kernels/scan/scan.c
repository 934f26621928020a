#include "kernels/scan/scan.h"

#include <float.h>
#include <string.h>

static bool widens(pl_reduction operation, parlab_dtype dtype) {
    return !pl_dtype_is_float(dtype) && (operation == PL_SUM || operation == PL_PRODUCT);
}

/* The loop, which only adds up unless it `writes`. It is inlined for each operation. */
#define PLAIN_SCAN(dtype, T, TOTAL, field)                                                         \
    static inline __attribute__((always_inline)) pl_scalar scan_by_##dtype(                        \
        pl_reduction operation, const pl_job *job, pl_range range, pl_scalar total, bool writes) { \
        const T *a = job->in[0]->data;                                                             \
        void *out = job->out->data;                                                                \
        bool exclusive = pl_is_exclusive(job);                                                     \
        for (int64_t i = range.first; i < range.end; i++) {                                        \
            pl_scalar before = total, next = {.field = (TOTAL)a[i]};                               \
            total = pl_join_totals(operation, pl_dtype_is_float(dtype), before, next);             \
            if (writes && widens(operation, dtype))                                                \
                ((TOTAL *)out)[i] = exclusive ? before.field : total.field;                        \
            else if (writes)                                                                       \
                ((T *)out)[i] = (T)(exclusive ? before.field : total.field);                       \
        }                                                                                          \
        return total;                                                                              \
    }                                                                                              \
    static pl_scalar scan_##dtype(const pl_job *job, pl_range range, pl_scalar before,             \
                                  bool writes) {                                                   \
        switch (pl_scan_operation(job)) {                                                          \
        case PL_PRODUCT:                                                                           \
            return scan_by_##dtype(PL_PRODUCT, job, range, before, writes);                        \
        case PL_MIN:                                                                               \
            return scan_by_##dtype(PL_MIN, job, range, before, writes);                            \
        case PL_MAX:                                                                               \
            return scan_by_##dtype(PL_MAX, job, range, before, writes);                            \
        default:                                                                                   \
            return scan_by_##dtype(PL_SUM, job, range, before, writes);                            \
        }                                                                                          \
    }
PL_FOR_EACH_DTYPE(PLAIN_SCAN)

static pl_scalar (*const scanners[])(const pl_job *, pl_range, pl_scalar, bool) = PL_BY_DTYPE(scan);

void pl_scan_plainly(const pl_job *job, pl_range range, pl_scalar before) {
    scanners[job->in[0]->dtype](job, range, before, true);
}

static pl_scalar add_up_plainly(const pl_job *job, pl_range range, pl_scalar before) {
    return scanners[job->in[0]->dtype](job, range, before, false);
}

static pl_scalar add_up_tuned(const pl_job *job, pl_range range, pl_scalar before) {
    const parlab_array *a = job->in[0];
    pl_reduction operation = pl_scan_operation(job);
    if (operation == PL_PRODUCT)
        return add_up_plainly(job, range, before);
    return pl_join_totals(operation, pl_dtype_is_float(a->dtype), before,
                          PL_FOR_CHOSEN_ISA(pl_reduce_tuned)(operation, a, a, range));
}

static pl_chain tuned_chain(const pl_job *job, pl_range_scanner *finish) {
    return (pl_chain){add_up_tuned, finish, pl_scan_operation(job), job->in[0]->dtype};
}

static pl_status run_tuned(pl_job *job, pl_error *error) {
    pl_chain chain = tuned_chain(job, PL_FOR_CHOSEN_ISA(pl_scan_tuned));
    return pl_run_chain(job, &chain, error);
}

pl_status pl_find_scan_total(pl_job *job, pl_error *error) {
    pl_chain chain = tuned_chain(job, NULL);
    return pl_run_three_phases(job, &chain, error);
}

static pl_status run_three_phase(pl_job *job, pl_error *error) {
    pl_chain chain = {add_up_plainly, pl_scan_plainly, pl_scan_operation(job), job->in[0]->dtype};
    return pl_run_three_phases(job, &chain, error);
}

/* Hillis and Steele: in round i each element adds the one 2^i places to its left. That is only
 * log2 n rounds, but n log2 n additions. */
typedef struct {
    const void *from;
    void *to;
    int64_t distance;
    pl_reduction operation;
} scan_round;

#define ADD_LEFT(dtype, T, TOTAL, field)                                                           \
    static void add_left_##dtype(void *context, int worker, pl_range range) {                      \
        (void)worker;                                                                              \
        const scan_round *self = context;                                                          \
        for (int64_t i = range.first; i < range.end; i++) {                                        \
            const T *at = (const T *)self->from + i;                                               \
            pl_scalar total = {.field = (TOTAL)*at};                                               \
            if (i >= self->distance)                                                               \
                total = pl_join_totals(self->operation, pl_dtype_is_float(dtype), total,           \
                                       (pl_scalar){.field = (TOTAL)at[-self->distance]});          \
            ((T *)self->to)[i] = (T)total.field;                                                   \
        }                                                                                          \
    }
PL_FOR_EACH_DTYPE(ADD_LEFT)

static pl_status run_log_step(pl_job *job, pl_error *error) {
    parlab_array *out = job->out;
    pl_status status = pl_workspace_reserve(job->workspace, (double)pl_array_bytes(out), error);
    static const pl_loop_body add_left[] = PL_BY_DTYPE(add_left);
    scan_round round = {job->in[0]->data, out->data, 1, pl_scan_operation(job)};
    if (status == PL_OK && out->dtype != job->in[0]->dtype) {
        parlab_array wide = *out;
        round.from = wide.data = job->workspace->data;
        pl_array_convert(job->in[0], &wide);
    }
    for (; status == PL_OK && round.distance < out->length; round.distance *= 2) {
        status = pl_team_for(job->team, out->length, 1 << 20, add_left[out->dtype], &round, error);
        round.from = round.to;
        round.to = round.to == out->data ? job->workspace->data : out->data;
    }
    if (status != PL_OK || out->length == 0)
        return status;
    size_t shift = pl_is_exclusive(job) ? pl_dtype_size(out->dtype) : 0;
    memmove((char *)out->data + shift, round.from, pl_array_bytes(out) - shift);
    pl_scalar identity = pl_identity_of(round.operation, out->dtype);
    if (pl_is_exclusive(job) && pl_dtype_is_float(out->dtype))
        pl_array_set_real(out, 0, identity.real);
    else if (pl_is_exclusive(job))
        pl_array_set_integer(out, 0, identity.integer);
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
    *plan = (pl_plan){*a, .work = pl_work_on(a, reads, reads, 0)};
    if (widens(pl_scan_operation(job), a->dtype))
        plan->result.dtype = PARLAB_I64;
    plan->work.written = (double)pl_array_bytes(&plan->result);
    plan->work.bytes += plan->work.written;
    if (job->mode == LOG_STEP)
        plan->work = log_step_work(&plan->result);
    return PL_OK;
}

static pl_status verify_scan(const pl_job *job, pl_error *error) {
    const parlab_array *a = job->in[0];
    bool is_float = pl_dtype_is_float(a->dtype), right = true;
    double tolerance = a->dtype == PARLAB_F32 ? 1e-4 : 4 * sqrt((double)a->length) * DBL_EPSILON;
    pl_scalar total = pl_identity_of(pl_scan_operation(job), a->dtype);
    for (int64_t i = pl_is_exclusive(job); right && i < a->length; i++) {
        pl_scalar next = pl_array_get(a, i - pl_is_exclusive(job)),
                  found = pl_array_get(job->out, i);
        total = pl_join_totals(pl_scan_operation(job), is_float, total, next);
        /* A product of fractions soon underflows, and then has few right digits. */
        right = is_float ? fabs(found.real - total.real) <= tolerance * total.real + FLT_MIN
                         : found.integer == total.integer;
    }
    return pl_verdict_on_result(right, error);
}

static const char *const operations[] = {
    [PL_SUM] = "sum", [PL_PRODUCT] = "product", [PL_MIN] = "min", [PL_MAX] = "max", NULL};

const pl_kernel pl_scan_kernel = {
    .name = "scan",
    .inputs = {"a"},
    .options = {{"exclusive", PL_OPTION_FLAG,
                 .help = "a scan leaves each element out of its own total"},
                {"operation", PL_OPTION_CHOICE, .help = "what a scan keeps running",
                 .choices = operations}},
    .traits = PL_HAS_LOOP | PL_TAKES_OUT | PL_WIDENS,
    .variants = {{"tuned", run_tuned, TUNED},
                 {"three_phase", run_three_phase, THREE_PHASE},
                 {"log_step", run_log_step, LOG_STEP}},
    .plan = plan_scan,
    .verify = verify_scan,
    .rank = 1,
    .work_exponent = 1,
    .default_n = 1 << 24,
};
