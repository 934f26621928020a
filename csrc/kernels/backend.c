#include "kernels/backend.h"

#include <string.h>

#include "kernels/staging.h"
#include "kernels/stencil/stencil.h"
#include "kernels/table.h"

#define ADDRESS(name) &pl_##name##_kernel,
static const pl_kernel *const on_threads[] = {PL_KERNEL_TABLE(ADDRESS, PL_SKIP, PL_SKIP) NULL};
static const pl_kernel *const on_opencl[] = {PL_KERNEL_TABLE(PL_SKIP, ADDRESS, PL_SKIP) NULL};
static const pl_kernel *const on_mpi[] = {PL_KERNEL_TABLE(PL_SKIP, PL_SKIP, ADDRESS) NULL};

#define VARIANT "variant", PL_OPTION_OBJECT, .help = "the kernel's variant; default: the fastest"
#define PROFILE "profile", PL_OPTION_OBJECT, .help = "a table to fill with what the call did"
#define OUT "out", PL_OPTION_OBJECT, .help = "an array to hold the result", .needs = PL_TAKES_OUT

/* pl.kernels sends a call with the last to that back end. It is listed for the sake of
 * misspellings. */
static const char *const call_backends[] = {"pthreads", "openmp", "serial", "opencl", NULL};

const pl_kernel_backend pl_threads_backend = {
    "threads",
    PL_ON_THREADS,
    on_threads,
    {
        [PL_THREADS_P] = {"p", PL_OPTION_COUNT, .help = "the threads", .least = 1},
        [PL_THREADS_BACKEND] = {"backend", PL_OPTION_CHOICE, .help = "what runs the kernel",
                                .choices = call_backends},
        [PL_THREADS_VARIANT] = {VARIANT},
        [PL_THREADS_PIN] = {"pin", PL_OPTION_FLAG, .help = "bind each thread to a processor"},
        [PL_THREADS_PROFILE] = {PROFILE},
        [PL_THREADS_SCHEDULE] = {"schedule", PL_OPTION_CHOICE,
                                 .help = "how a loop is dealt to the threads",
                                 .choices = pl_scheme_names, .fallback = {-1},
                                 .needs = PL_HAS_LOOP},
        [PL_THREADS_CHUNK] = {"chunk", PL_OPTION_COUNT,
                              .help = "the iterations that are dealt at once", .least = 1,
                              .needs = PL_HAS_LOOP},
        [PL_THREADS_OUT] = {OUT},
    },
};

static const char *const only_opencl[] = {"opencl", NULL};

const pl_kernel_backend pl_opencl_backend = {
    "opencl",
    PL_ON_OPENCL,
    on_opencl,
    {
        [PL_OPENCL_P] = {"p", PL_OPTION_COUNT, .help = "the most compute units", .least = 1},
        [PL_OPENCL_BACKEND] = {"backend", PL_OPTION_CHOICE, .help = "the back end",
                               .choices = only_opencl},
        [PL_OPENCL_DEVICE] = {"device", PL_OPTION_OBJECT,
                              .help = "the OpenCL device; default: the best"},
        [PL_OPENCL_VARIANT] = {VARIANT},
        [PL_OPENCL_GROUP] = {"group", PL_OPTION_INTEGER, .help = "the work-items in a group",
                             .least = 1, .most = 4096},
        [PL_OPENCL_TUNE] = {"tune", PL_OPTION_OBJECT,
                            .help = "tune again, never, or take this candidate"},
        [PL_OPENCL_COPY] = {"copy", PL_OPTION_FLAG,
                            .help = "for opencl: transfer the arrays even if memory is shared"},
        [PL_OPENCL_PROFILE] = {PROFILE},
        [PL_OPENCL_OUT] = {OUT},
    },
};

const pl_kernel_backend pl_mpi_backend = {
    "mpi",
    PL_ON_MPI,
    on_mpi,
    {
        [PL_MPI_THREADS] = {"threads", PL_OPTION_INTEGER, .help = "the threads in each rank",
                            .least = 1, .most = PL_MOST_WORKERS, .fallback = {1}},
        [PL_MPI_BACKEND] = {"backend", PL_OPTION_CHOICE, .help = "what runs each rank's threads",
                            .choices = pl_backend_names},
        [PL_MPI_HALO] = {"halo", PL_OPTION_INTEGER,
                         .help = "the steps of a stencil on ranks between its exchanges",
                         .least = 1, .most = PL_MOST_STEPS_PER_PASS, .needs = PL_HAS_HALO},
        [PL_MPI_OVERLAP] = {"overlap", PL_OPTION_FLAG,
                            .help = "a stencil on ranks computes while its halo travels",
                            .needs = PL_HAS_HALO},
        [PL_MPI_OUT] = {OUT},
    },
};

static pl_status run_variant(pl_job *job, pl_error *error) {
    pl_status status = job->variant->run(job, error);
    if (status == PL_OK && job->kernel->measure_result != NULL)
        return job->kernel->measure_result(job, error);
    return status;
}

pl_status pl_run_on_threads(pl_job *job, pl_error *error) {
    if (job->kernel->traits & PL_FOLLOWS_STRIDES)
        return run_variant(job, error);
    return pl_run_staged(job, run_variant, error);
}

/* By name: in a host that links parlab statically, a back end may see another copy of the table. */
int pl_position_of(const pl_kernel_backend *backend, const pl_kernel *kernel) {
    for (int i = 0; backend->kernels[i] != NULL; i++)
        if (strcmp(backend->kernels[i]->name, kernel->name) == 0)
            return i;
    return -1;
}

void pl_list_options(const pl_kernel_backend *backend, const pl_kernel *kernel,
                     const pl_option *options[PL_MOST_OPTIONS + 1]) {
    const pl_option *lists[] = {backend->options, kernel->options};
    for (size_t i = 0; i < PL_COUNT(lists); i++)
        for (const pl_option *option = lists[i]; option->name != NULL; option++)
            if (pl_has_option(backend, kernel, option))
                *options++ = option;
    *options = NULL;
}
