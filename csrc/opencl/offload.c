#include "opencl/offload.h"

#include <math.h>
#include <string.h>

#include "base/clock.h"
#include "kernels/staging.h"
#include "opencl/compiled.h"
#include "opencl/specialise.h"
#include "opencl/tunings.h"

/* Keeping scratch space saves allocating it for each call, but nobody can close it. */
enum { MOST_SCRATCH_KEPT = 256 << 20 };

static void execute(pl_cl_run *run, const pl_cl_offload *offload) {
    const pl_job *job = run->job;
    pl_cl_buffer staged[PL_MOST_INPUTS + 1] = {0};
    for (int i = 0; i < PL_MOST_INPUTS && job->in[i] != NULL; i++)
        run->in[i] = offload->in[i] != NULL ? pl_cl_resident(run, offload->in[i])
                     : i > 0 && job->in[i] == job->in[0]
                         ? run->in[0]
                         : pl_cl_stage(run, offload->copies, job->in[i], true, &staged[i]);
    if (job->out != NULL)
        run->out = job->kernel->in_place  ? run->in[0]
                   : offload->out != NULL ? pl_cl_resident(run, offload->out)
                                          : pl_cl_stage(run, offload->copies, job->out,
                                                        pl_reads_out(job), &staged[PL_MOST_INPUTS]);
    if (run->status == PL_OK)
        run->kernel->run(run);
    /* For shared memory this copies nothing, but it is what makes the result visible. */
    if (job->out != NULL && job->out->data != NULL)
        pl_cl_download(run, run->out, job->out->data, pl_array_bytes(job->out));
    pl_cl_settle(run);
    for (size_t i = 0; i < PL_COUNT(staged); i++)
        pl_cl_release(&staged[i]);
}

/* A job like the caller's on typical inputs, of the size that stands for its class. */
typedef struct {
    pl_job job;
    parlab_array in[PL_MOST_INPUTS], out, planned;
    pl_workspace in_rooms[PL_MOST_INPUTS], out_room;
} sample;

static pl_cl_class class_of(const pl_cl_run *run) {
    if (run->kernel->class_of != NULL)
        return run->kernel->class_of(run->job);
    /* A job smaller than the tuning run is not worth one. */
    const parlab_array *a = run->job->in[0];
    int64_t n = run->kernel->tuning_n, least = run->job->kernel->rank == 2 && a != NULL ? n * n : n;
    return (pl_cl_class){n, n, n, (a != NULL ? a->length : run->job->size) >= least};
}

static pl_status make_sample(const pl_cl_run *run, const pl_kernel *host, sample *made) {
    pl_cl_class size = class_of(run);
    made->job = (pl_job){.size = size.rows, .team = run->job->team};
    pl_start_job(host, &made->job);
    if (run->kernel->set_tuning_options != NULL)
        run->kernel->set_tuning_options(run, &made->job);
    const int64_t sides[] = {size.rows, size.depth, size.cols};
    for (int i = 0; i < PL_MOST_INPUTS && host->inputs[i] != NULL; i++) {
        parlab_array *in = &made->in[i];
        made->job.in[i] = in;
        *in = host->rank == 2 ? pl_matrix_layout(run->dtype, sides[i], sides[i + 1])
                              : pl_vector_layout(run->dtype, size.rows);
        pl_status status =
            pl_workspace_reserve(&made->in_rooms[i], (double)pl_array_bytes(in), run->error);
        if (status != PL_OK)
            return status;
        in->data = made->in_rooms[i].data;
        pl_fill_input(host, in, PL_STUDY_SEED);
    }
    pl_plan plan;
    pl_status status = host->plan(&made->job, &plan, run->error);
    if (status != PL_OK || plan.result.rank == 0)
        return status;
    status =
        pl_workspace_reserve(&made->out_room, (double)pl_array_bytes(&plan.result), run->error);
    made->planned = plan.result;
    made->planned.data = host->in_place ? made->in[0].data : made->out_room.data;
    made->job.out = &made->out;
    return status;
}

/* The best of a few runs. A shape that the device cannot run takes for ever. */
static double time_shape(const pl_cl_run *like, const pl_kernel *host, sample *self,
                         pl_cl_shape shape) {
    enum { RUNS = 4 };
    const double long_run = 0.1; /* seconds, beside which the noise is small */
    pl_error ignored;
    pl_cl_run run = {like->device,
                     like->kernel,
                     like->variant,
                     .dtype = like->dtype,
                     .job = &self->job,
                     .error = &ignored,
                     .unit_work = like->unit_work};
    pl_cl_specialise(&run, shape, 0);
    double best = INFINITY;
    for (int i = 0; i < RUNS && run.status == PL_OK && (i == 0 || best < long_run); i++) {
        if (host->in_place)
            pl_fill_input(host, &self->in[0], PL_STUDY_SEED);
        self->out = self->planned;
        run.seconds[PL_CL_KERNEL] = 0;
        execute(&run, &(pl_cl_offload){0});
        best = fmin(best, run.seconds[PL_CL_KERNEL]);
    }
    pl_cl_drop_functions(&run);
    return run.status == PL_OK ? best : INFINITY;
}

/* NULL if no shape ran; the job itself will then say why. */
static const pl_cl_shape *tune(const pl_cl_run *run, const pl_kernel *host) {
    const double clear_gain = 1.03; /* less is noise, and must not displace the default */
    const pl_cl_shape *best = NULL, *shape = run->kernel->variants[run->variant].shapes;
    sample own = {0};
    bool is_made = make_sample(run, host, &own) == PL_OK;
    for (double least = INFINITY; is_made && shape->group != 0; shape++) {
        double seconds = time_shape(run, host, &own, *shape);
        if (seconds * clear_gain < least) {
            least = seconds;
            best = shape;
        }
    }
    for (int i = 0; i < PL_MOST_INPUTS; i++)
        pl_workspace_release(&own.in_rooms[i]);
    pl_workspace_release(&own.out_room);
    if (best != NULL && !pl_stop_requested(&run->job->team->stop))
        pl_cl_remember_shape(run, class_of(run), *best);
    return best;
}

static pl_cl_shape choose_shape(const pl_cl_run *run, pl_cl_offload *offload) {
    const pl_cl_shape *shapes = run->kernel->variants[run->variant].shapes;
    offload->tuning_seconds = 0;
    if (offload->candidate != NULL)
        return *offload->candidate;
    if (offload->group != 0 || shapes[1].group == 0)
        return shapes[0];
    pl_cl_class size = class_of(run);
    const pl_cl_shape *known = pl_cl_recall_shape(run, size);
    if (offload->tuning == PL_CL_TUNE_NOW ||
        (offload->tuning == PL_CL_TUNE_IF_LARGE && known == NULL && size.is_large)) {
        double start = pl_clock();
        known = tune(run, run->job->kernel);
        offload->tuning_seconds = pl_clock() - start;
    }
    int64_t usual = run->kernel->tuning_n;
    if (known == NULL && run->kernel->class_of != NULL)
        known = pl_cl_recall_shape(run, (pl_cl_class){usual, usual, usual, false});
    return known != NULL ? *known : shapes[0];
}

pl_status pl_cl_choose_variant(pl_cl_offload *offload, int wanted, pl_error *error) {
    int group = offload->group;
    if ((group & (group - 1)) != 0)
        return pl_fail(error, PL_INVALID, "group must be a power of two, got %d", group);
    if (wanted == PL_CL_FOR_CPU && group > 1)
        return pl_fail(error, PL_INVALID, "the variant vector has groups of one work-item");
    bool is_cpu = offload->device->limits.type == PL_CL_CPU;
    int suited = is_cpu && group == 0 ? PL_CL_FOR_CPU : PL_CL_FOR_GPU;
    offload->variant = wanted >= 0 ? wanted : suited;
    return PL_OK;
}

pl_status pl_cl_confine(pl_cl_offload *offload, int64_t units, pl_error *error) {
    const pl_cl_limits *limits = &offload->device->limits;
    if (units == 0 || units >= limits->units || !limits->can_partition)
        return PL_OK;
    bool has_device_array = offload->out != NULL;
    for (size_t i = 0; i < PL_COUNT(offload->in); i++)
        has_device_array |= offload->in[i] != NULL;
    if (has_device_array)
        return pl_fail(error, PL_INVALID,
                       "a device array runs on all its device's units: see device:partition");
    return pl_cl_partition(offload->device, (cl_uint)units, &offload->device, error);
}

double pl_cl_bytes_to_stage(const pl_job *job) {
    const pl_cl_offload *offload = job->context;
    double bytes = job->out != NULL && job->binding == NULL ? (double)pl_array_bytes(job->out) : 0;
    for (int i = 0; job->binding != NULL && i < pl_count_arguments(job->kernel); i++)
        bytes += offload->in[i] == NULL ? (double)pl_array_bytes(&job->binding->views[i].array) : 0;
    for (int i = 0; job->kernel->inputs[i] != NULL; i++)
        bytes += offload->in[i] == NULL ? (double)pl_array_bytes(job->in[i]) : 0;
    return bytes;
}

pl_status pl_cl_download_result(const pl_job *job, parlab_array *into, pl_error *error) {
    const pl_cl_offload *offload = job->context;
    return pl_cl_transfer(offload->out, into, false, error);
}

static pl_status run_on_device(pl_job *job, pl_error *error) {
    pl_cl_offload *offload = job->context;
    pl_cl_device *device = offload->device;
    pl_cl_run run = {
        device,           offload->kernel,
        offload->variant, .dtype = job->in[0] != NULL ? job->in[0]->dtype : offload->kernel->dtype,
        .job = job,       .error = error};
    cl_command_queue queue;
    if (pl_cl_find_unit_work(&run) != PL_OK ||
        pl_cl_require_dtype(device, run.dtype, error) != PL_OK ||
        pl_cl_queue(device, 0, &queue, error) != PL_OK || pl_cl_finish(device, error) != PL_OK)
        return PL_SYSTEM;
    pthread_mutex_lock(&device->turn);
    if (job->binding != NULL) {
        pl_cl_run_compiled(&run, (pl_cl_wishes){offload->in, offload->copies, offload->group,
                                                offload->avoids_races});
    } else {
        pl_cl_specialise(&run, choose_shape(&run, offload), offload->group);
        execute(&run, offload);
    }
    pl_cl_drop_functions(&run);
    for (int i = 0; i < PL_CL_SCRATCHES; i++)
        if (device->scratch[i].bytes > MOST_SCRATCH_KEPT ||
            device->scratch[i].bytes > device->limits.memory / 16)
            pl_cl_release(&device->scratch[i]);
    pthread_mutex_unlock(&device->turn);
    offload->shape = run.shape;
    offload->launches = run.launches;
    memcpy(offload->seconds, run.seconds, sizeof run.seconds);
    return run.status;
}

pl_status pl_cl_run_offload(pl_job *job, pl_error *error) {
    return pl_run_staged(job, run_on_device, error);
}
