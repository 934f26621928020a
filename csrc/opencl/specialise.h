/* Building a built-in kernel for one element type, variant and shape. */
#ifndef PL_OPENCL_SPECIALISE_H
#define PL_OPENCL_SPECIALISE_H

#include "opencl/run.h"

/* Gives the run its functions, for this shape or for the nearest smaller one that the device
 * allows. A `group` other than 0 takes the place of the shape's, and does not shrink. */
void pl_cl_specialise(pl_cl_run *run, pl_cl_shape shape, int group);

/* Builds a program, and gives the run its functions. */
pl_status pl_cl_load_functions(pl_cl_run *run, const char *source, const char *flags);
void pl_cl_drop_functions(pl_cl_run *run);

#endif
