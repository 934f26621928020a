#include "kernels/staging.h"

typedef struct {
    parlab_array array;
    pl_workspace room;
} stage;

static pl_status make_stage(const pl_view *view, bool is_read, stage *self, pl_error *error) {
    pl_status status =
        pl_workspace_reserve(&self->room, (double)pl_array_bytes(&view->array), error);
    self->array = view->array;
    self->array.data = self->room.data;
    if (status == PL_OK && is_read)
        pl_view_gather(view, self->room.data);
    return status;
}

pl_status pl_run_staged(pl_job *job, pl_job_runner *run, pl_error *error) {
    if (!pl_has_strides(job))
        return run(job, error);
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
            status = make_stage(job->strided_out, job->adds, &out, error);
        staged.out = job->kernel->in_place ? &in[0].array : &out.array;
        staged.strided_out = NULL;
    }
    if (status == PL_OK)
        status = run(&staged, error);
    if (status == PL_OK && job->strided_out != NULL)
        pl_view_scatter(staged.out->data, job->strided_out);
    job->result = staged.result;
    job->passes = staged.passes;
    for (int i = 0; i < PL_MOST_INPUTS; i++)
        pl_workspace_release(&in[i].room);
    pl_workspace_release(&out.room);
    return status;
}
