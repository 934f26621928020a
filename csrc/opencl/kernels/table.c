#include "kernels/table.h"
#include "opencl/run.h"

PL_CL_EMBED(common);
PL_CL_EMBED(probe);

#define DECLARE(name) extern const pl_cl_kernel pl_cl_##name;
PL_KERNEL_TABLE(PL_SKIP, DECLARE, PL_SKIP)

#define ADDRESS(name) &pl_cl_##name,
const pl_cl_kernel *const pl_cl_kernels[] = {PL_KERNEL_TABLE(PL_SKIP, ADDRESS, PL_SKIP) NULL};
