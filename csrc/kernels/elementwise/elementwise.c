#include "kernels/elementwise/elementwise.h"

#include <stdatomic.h>

#define TRAITS(name, operands, keeps_integers, nanoseconds)                                        \
    {#name, operands, keeps_integers, nanoseconds},
const pl_operation_traits pl_operations[] = {PL_FOR_EACH_OPERATION(TRAITS)};

static bool is_number(const pl_view *view) {
    return view->col_stride == 0;
}

pl_plan pl_plan_elementwise(const pl_elementwise *job) {
    const pl_operation_traits *traits = &pl_operations[job->operation];
    const parlab_array *out = &job->out.array;
    pl_plan plan = {*out, pl_work_on(out, 1, 0, 1),
                    1e-9 * traits->nanoseconds * (double)out->length};
    for (int i = 0; i < traits->operands; i++)
        plan.work.bytes += is_number(&job->in[i]) ? 0 : (double)pl_array_bytes(&job->in[i].array);
    return plan;
}

/* Where no array has gaps, short rows need not cut the work into short pieces. */
static void join_rows(pl_elementwise *job) {
    pl_view *views[] = {&job->in[0], &job->in[1], &job->out};
    for (size_t i = 0; i < PL_COUNT(views); i++)
        if (!is_number(views[i]) && !pl_is_contiguous(views[i]))
            return;
    for (size_t i = 0; i < PL_COUNT(views); i++) {
        views[i]->array.rows = 1;
        views[i]->array.cols = views[i]->array.length;
    }
}

typedef struct {
    pl_elementwise job;
    pl_elementwise_worker *apply;
    bool streams;
    atomic_bool divides_by_zero;
} loop;

/* The workers share out whole cache lines of the result. */
enum { ELEMENTS_PER_STEP = 64, STEPS_AT_ONCE = 4096 };

static void run_steps(void *context, int worker, pl_range steps) {
    (void)worker;
    loop *self = context;
    pl_range range = {steps.first * ELEMENTS_PER_STEP,
                      pl_min(steps.end * ELEMENTS_PER_STEP, self->job.out.array.length)};
    if (!self->apply(&self->job, range, self->streams))
        self->divides_by_zero = true;
}

pl_status pl_run_elementwise(const pl_elementwise *job, const pl_team *team, pl_error *error) {
    const parlab_array *out = &job->out.array;
    loop self = {.job = *job, .apply = PL_FOR_CHOSEN_ISA(pl_apply_to_range)};
    join_rows(&self.job);
    /* What is changed in place is in the cache already. */
    self.streams = self.job.out.array.rows == 1 && pl_is_contiguous(&job->out) &&
                   out->data != job->in[0].array.data && out->data != job->in[1].array.data &&
                   pl_should_stream(out);
    pl_status status = pl_team_for(team, pl_ceil_div(out->length, ELEMENTS_PER_STEP), STEPS_AT_ONCE,
                                   run_steps, &self, error);
    if (status == PL_OK && self.divides_by_zero)
        return pl_fail(error, PL_INVALID, "an integer is divided by zero");
    return status;
}
