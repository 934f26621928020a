#include "kernels/staging.h"

#include <inttypes.h>

typedef struct {
    parlab_array array;
    pl_workspace room;
} stage;

static pl_status reserve(stage *self, parlab_array layout, pl_error *error) {
    pl_status status = pl_workspace_reserve(&self->room, (double)pl_array_bytes(&layout), error);
    self->array = layout;
    self->array.data = self->room.data;
    return status;
}

static pl_status make_stage(const pl_view *view, bool is_read, stage *self, pl_error *error) {
    pl_status status = reserve(self, view->array, error);
    if (status == PL_OK && is_read)
        pl_view_gather(view, self->room.data);
    return status;
}

static pl_status run_narrowing(pl_job *job, pl_job_runner *run, pl_error *error) {
    if (!job->narrows)
        return run(job, error);
    parlab_array *out = job->out, layout = *out;
    layout.dtype = PARLAB_I64;
    stage wide = {0};
    pl_status status = reserve(&wide, layout, error);
    job->out = &wide.array;
    if (status == PL_OK)
        status = run(job, error);
    job->out = out;
    int64_t refused = status == PL_OK ? pl_array_convert(&wide.array, out) : -1;
    if (refused >= 0)
        status = pl_fail(error, PL_INVALID,
                         "element %" PRId64 " of the result is %" PRId64
                         ", which out cannot hold as %s: use i64",
                         refused + 1, pl_array_get(&wide.array, refused).integer,
                         pl_dtype_names[out->dtype]);
    pl_workspace_release(&wide.room);
    return status;
}

pl_status pl_run_staged(pl_job *job, pl_job_runner *run, pl_error *error) {
    if (!pl_has_strides(job))
        return run_narrowing(job, run, error);
    stage in[PL_MOST_INPUTS] = {0}, out = {0};
    pl_job staged = *job;
    pl_status status = PL_OK;
    for (int i = 0; i < PL_MOST_INPUTS && status == PL_OK; i++) {
        if (job->strided_in[i] == NULL)
            continue;
        status = make_stage(job->strided_in[i], true, &in[i], error);
        staged.in[i] = &in[i].array;
        staged.strided_in[i] = NULL;
    }
    if (status == PL_OK && job->strided_out != NULL) {
        if (!job->kernel->in_place)
            status = make_stage(job->strided_out, pl_reads_out(job), &out, error);
        staged.out = job->kernel->in_place ? &in[0].array : &out.array;
        staged.strided_out = NULL;
    }
    if (status == PL_OK)
        status = run_narrowing(&staged, run, error);
    if (status == PL_OK && job->strided_out != NULL)
        pl_view_scatter(staged.out->data, job->strided_out);
    job->result = staged.result;
    job->passes = staged.passes;
    for (int i = 0; i < PL_MOST_INPUTS; i++)
        pl_workspace_release(&in[i].room);
    pl_workspace_release(&out.room);
    return status;
}
