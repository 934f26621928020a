#include "kernels/native.h"

#include <stdalign.h>
#include <stdatomic.h>

typedef struct {
    alignas(PL_CACHE_LINE) double sum;
} subtotal;

typedef struct {
    const pl_job *job;
    subtotal *subtotals;
    _Atomic(const char *) failure;
} loop;

static bool should_stop(const void *context) {
    const loop *self = context;
    return self->failure != NULL || pl_stop_requested(&self->job->team->stop);
}

static void run_range(void *context, int worker, pl_range iterations) {
    loop *self = context;
    const pl_job *job = self->job;
    parlab_range range = {job->kernel->native->context,
                          job->in[0]->data,
                          job->size,
                          iterations.first,
                          iterations.end,
                          worker,
                          job->team->p,
                          0};
    const char *failure = job->kernel->native->run(&range), *none = NULL;
    self->subtotals[worker].sum += range.sum;
    if (failure != NULL)
        atomic_compare_exchange_strong(&self->failure, &none, failure);
}

/* Nothing is known of an iteration's time, so Ctrl-C is looked for at each hundredth of a share. */
static pl_status run_native(pl_job *job, pl_error *error) {
    enum { PIECES_FOR_EACH = 100 };
    pl_team team = *job->team;
    pl_status status = pl_workspace_reserve(job->workspace, 1.0 * team.p * sizeof(subtotal), error);
    if (status != PL_OK)
        return status;
    loop self = {job, job->workspace->data, NULL};
    for (int worker = 0; worker < team.p; worker++)
        self.subtotals[worker].sum = 0;
    team.stop = (pl_stop){should_stop, &self};
    status = pl_team_for(&team, job->size, job->size / team.p / PIECES_FOR_EACH, run_range, &self,
                         error);
    job->result.real = 0;
    for (int worker = 0; worker < team.p; worker++)
        job->result.real += self.subtotals[worker].sum;
    const char *failure = self.failure;
    return failure != NULL ? pl_fail(error, PL_SYSTEM, "%s", failure) : status;
}

/* Work of unknown size is taken to repay every processor. */
static pl_status plan_native(const pl_job *job, pl_plan *plan, pl_error *error) {
    (void)error;
    double n = (double)job->size;
    pl_work work = {.flops = n * job->kernel->native->flops,
                    .bytes = n * job->kernel->native->bytes};
    *plan = (pl_plan){{.dtype = PARLAB_F64}, work, work.flops + work.bytes > 0 ? 0 : 1};
    return PL_OK;
}

pl_kernel pl_native_kernel(const parlab_workload *workload) {
    return (pl_kernel){
        .name = workload->name,
        .traits = PL_HAS_LOOP,
        .variants = {{"native", run_native, 0}},
        .native = workload,
        .plan = plan_native,
        .work_exponent = 1,
        .default_n = workload->default_n,
    };
}
