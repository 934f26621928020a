/* A host's function in place of a compiled body: parlab_kernel. */
#ifndef PL_KERNELS_COMPILED_HOSTED_H
#define PL_KERNELS_COMPILED_HOSTED_H

#include "kernels/kernel.h"

/* `compiled` comes with the parameters and the sizes, and gets the rest. The result points to both
 * arguments. */
pl_kernel pl_hosted_kernel(const parlab_kernel *hosted, pl_compiled *compiled);

#endif
