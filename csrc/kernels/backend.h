/* Where a kernel runs. A back end has two halves.
 *
 * Its description, a pl_kernel_backend, is here in the core. It says which kernels the back end has
 * (from kernels/table.h) and which options. So a call can be checked where the back end is missing,
 * as on the login node of a cluster. A call takes the back end's options and the kernel's, less
 * those whose `needs` are not met. Any other is refused.
 *
 * Its driver, a pl_driver (see lua/call.h), prepares, runs and profiles a call. It lives with the
 * back end's code, in a shared object that is linked against core.so.
 *
 * The values of the kernel's options are in job->options, and those of the back end's are passed to
 * the driver. Both are in the order of their lists, which the enums below follow. */
#ifndef PL_KERNELS_BACKEND_H
#define PL_KERNELS_BACKEND_H

#include "kernels/kernel.h"

enum { PL_MOST_BACKEND_OPTIONS = 10 };

typedef struct {
    const char *name;
    unsigned trait;
    const pl_kernel *const *kernels; /* NULL-terminated */
    pl_option options[PL_MOST_BACKEND_OPTIONS + 1];
} pl_kernel_backend;

extern const pl_kernel_backend pl_threads_backend, pl_opencl_backend, pl_mpi_backend;

enum {
    PL_THREADS_P,
    PL_THREADS_BACKEND,
    PL_THREADS_VARIANT,
    PL_THREADS_PIN,
    PL_THREADS_PROFILE,
    PL_THREADS_SCHEDULE,
    PL_THREADS_CHUNK,
    PL_THREADS_OUT,
};

enum {
    PL_OPENCL_P,
    PL_OPENCL_BACKEND,
    PL_OPENCL_DEVICE,
    PL_OPENCL_VARIANT,
    PL_OPENCL_GROUP,
    PL_OPENCL_TUNE,
    PL_OPENCL_COPY,
    PL_OPENCL_PROFILE,
    PL_OPENCL_OUT,
};

enum { PL_MPI_THREADS, PL_MPI_BACKEND, PL_MPI_HALO, PL_MPI_OVERLAP, PL_MPI_OUT };

pl_job_runner pl_run_on_threads;

/* The kernel's position in backend->kernels, which is also that of its implementation in a list
 * made from kernels/table.h; or -1. */
int pl_position_of(const pl_kernel_backend *backend, const pl_kernel *kernel);

/* Threads also run the kernels that a host adds. */
static inline bool pl_has_kernel(const pl_kernel_backend *backend, const pl_kernel *kernel) {
    if (kernel->hosted != NULL)
        return backend->trait == PL_ON_THREADS;
    if (kernel->compiled != NULL)
        return backend->trait != PL_ON_MPI;
    return backend->trait == PL_ON_THREADS || pl_position_of(backend, kernel) >= 0;
}

static inline bool pl_has_option(const pl_kernel_backend *backend, const pl_kernel *kernel,
                                 const pl_option *option) {
    return (option->needs & ~(backend->trait | kernel->traits)) == 0;
}

/* Lists the options of a call, with NULL after the last. */
enum { PL_MOST_OPTIONS = PL_MOST_BACKEND_OPTIONS + PL_MOST_KERNEL_OPTIONS };
void pl_list_options(const pl_kernel_backend *backend, const pl_kernel *kernel,
                     const pl_option *options[PL_MOST_OPTIONS + 1]);

#endif
