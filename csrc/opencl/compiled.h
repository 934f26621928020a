/* A kernel from pl.kernel on a device. lua/parlab/kernel/compiled/device.lua writes its source. */
#ifndef PL_OPENCL_COMPILED_H
#define PL_OPENCL_COMPILED_H

#include "opencl/run.h"

extern const pl_cl_kernel pl_cl_compiled; /* only its variants count */

typedef struct {
    const pl_cl_buffer *const *resident; /* for each parameter; NULL for an array on the host */
    bool copies;
    int group; /* 0 for the variant's */
    bool avoids_races;
} pl_cl_wishes;

void pl_cl_run_compiled(pl_cl_run *run, pl_cl_wishes wishes);

#endif
