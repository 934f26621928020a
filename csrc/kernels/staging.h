/* Kernels on views with gaps. Most variants know no strides, so they run on contiguous copies. */
#ifndef PL_KERNELS_STAGING_H
#define PL_KERNELS_STAGING_H

#include "kernels/kernel.h"

static inline bool pl_has_strides(const pl_job *job) {
    if (job->binding != NULL) /* a compiled kernel follows them */
        return false;
    return job->strided_in[0] != NULL || job->strided_in[1] != NULL || job->strided_out != NULL;
}

static inline pl_view pl_in_view(const pl_job *job, int input) {
    return job->strided_in[input] ? *job->strided_in[input] : pl_whole_view(*job->in[input]);
}

static inline pl_view pl_out_view(const pl_job *job) {
    return job->strided_out ? *job->strided_out : pl_whole_view(*job->out);
}

/* Runs the job with a copy in place of each view that has gaps, and copies the result back. The
 * copies are made now, since in a graph an earlier task may have written the views. A job
 * that narrows runs into an array of i64, and fails if `out` cannot hold an element of that. */
pl_status pl_run_staged(pl_job *job, pl_job_runner *run, pl_error *error);

#endif
