#include "opencl/specialise.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "opencl/program.h"

_Static_assert(PL_PRODUCT == 1 && PL_MIN == 2 && PL_MAX == 3, "common.cl knows them by number");

/* common.cl says what these names mean. */
static void write_flags(const pl_cl_run *run, char *flags, size_t size) {
    static const char *const types[] = {"double", "float", "long", "int", "uchar"};
    static const char *const unsigned_types[] = {"ulong", "uint", "ulong", "uint", "uchar"};
    bool has_f64 = run->device->limits.has_f64;
    const pl_job *job = run->job;
    pl_reduction operation = run->kernel->operation ? run->kernel->operation(job) : PL_SUM;
    const char *integer = operation == PL_MIN || operation == PL_MAX ? "long" : "ulong";
    const char *total = !pl_cl_totals_are_real(run) ? integer : has_f64 ? "double" : "float";
    (void)snprintf(flags, size,
                   "-w -DT=%s -DBITS=%s -DTOTAL=%s -DOUT=%s -DIS_FLOAT=%d -DCOUNTS=%d -DHAS_F64=%d "
                   "-DVARIANT=%d -DOPERATION=%d -DGROUP=%d -DTILE=%d -DLANES=%d -DMODE=%d",
                   types[run->dtype], unsigned_types[run->dtype], total,
                   types[job->out != NULL ? job->out->dtype : run->dtype],
                   pl_dtype_is_float(run->dtype), run->kernel->counts, has_f64, run->variant,
                   operation, run->shape.group, run->shape.tile, (int)pl_cl_lanes(run), job->mode);
}

void pl_cl_drop_functions(pl_cl_run *run) {
    while (run->function_count > 0)
        clReleaseKernel(run->functions[--run->function_count]);
}

pl_status pl_cl_load_functions(pl_cl_run *run, const char *source, const char *flags) {
    cl_program program;
    pl_status status = pl_cl_build(run->device, source, flags, &program, run->error);
    if (status == PL_OK) {
        cl_uint count = 0;
        cl_int code = clCreateKernelsInProgram(program, PL_CL_FUNCTIONS, run->functions, &count);
        run->function_count = code == CL_SUCCESS ? count : 0;
        status = pl_cl_check(code, "load the kernel", run->error);
    } else if (program != NULL) {
        char log[sizeof run->error->message];
        pl_cl_build_log(run->device, program, log, sizeof log);
        pl_fail(run->error, status, "cannot build %s for %s: %s", run->kernel->name,
                run->device->limits.name, log);
    }
    if (program != NULL)
        clReleaseProgram(program);
    return status;
}

static pl_status build(pl_cl_run *run) {
    const char *const *own = run->kernel->sources;
    char flags[PL_CL_TEXT], *source;
    if (asprintf(&source, "%s%s%s", pl_cl_common_source, own[0], own[1] ? own[1] : "") < 0)
        return pl_fail(run->error, PL_NO_MEMORY, "not enough memory");
    write_flags(run, flags, sizeof flags);
    pl_status status = pl_cl_load_functions(run, source, flags);
    free(source);
    return status;
}

/* Some compilers refuse a kernel that takes too much local memory; others leave it to us. */
static pl_status try_shape(pl_cl_run *run) {
    const pl_cl_limits *limits = &run->device->limits;
    pl_cl_drop_functions(run);
    pl_status status = build(run);
    for (cl_uint i = 0; status == PL_OK && i < run->function_count; i++) {
        pl_cl_needs needs = pl_cl_needs_of(run->device, run->functions[i]);
        if ((size_t)run->shape.group > needs.max_group)
            status = pl_fail(run->error, PL_SYSTEM, "%s allows %s groups of at most %zu",
                             limits->name, run->kernel->name, needs.max_group);
        else if (needs.local_memory > limits->local_memory)
            status =
                pl_fail(run->error, PL_SYSTEM,
                        "%s needs %llu bytes of local memory in groups of %d, and %s has %llu",
                        run->kernel->name, (unsigned long long)needs.local_memory, run->shape.group,
                        limits->name, (unsigned long long)limits->local_memory);
    }
    return status;
}

static bool shrink(pl_cl_run *run, bool keeps_group) {
    pl_cl_shape before = run->shape;
    run->shape.tile = (int)pl_max(1, before.tile / 2);
    run->shape.group = keeps_group ? before.group : (int)pl_max(1, before.group / 2);
    return run->shape.tile != before.tile || run->shape.group != before.group;
}

void pl_cl_specialise(pl_cl_run *run, pl_cl_shape shape, int group) {
    if (run->status != PL_OK)
        return;
    const pl_cl_limits *limits = &run->device->limits;
    int64_t most = pl_max(1, pl_min((int64_t)limits->max_group, (int64_t)limits->max_items[0]));
    if (group > most) {
        run->status = pl_fail(run->error, PL_SYSTEM, "%s allows groups of at most %d", limits->name,
                              (int)most);
        return;
    }
    run->shape = (pl_cl_shape){group > 0 ? group : shape.group, shape.tile};
    while (run->shape.group > most)
        run->shape.group /= 2;
    do
        run->status = try_shape(run);
    while (run->status == PL_SYSTEM && shrink(run, group > 0));
}
