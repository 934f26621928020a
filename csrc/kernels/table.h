/* The one table of kernels. A line registers pl_NAME_kernel, and says which other back ends have
 * it: OPENCL stands for pl_cl_NAME, and MPI for pl_mpi_NAME. Each back end makes its own list from
 * this, so a missing implementation does not link. */
#ifndef PL_KERNELS_TABLE_H
#define PL_KERNELS_TABLE_H

#include "kernels/kernel.h"

// clang-format off
#define PL_KERNEL_TABLE(KERNEL, OPENCL, MPI)                                                       \
    KERNEL(sum)         OPENCL(sum)         MPI(sum)                                               \
    KERNEL(dot)         OPENCL(dot)         MPI(dot)                                               \
    KERNEL(min)         OPENCL(min)         MPI(min)                                               \
    KERNEL(max)         OPENCL(max)         MPI(max)                                               \
    KERNEL(scan)        OPENCL(scan)        MPI(scan)                                              \
    KERNEL(compact)     OPENCL(compact)                                                            \
    KERNEL(sort)        OPENCL(sort)        MPI(sort)                                              \
    KERNEL(histogram)   OPENCL(histogram)                                                          \
    KERNEL(matmul)      OPENCL(matmul)      MPI(matmul)                                            \
    KERNEL(blur)        OPENCL(blur)        MPI(blur)                                              \
    KERNEL(jacobi)      OPENCL(jacobi)      MPI(jacobi)                                            \
    KERNEL(life)        OPENCL(life)        MPI(life)                                              \
    KERNEL(floyd)       OPENCL(floyd)       MPI(floyd)                                             \
    KERNEL(pi)          OPENCL(pi)                                                                 \
    KERNEL(queens)                                                                                 \
    KERNEL(mandelbrot)  OPENCL(mandelbrot)                                                         \
    KERNEL(triad)       OPENCL(triad)                                                              \
    KERNEL(synthetic)
// clang-format on

#define PL_SKIP(name)
#define PL_DECLARE_KERNEL(name) extern const pl_kernel pl_##name##_kernel;
PL_KERNEL_TABLE(PL_DECLARE_KERNEL, PL_SKIP, PL_SKIP)

#endif
