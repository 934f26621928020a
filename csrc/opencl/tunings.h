/* What tuning has found for a device. It is kept in a text file under $XDG_CACHE_HOME/parlab whose
 * name depends on the device and its driver. A line is "KERNEL VARIANT DTYPE:
 * GROUP TILE", and the last for a key counts. For a class of another size than the kernel's usual
 * one, the key ends with " ROWSxCOLS". */
#ifndef PL_OPENCL_TUNINGS_H
#define PL_OPENCL_TUNINGS_H

#include "opencl/run.h"

/* One of the variant's shapes, or NULL. */
const pl_cl_shape *pl_cl_recall_shape(const pl_cl_run *run, pl_cl_class size);

/* Where the file cannot be written, it is remembered for this process. */
void pl_cl_remember_shape(const pl_cl_run *run, pl_cl_class size, pl_cl_shape shape);

#endif
