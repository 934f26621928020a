#include "kernels/kernel.h"

#include <math.h>

/* Round figures for one core. They only have to tell microseconds from milliseconds. */
static const double FLOPS_PER_SECOND = 4e10, BYTES_PER_SECOND = 2e10;

pl_work pl_work_on(const parlab_array *a, double operations, double reads, double writes) {
    double bytes = (double)pl_array_bytes(a);
    return (pl_work){pl_dtype_is_float(a->dtype) ? operations * (double)a->length : 0,
                     (reads + writes) * bytes, writes * bytes};
}

pl_work pl_work_done(const pl_job *job, const pl_plan *plan) {
    pl_work work = plan->work;
    if (job->kernel->recount != NULL)
        job->kernel->recount(job, &work);
    return work;
}

static double footprint_of_arguments(const pl_job *job) {
    double bytes = 0;
    for (int i = 0; i < pl_count_arguments(job->kernel); i++)
        bytes += (double)pl_array_bytes(&job->binding->views[i].array);
    return bytes;
}

double pl_footprint(const pl_job *job) {
    if (job->binding != NULL)
        return footprint_of_arguments(job);
    size_t bytes = job->out != NULL && !job->kernel->in_place ? pl_array_bytes(job->out) : 0;
    for (int i = 0; i < PL_MOST_INPUTS && job->in[i] != NULL; i++)
        bytes += pl_array_bytes(job->in[i]);
    return (double)bytes;
}

static double computing_seconds(const pl_plan *plan) {
    return plan->work.flops / FLOPS_PER_SECOND + plan->unseen_seconds;
}

int pl_worthwhile_workers(const pl_plan *plan) {
    const double seconds_to_wake_a_thread = 50e-6;
    double seconds = computing_seconds(plan) + plan->work.bytes / BYTES_PER_SECOND;
    double workers = floor(seconds / seconds_to_wake_a_thread);
    return workers < 2 ? 1 : (int)fmin(fmin(workers, PL_MOST_WORKERS), pl_usable_processors());
}

static double largest_cache(void) {
    int64_t largest = 0;
    for (int level = 0; level < PL_CACHE_LEVELS; level++)
        largest = pl_max(largest, pl_machine_topology()->cache_bytes[level]);
    return (double)largest;
}

bool pl_is_memory_bound(const pl_plan *plan, double footprint) {
    return footprint > largest_cache() &&
           plan->work.bytes / BYTES_PER_SECOND > computing_seconds(plan);
}

bool pl_should_stream(const parlab_array *out) {
    return 2 * (double)pl_array_bytes(out) > largest_cache() &&
           (uintptr_t)out->data % PARLAB_ALIGNMENT == 0;
}

void pl_start_job(const pl_kernel *kernel, pl_job *job) {
    job->kernel = kernel;
    job->variant = kernel->variants;
    job->mode = kernel->variants->mode;
    for (int i = 0; kernel->options[i].name != NULL; i++)
        job->options[i] = kernel->options[i].fallback;
}

void pl_fill_input(const pl_kernel *kernel, parlab_array *input, uint64_t seed) {
    pl_array_fill_random(input, seed);
    if (kernel->shape_input != NULL)
        kernel->shape_input(input);
}

pl_status pl_verdict_on_result(bool right, pl_error *error) {
    return right ? PL_OK : pl_fail(error, PL_SYSTEM, "the result is wrong");
}

pl_status pl_require_same_layout(const pl_job *job, pl_error *error) {
    char first[PL_LAYOUT_TEXT], second[PL_LAYOUT_TEXT];
    if (pl_same_layout(job->in[0], job->in[1]))
        return PL_OK;
    return pl_fail(error, PL_INVALID, "a and b must be alike, got an %s and an %s",
                   pl_describe_layout(job->in[0], first), pl_describe_layout(job->in[1], second));
}

pl_status pl_require_float_matrix(const parlab_array *array, const char *name, pl_error *error) {
    char layout[PL_LAYOUT_TEXT];
    if (array->rank == 2 && pl_dtype_is_float(array->dtype))
        return PL_OK;
    return pl_fail(error, PL_INVALID, "%s must be a matrix of f64 or f32, got an %s", name,
                   pl_describe_layout(array, layout));
}
