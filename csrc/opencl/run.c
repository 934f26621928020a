#include "opencl/run.h"

#include <stdlib.h>
#include <string.h>

#include "base/clock.h"
#include "opencl/event.h"
#include "opencl/pinned.h"

void pl_cl_settle(pl_cl_run *run) {
    for (int i = 0; i < run->pending_count; i++) {
        pl_cl_stamps stamps;
        pl_error later;
        pl_status status =
            pl_cl_wait(run->pending[i].event, &stamps, run->status == PL_OK ? run->error : &later);
        run->status = run->status == PL_OK ? status : run->status;
        clReleaseEvent(run->pending[i].event);
        /* Waiting for the job's own earlier commands is not counted twice. */
        cl_ulong ready = stamps.queued > run->last_end ? stamps.queued : run->last_end;
        run->seconds[PL_CL_QUEUEING] += pl_cl_seconds_between(ready, stamps.start);
        run->seconds[run->pending[i].phase] += pl_cl_seconds_between(stamps.start, stamps.end);
        run->last_end = stamps.end;
    }
    run->pending_count = 0;
    run->pending_work = 0;
}

/* A short queue lets a job of many launches notice Ctrl-C. */
static bool may_enqueue(pl_cl_run *run) {
    if (run->pending_count == PL_CL_PENDING)
        pl_cl_settle(run);
    if (run->status == PL_OK && pl_stop_requested(&run->job->team->stop))
        run->status = pl_fail(run->error, PL_STOPPED, "interrupted");
    return run->status == PL_OK;
}

static cl_event *next_event(pl_cl_run *run) {
    return &run->pending[run->pending_count].event;
}

static void record(pl_cl_run *run, pl_cl_phase phase, const char *doing, cl_int code) {
    run->status = pl_cl_check(code, doing, run->error);
    if (run->status == PL_OK)
        run->pending[run->pending_count++].phase = phase;
}

static cl_kernel find_function(const pl_cl_run *run, const char *wanted) {
    for (cl_uint i = 0; i < run->function_count; i++) {
        char name[PL_CL_TEXT] = "";
        clGetKernelInfo(run->functions[i], CL_KERNEL_FUNCTION_NAME, sizeof name, name, NULL);
        if (strcmp(name, wanted) == 0)
            return run->functions[i];
    }
    return NULL;
}

static cl_int set_arguments(cl_kernel kernel, const pl_cl_arguments *arguments,
                            cl_long first_block) {
    cl_uint count = 0, buffers = 0;
    cl_int code = clGetKernelInfo(kernel, CL_KERNEL_NUM_ARGS, sizeof count, &count, NULL);
    for (; code == CL_SUCCESS && arguments->buffers[buffers] != NULL; buffers++)
        code = clSetKernelArg(kernel, buffers, sizeof(cl_mem), &arguments->buffers[buffers]);
    for (cl_uint i = buffers; code == CL_SUCCESS && i < count; i++)
        code = clSetKernelArg(kernel, i, sizeof(cl_long),
                              i + 1 < count ? &arguments->numbers[i - buffers] : &first_block);
    return code;
}

/* The weakest units of GPUs, with eight lanes at half a gigahertz, take an eighth of a second for
 * theirs. So does a CPU's core with wide vectors. */
pl_status pl_cl_find_unit_work(pl_cl_run *run) {
    const char *wish = getenv("PARLAB_OPENCL_WORK");
    run->unit_work = run->variant == PL_CL_FOR_CPU ? 0x1p32 : 0x1p29;
    if (wish == NULL || *wish == '\0')
        return PL_OK;
    char *end;
    run->unit_work = strtod(wish, &end);
    if (*end == '\0' && run->unit_work >= 1 && run->unit_work <= 1e12)
        return PL_OK;
    return pl_fail(run->error, PL_SYSTEM,
                   "PARLAB_OPENCL_WORK must be a number from 1 to 1e12, got \"%.40s\"", wish);
}

void pl_cl_enqueue(pl_cl_run *run, cl_kernel kernel, int64_t groups, double work) {
    /* A driver may join the launches in a queue into one batch. */
    if (run->pending_work > 0 &&
        run->pending_work + work > run->unit_work * run->device->limits.units)
        pl_cl_settle(run);
    if (!may_enqueue(run))
        return;
    size_t group = (size_t)run->shape.group, range = (size_t)groups * group;
    record(run, PL_CL_KERNEL, "launch the kernel",
           clEnqueueNDRangeKernel(run->device->queues[0], kernel, 1, NULL, &range, &group, 0, NULL,
                                  next_event(run)));
    run->pending_work += work;
    run->launches++;
}

void pl_cl_launch(pl_cl_run *run, const char *function, int64_t groups, double work,
                  pl_cl_arguments arguments) {
    if (groups == 0 || run->status != PL_OK)
        return;
    cl_kernel kernel = find_function(run, function);
    double each = pl_larger(1, work / (double)groups);
    int64_t piece = pl_max(1, (int64_t)(run->unit_work / each)) * run->device->limits.units;
    for (int64_t first = 0; run->status == PL_OK && first < groups; first += piece) {
        int64_t count = pl_min(piece, groups - first);
        run->status =
            pl_cl_check(set_arguments(kernel, &arguments, first), "launch the kernel", run->error);
        pl_cl_enqueue(run, kernel, count, each * (double)count);
    }
}

void pl_cl_clear(pl_cl_run *run, cl_mem memory, size_t bytes) {
    static const cl_uint zero;
    if (bytes > 0 && may_enqueue(run))
        record(run, PL_CL_KERNEL, "clear device memory",
               clEnqueueFillBuffer(run->device->queues[0], memory, &zero, sizeof zero, 0, bytes, 0,
                                   NULL, next_event(run)));
}

void pl_cl_copy(pl_cl_run *run, cl_mem from, cl_mem to, size_t bytes) {
    if (bytes > 0 && may_enqueue(run))
        record(run, PL_CL_KERNEL, "copy device memory",
               clEnqueueCopyBuffer(run->device->queues[0], from, to, 0, 0, bytes, 0, NULL,
                                   next_event(run)));
}

/* Timed by the host, whose copying is a part of it. */
static void relay(pl_cl_run *run, cl_mem memory, void *host, size_t bytes, pl_cl_phase phase) {
    pl_cl_settle(run);
    double start = pl_clock();
    if (run->status == PL_OK)
        run->status =
            pl_cl_relay(run->device, memory, host, bytes, phase == PL_CL_UPLOAD, run->error);
    run->seconds[phase] += pl_clock() - start;
}

void pl_cl_upload(pl_cl_run *run, const void *from, cl_mem to, size_t bytes) {
    if (may_enqueue(run) && pl_cl_wants_relay(run->device, from, bytes))
        relay(run, to, (void *)from, bytes, PL_CL_UPLOAD);
    else if (bytes > 0 && run->status == PL_OK)
        record(run, PL_CL_UPLOAD, "upload",
               clEnqueueWriteBuffer(run->device->queues[0], to, CL_FALSE, 0, bytes, from, 0, NULL,
                                    next_event(run)));
}

void pl_cl_download(pl_cl_run *run, cl_mem from, void *to, size_t bytes) {
    if (may_enqueue(run) && pl_cl_wants_relay(run->device, to, bytes))
        relay(run, from, to, bytes, PL_CL_DOWNLOAD);
    else if (bytes > 0 && run->status == PL_OK)
        record(run, PL_CL_DOWNLOAD, "download",
               clEnqueueReadBuffer(run->device->queues[0], from, CL_TRUE, 0, bytes, to, 0, NULL,
                                   next_event(run)));
    pl_cl_settle(run);
}

cl_mem pl_cl_stage(pl_cl_run *run, bool copies, const parlab_array *array, bool is_input,
                   pl_cl_buffer *buffer) {
    if (run->status != PL_OK)
        return NULL;
    if (!copies && pl_cl_can_share(run->device, array)) {
        run->status = pl_cl_share(run->device, array, buffer, run->error);
    } else {
        run->status =
            pl_cl_allocate(run->device, (double)pl_array_bytes(array), buffer, run->error);
        pl_cl_upload(run, array->data, buffer->memory, is_input ? pl_array_bytes(array) : 0);
    }
    return buffer->memory;
}

cl_mem pl_cl_resident(pl_cl_run *run, const pl_cl_buffer *buffer) {
    if (buffer->memory == NULL && run->status == PL_OK)
        run->status = pl_fail(run->error, PL_INVALID, "a device array was closed");
    return buffer->memory;
}

cl_mem pl_cl_scratch(pl_cl_run *run, int number, double bytes) {
    pl_cl_buffer *scratch = &run->device->scratch[number];
    if (run->status == PL_OK && (scratch->memory == NULL || (double)scratch->bytes < bytes)) {
        pl_cl_release(scratch);
        run->status = pl_cl_allocate(run->device, bytes, scratch, run->error);
    }
    return scratch->memory;
}

pl_cl_blocks pl_cl_cut(const pl_cl_run *run, int64_t length) {
    /* A CPU driver deals groups to its threads in batches, so it needs more of them to balance. */
    enum { FOR_A_CPU_UNIT = 64, FOR_A_GPU_UNIT = 16, GRAIN = 1024 };
    int64_t per_unit = run->variant == PL_CL_FOR_CPU ? FOR_A_CPU_UNIT : FOR_A_GPU_UNIT;
    int64_t most = pl_min(per_unit * run->device->limits.units, PL_CL_MOST_BLOCKS);
    int64_t each = pl_round_up(pl_max(1, pl_ceil_div(length, most)), GRAIN);
    return (pl_cl_blocks){pl_ceil_div(length, each), each};
}

pl_scalar pl_cl_add_totals(pl_cl_run *run, cl_mem totals, int64_t count) {
    union {
        pl_scalar wide[PL_CL_MOST_BLOCKS];
        float narrow[PL_CL_MOST_BLOCKS];
    } each = {0};
    bool is_real = pl_cl_totals_are_real(run), is_narrow = is_real && !run->device->limits.has_f64;
    pl_cl_download(run, totals, &each,
                   (size_t)count * (is_narrow ? sizeof(float) : sizeof(double)));
    pl_scalar sum = {0};
    for (int64_t i = 0; run->status == PL_OK && i < count; i++) {
        if (is_real)
            sum.real += is_narrow ? each.narrow[i] : each.wide[i].real;
        else
            sum.bits += each.wide[i].bits;
    }
    return sum;
}

int64_t pl_cl_lanes(const pl_cl_run *run) {
    int64_t size = (int64_t)pl_dtype_size(run->dtype);
    if (run->variant != PL_CL_FOR_CPU)
        return pl_min(16 / size, 4);
    cl_uint floats = run->device->limits.float_lanes;
    return pl_min((floats >= 16 ? 64 : floats >= 8 ? 32 : 16) / size, 16);
}
