/* One of parlab's kernels on a device: bring the arrays, choose a shape, run, and fetch. */
#ifndef PL_OPENCL_OFFLOAD_H
#define PL_OPENCL_OFFLOAD_H

#include "opencl/run.h"

typedef enum { PL_CL_TUNE_IF_LARGE, PL_CL_TUNE_NOW, PL_CL_TUNE_NEVER } pl_cl_tuning;

typedef struct {
    const pl_cl_kernel *kernel;
    pl_cl_device *device;
    int variant;
    int group;                    /* 0 to leave it to the tuning */
    const pl_cl_shape *candidate; /* NULL, or the one of the variant's shapes to take */
    pl_cl_tuning tuning;
    bool copies;       /* even where memory could be shared */
    bool avoids_races; /* a compiled kernel's indices that may race are not shared out */
    const pl_cl_buffer *in[PL_MOST_PARAMETERS], *out; /* NULL for the job's arrays on the host */

    /* What the last run did. */
    pl_cl_shape shape;
    double seconds[PL_CL_PHASES], tuning_seconds;
    int64_t launches;
} pl_cl_offload;

/* Sets the variant: this one, or for -1 the one that suits the device and the group. */
pl_status pl_cl_choose_variant(pl_cl_offload *offload, int wanted, pl_error *error);

/* Moves it to a part of its device, of at most so many units; 0 is all. A device that cannot be
 * divided runs on all that it has. */
pl_status pl_cl_confine(pl_cl_offload *offload, int64_t units, pl_error *error);

/* These take a job whose context is a pl_cl_offload. Any thread may call them. */
double pl_cl_bytes_to_stage(const pl_job *job);
pl_job_runner pl_cl_run_offload; /* returns when the device has finished */
pl_status pl_cl_download_result(const pl_job *job, parlab_array *into, pl_error *error);

#endif
