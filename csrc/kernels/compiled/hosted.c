/* Nothing checks the subscripts of a host's function. So it gets only arrays without gaps, and only
 * indices that lie inside the first of them. */
#include "kernels/compiled/hosted.h"

#include <inttypes.h>
#include <stdatomic.h>
#include <string.h>

#include "kernels/compiled/compiled.h"

typedef struct {
    const pl_job *job;
    parlab_argument args[PL_MOST_PARAMETERS];
    _Atomic(const char *) failure; /* the first */
} call;

static void start_call(const pl_job *job, call *self) {
    self->job = job;
    atomic_init(&self->failure, NULL);
    /* Both unions start with an array's data, or with a number. */
    for (int i = 0; i < job->kernel->compiled->parameter_count; i++)
        memcpy(&self->args[i], &job->binding->arguments[i], sizeof self->args[i]);
}

static parlab_part part_of(const call *self, int worker, int p, const pl_indices *indices) {
    const pl_job *job = self->job;
    return (parlab_part){
        .context = job->kernel->hosted->context,
        .args = self->args,
        .sizes = job->binding->sizes,
        .first = indices->first[0],
        .end = indices->end[0],
        .first_j = indices->first[1],
        .end_j = indices->end[1],
        .worker = worker,
        .p = p,
        .result = pl_empty_result(job->kernel->compiled).real,
    };
}

static bool run_piece(void *context, int worker, const pl_indices *piece, pl_scalar *result) {
    call *self = context;
    const pl_kernel *kernel = self->job->kernel;
    parlab_part part = part_of(self, worker, self->job->team->p, piece);
    const char *failure = kernel->hosted->run(&part), *none = NULL;
    if (failure != NULL)
        atomic_compare_exchange_strong(&self->failure, &none, failure);
    *result = pl_join_results(kernel->compiled, *result, (pl_scalar){.real = part.result});
    return failure == NULL;
}

static pl_status run_hosted(pl_job *job, pl_error *error) {
    call self;
    start_call(job, &self);
    pl_status status = pl_run_pieces(job, run_piece, &self, error);
    const char *failure = self.failure;
    return failure != NULL ? pl_fail(error, PL_SYSTEM, "%s", failure) : status;
}

static pl_status check_views(const pl_job *job, pl_error *error) {
    const pl_compiled *compiled = job->kernel->compiled;
    for (int i = 0; i < compiled->parameter_count; i++)
        if (compiled->parameters[i].rank > 0 && !pl_is_contiguous(&job->binding->views[i]))
            return pl_fail(error, PL_INVALID, "%s must be contiguous: use a copy of the view",
                           compiled->parameters[i].name);
    return PL_OK;
}

static pl_status check_indices(const pl_job *job, pl_error *error) {
    const pl_indices *indices = &job->binding->indices;
    int64_t margin = job->kernel->hosted->margin;
    for (int which = 0; which < job->kernel->compiled->index_count; which++) {
        int64_t extent = job->binding->extent[which];
        if (extent < 0 || pl_index_count(indices, which) == 0)
            continue;
        if (indices->end[which] > extent)
            return pl_fail(error, PL_INVALID,
                           "the range ends at %" PRId64 ", but the first array at %" PRId64,
                           indices->end[which], extent);
        if (indices->first[which] < margin || indices->end[which] > extent - margin)
            return pl_fail(error, PL_INVALID, "it must leave a margin of at least %" PRId64,
                           margin);
    }
    return PL_OK;
}

/* Work of unknown size is taken to repay every processor. */
static pl_status plan_hosted(const pl_job *job, pl_plan *plan, pl_error *error) {
    if (check_views(job, error) != PL_OK || check_indices(job, error) != PL_OK)
        return PL_INVALID;
    const parlab_kernel *hosted = job->kernel->hosted;
    double flops = hosted->flops, bytes = hosted->bytes;
    if (hosted->count != NULL) {
        call self;
        start_call(job, &self);
        parlab_part whole = part_of(&self, 0, 1, &job->binding->indices);
        hosted->count(&whole, &flops, &bytes);
    }
    if (!(bytes >= 0))
        return pl_fail(error, PL_INVALID, "flops and bytes must be finite, and at least 0");
    const double each[2] = {flops, bytes > 0 ? bytes : -1};
    return pl_plan_iterations(job, each, flops + bytes > 0 ? 0 : 1, plan, error);
}

/* Then a worker can take many at once, without a look at the clock, and still see a stop soon. */
static bool has_short_iterations(const parlab_kernel *hosted) {
    const double most_work = 1000;
    double work = hosted->flops + hosted->bytes;
    return hosted->count == NULL && work > 0 && work <= most_work;
}

pl_kernel pl_hosted_kernel(const parlab_kernel *hosted, pl_compiled *compiled) {
    static const int reductions[] = {[PARLAB_NO_REDUCTION] = PL_NO_REDUCTION,
                                     [PARLAB_SUM] = PL_REDUCE_SUM,
                                     [PARLAB_MIN] = PL_REDUCE_MIN,
                                     [PARLAB_MAX] = PL_REDUCE_MAX};
    compiled->name = hosted->name;
    compiled->index_count = hosted->uses_j ? 2 : 1;
    compiled->reduction = reductions[hosted->reduce];
    compiled->result_dtype = PARLAB_F64;
    compiled->has_loops = !has_short_iterations(hosted);

    pl_kernel kernel = pl_compiled_kernel(compiled);
    kernel.hosted = hosted;
    kernel.plan = plan_hosted;
    kernel.default_n = hosted->default_n;
    kernel.traits &= ~(unsigned)PL_CHECKS;
    for (pl_variant *variant = kernel.variants; variant->name != NULL; variant++)
        variant->run = run_hosted;
    return kernel;
}
