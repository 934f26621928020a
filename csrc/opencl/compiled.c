#include "opencl/compiled.h"

#include <stddef.h>
#include <stdio.h>
#include <string.h>

#include "kernels/compiled/compiled.h"
#include "opencl/program.h"
#include "opencl/specialise.h"

const pl_cl_kernel pl_cl_compiled = {
    .name = "the kernel",
    .dtype = PARLAB_F32, /* every device has that; the arguments' types are checked later */
    .variants = {{"vector", {{1, 1}}}, {"coalesced", {{64, 1}}}},
};

/* What the device reads, and what it writes. The work-items form a grid, `down` by `across`. */
typedef struct {
    pl_indices indices;
    int64_t down, across;
    int64_t sizes[2 * PL_MOST_PARAMETERS];
    pl_argument arguments[PL_MOST_PARAMETERS];
} request;

typedef struct {
    int32_t site, unused;
    int64_t index, size;
    pl_scalar results[]; /* of each work-item; floats on a device without f64 */
} answer;

/* An array on its way to the device and back. */
typedef struct {
    parlab_array elements; /* without gaps */
    pl_workspace copy;     /* of a view that has some */
    pl_cl_buffer buffer;
    cl_mem memory;
} operand;

static void build(pl_cl_run *run, int level, int group) {
    const pl_compiled *compiled = run->job->kernel->compiled;
    for (int i = 0; i < compiled->parameter_count && run->status == PL_OK; i++)
        run->status = pl_cl_require_dtype(run->device, compiled->parameters[i].dtype, run->error);
    char flags[PL_CL_TEXT];
    (void)snprintf(flags, sizeof flags,
                   "-w -DPL_HAS_F64=%d -DPL_FOR_CPU=%d -DPL_LEVEL=%d -DPL_ARGUMENTS_AT=%zu",
                   run->device->limits.has_f64, run->variant == PL_CL_FOR_CPU, level,
                   offsetof(request, arguments) / sizeof(int64_t));
    if (run->status == PL_OK)
        run->status = pl_cl_load_functions(run, compiled->device_source, flags);
    if (run->status != PL_OK)
        return;
    int most = (int)pl_cl_needs_of(run->device, run->functions[0]).max_group;
    run->shape = run->kernel->variants[run->variant].shapes[0];
    if (group > 0)
        run->shape.group = group;
    else if (run->shape.group > most)
        run->shape.group = 1;
    if (group > most)
        run->status = pl_fail(run->error, PL_SYSTEM, "%s allows the kernel groups of at most %d",
                              run->device->limits.name, most);
}

static void bring(pl_cl_run *run, bool copies, const pl_view *view, operand *self) {
    self->elements = view->array;
    if (run->status == PL_OK && !pl_is_contiguous(view)) {
        run->status =
            pl_workspace_reserve(&self->copy, (double)pl_array_bytes(&view->array), run->error);
        self->elements.data = self->copy.data;
        if (run->status == PL_OK)
            pl_view_gather(view, self->copy.data);
    }
    /* A fault's harmless subscript is 0, so even an empty array needs room for one element. */
    static int64_t nothing;
    if (view->array.length == 0)
        self->elements = (parlab_array){&nothing, 1, 1, 1, 1, PARLAB_I64};
    self->memory =
        pl_cl_stage(run, copies || view->array.length == 0, &self->elements, true, &self->buffer);
}

static void bring_all(pl_cl_run *run, pl_cl_wishes wishes, operand *operands) {
    const pl_view *views = run->job->binding->views;
    for (int i = 0; i < pl_count_arguments(run->job->kernel); i++) {
        int same = 0;
        while (same < i &&
               (operands[same].buffer.memory == NULL || !pl_same_view(&views[same], &views[i])))
            same++;
        if (wishes.resident[i] != NULL && views[i].array.length > 0)
            operands[i].memory = pl_cl_resident(run, wishes.resident[i]);
        else if (same < i)
            operands[i].memory = operands[same].memory;
        else if (views[i].array.rank > 0)
            bring(run, wishes.copies, &views[i], &operands[i]);
    }
}

/* For shared memory a download copies nothing, but it is what makes the result visible. */
static void fetch_all(pl_cl_run *run, const operand *operands) {
    const pl_compiled *compiled = run->job->kernel->compiled;
    for (int i = 0; i < compiled->parameter_count; i++) {
        const pl_view *view = &run->job->binding->views[i];
        void *data = operands[i].buffer.memory ? operands[i].elements.data : view->array.data;
        if (compiled->parameters[i].is_written && data != NULL)
            pl_cl_download(run, operands[i].memory, data, pl_array_bytes(&view->array));
        if (compiled->parameters[i].is_written && operands[i].copy.data && run->status == PL_OK)
            pl_view_scatter(data, view);
    }
}

/* Enough work-items to fill the device. On a GPU, neighbours take neighbouring elements. */
static void lay_out_items(const pl_cl_run *run, const int *may_race, request *call) {
    enum { FOR_A_CPU_UNIT = 64, FOR_A_GPU_UNIT = 2048 };
    int64_t rows = pl_max(1, pl_index_count(&call->indices, 0));
    int64_t cols = may_race[1] ? 1 : pl_max(1, pl_index_count(&call->indices, 1));
    bool is_cpu = run->variant == PL_CL_FOR_CPU;
    int64_t most = (int64_t)run->device->limits.units * (is_cpu ? FOR_A_CPU_UNIT : FOR_A_GPU_UNIT);
    int group = run->shape.group;
    if (may_race[0] || group < 1 || most < 1) {
        call->down = call->across = 1;
    } else if (is_cpu || cols < group) {
        call->down = pl_round_up(pl_min(rows, most), group);
        call->across = pl_min(cols, pl_ceil_div(most, pl_min(rows, most)));
    } else {
        call->across = pl_round_up(pl_min(cols, most), group);
        call->down = pl_min(rows, pl_ceil_div(most, pl_min(cols, most)));
    }
}

static void fill_request(const pl_job *job, request *call) {
    const pl_compiled *compiled = job->kernel->compiled;
    const pl_binding *binding = job->binding;
    call->indices = binding->indices;
    memcpy(call->sizes, binding->sizes, (size_t)compiled->size_count * sizeof(int64_t));
    for (int i = 0; i < compiled->parameter_count; i++) {
        call->arguments[i] = binding->arguments[i];
        if (compiled->parameters[i].rank > 0)
            call->arguments[i].array.steps[0] = binding->views[i].array.cols;
    }
}

static void set_argument(pl_cl_run *run, cl_uint index, size_t size, const void *value) {
    if (run->status == PL_OK)
        run->status = pl_cl_check(clSetKernelArg(run->functions[0], index, size, value),
                                  "launch the kernel", run->error);
}

/* A turn is one group's trip through the inner loop. Turns are numbered along these axes, so each
 * work-item meets its indices in one order, wherever the launches are cut. */
enum { ROW_TRIPS, COLUMN_TRIPS, GROUPS, AXES };

/* Makes `box` the largest one of at most `wanted` consecutive turns that starts `at`, and moves
 * that past it. Returns their number. */
static int64_t cut_box(const int64_t extents[AXES], int64_t at[AXES], int64_t wanted,
                       pl_range box[AXES]) {
    int64_t size = 1;
    bool is_whole = true, carries = true; /* along the axes so far */
    for (int axis = AXES - 1; axis >= 0; axis--) {
        int64_t count = is_whole ? pl_min(wanted / size, extents[axis] - at[axis]) : 1;
        box[axis] = (pl_range){at[axis], at[axis] + count};
        size *= count;
        is_whole = is_whole && count == extents[axis];
        if (carries)
            at[axis] += count;
        carries = axis > 0 && at[axis] == extents[axis];
        if (carries)
            at[axis] = 0;
    }
    return size;
}

/* Only the clock tells what a body with loops costs. The aim is far below any watchdog's patience,
 * since later indices may cost more. */
static double turns_by_the_clock(double done, double last_turns, double last_seconds) {
    const double aim = 0.02, most_growth = 16;
    return pl_smaller(most_growth * done, last_turns * aim / pl_larger(last_seconds, 1e-9));
}

static void launch_in_pieces(pl_cl_run *run, const request *call) {
    enum { WORK_OF_AN_INDEX = 256, WORK_OF_A_CALL = 128 };
    const pl_compiled *compiled = run->job->kernel->compiled;
    const int64_t extents[AXES] = {
        pl_max(1, pl_ceil_div(pl_index_count(&call->indices, 0), call->down)),
        pl_max(1, pl_ceil_div(pl_index_count(&call->indices, 1), call->across)),
        call->down * call->across / run->shape.group};
    double each = run->shape.group * (WORK_OF_AN_INDEX + WORK_OF_A_CALL * (double)compiled->calls);
    double units = run->device->limits.units, most = units * run->unit_work / each;
    double wanted = compiled->has_loops ? units : most, done = 0;
    for (int64_t at[AXES] = {0}; run->status == PL_OK && at[ROW_TRIPS] < extents[ROW_TRIPS];) {
        pl_range box[AXES];
        wanted = pl_larger(units, pl_smaller(wanted, most));
        double turns = (double)cut_box(extents, at, (int64_t)wanted, box);
        for (cl_uint axis = 0; axis < AXES; axis++)
            set_argument(run, axis, sizeof(cl_long2), &box[axis]);
        double before = run->seconds[PL_CL_KERNEL];
        pl_cl_enqueue(run, run->functions[0], box[GROUPS].end - box[GROUPS].first, each * turns);
        done += turns;
        if (compiled->has_loops) {
            pl_cl_settle(run);
            wanted = turns_by_the_clock(done, turns, run->seconds[PL_CL_KERNEL] - before);
        }
    }
}

static void launch(pl_cl_run *run, const request *call, cl_mem out, const operand *operands) {
    cl_mem buffers[2 + PL_MOST_PARAMETERS] = {pl_cl_scratch(run, 0, sizeof *call), out};
    cl_uint count = 2;
    for (int i = 0; i < pl_count_arguments(run->job->kernel); i++)
        if (run->job->binding->views[i].array.rank > 0)
            buffers[count++] = operands[i].memory;
    pl_cl_upload(run, call, buffers[0], sizeof *call);
    pl_cl_clear(run, out, sizeof(answer));
    for (cl_uint i = 0; i < count; i++)
        set_argument(run, AXES + i, sizeof(cl_mem), &buffers[i]);
    launch_in_pieces(run, call);
}

static void read_answer(pl_cl_run *run, const answer *reply, int64_t results) {
    pl_job *job = run->job;
    const pl_compiled *compiled = job->kernel->compiled;
    if (reply->site != 0) {
        pl_fault fault = compiled->sites[reply->site];
        fault.index = reply->index;
        fault.size = reply->size;
        run->status = pl_fail_at(&fault, run->error);
    }
    bool is_narrow = compiled->result_dtype == PARLAB_F64 && !run->device->limits.has_f64;
    job->result = pl_empty_result(compiled);
    for (int64_t i = 0; i < results; i++) {
        pl_scalar each =
            is_narrow ? (pl_scalar){.real = ((const float *)reply->results)[i]} : reply->results[i];
        job->result = pl_join_results(compiled, job->result, each);
    }
}

void pl_cl_run_compiled(pl_cl_run *run, pl_cl_wishes wishes) {
    const pl_job *job = run->job;
    pl_checks checks = pl_choose_checks(job);
    static const int none[2];
    const int *may_race = wishes.avoids_races ? job->kernel->compiled->may_race : none;
    build(run, checks.level, may_race[0] ? 1 : wishes.group);
    if (run->status != PL_OK)
        return;
    request call = {0};
    fill_request(job, &call);
    lay_out_items(run, may_race, &call);
    bool reduces = job->kernel->compiled->reduction != PL_NO_REDUCTION;
    int64_t results = reduces ? call.down * call.across : 0;
    size_t bytes = sizeof(answer) + (size_t)results * sizeof(pl_scalar);
    run->status = pl_workspace_reserve(job->workspace, (double)bytes, run->error);

    operand operands[PL_MOST_PARAMETERS] = {0};
    cl_mem out = pl_cl_scratch(run, 1, (double)bytes);
    bring_all(run, wishes, operands);
    launch(run, &call, out, operands);
    pl_cl_download(run, out, job->workspace->data, bytes);
    if (run->status == PL_OK)
        read_answer(run, job->workspace->data, results);
    fetch_all(run, operands);
    if (run->status == PL_OK)
        pl_note_passed(job, checks);
    for (int i = 0; i < PL_MOST_PARAMETERS; i++) {
        pl_cl_release(&operands[i].buffer);
        pl_workspace_release(&operands[i].copy);
    }
}
