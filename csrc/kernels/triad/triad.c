#include "kernels/triad/triad.h"

#include <math.h>

enum { TUNED, TEXTBOOK };

void pl_triad_plainly(const pl_job *job, pl_range range) {
    const void *a = job->in[0]->data, *b = job->in[1]->data;
    if (job->out->dtype == PARLAB_F64)
        for (int64_t i = range.first; i < range.end; i++)
            ((double *)job->out->data)[i] = ((const double *)a)[i] + 3 * ((const double *)b)[i];
    else
        for (int64_t i = range.first; i < range.end; i++)
            ((float *)job->out->data)[i] = ((const float *)a)[i] + 3 * ((const float *)b)[i];
}

static void run_piece(void *context, int worker, pl_range range) {
    (void)worker;
    const pl_job *job = context;
    (job->mode == TUNED ? PL_FOR_CHOSEN_ISA(pl_triad_tuned) : pl_triad_plainly)(job, range);
}

static pl_status run_triad(pl_job *job, pl_error *error) {
    return pl_team_for(job->team, job->out->length, 1 << 20, run_piece, job, error);
}

static pl_status plan_triad(const pl_job *job, pl_plan *plan, pl_error *error) {
    const parlab_array *a = job->in[0];
    *plan = (pl_plan){*a, .work = pl_work_on(a, 2, 2, 1)};
    if (!pl_dtype_is_float(a->dtype))
        return pl_fail(error, PL_INVALID, "a must be of f64 or f32, got %s",
                       pl_dtype_names[a->dtype]);
    return pl_require_same_layout(job, error);
}

static pl_status verify_triad(const pl_job *job, pl_error *error) {
    bool right = true;
    for (int64_t i = 0; right && i < job->out->length; i++) {
        double expected = pl_array_get_real(job->in[0], i) + 3 * pl_array_get_real(job->in[1], i);
        right = fabs(pl_array_get_real(job->out, i) - expected) <= 1e-6 * expected;
    }
    return pl_verdict_on_result(right, error);
}

const pl_kernel pl_triad_kernel = {
    .name = "triad",
    .inputs = {"a", "b"},
    .traits = PL_HAS_LOOP | PL_TAKES_OUT,
    .variants = {{"tuned", run_triad, TUNED}, {"textbook", run_triad, TEXTBOOK}},
    .plan = plan_triad,
    .verify = verify_triad,
    .rank = 1,
    .work_exponent = 1,
    .default_n = 1 << 24,
};
