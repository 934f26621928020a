/* A call of pl.kernels with backend = "opencl". */
#include "bind/offload.h"

#include <string.h>

#include "bind/doom.h"
#include "bind/opencl/bind.h"
#include "bind/settings.h"
#include "lua/array.h"
#include "lua/results.h"
#include "opencl/offload.h"

typedef struct {
    pl_cl_offload offload;
    pl_kernel kernel; /* the host's, less what reads a result that may be on the device */
} device_call;

static pl_status run_on_device(pl_job *job, pl_error *error) {
    return pl_cl_run_offload(job->offload, job, error);
}

static pl_status keep_result(pl_job *job, pl_error *error) {
    (void)job;
    (void)error;
    return PL_OK;
}

static pl_status download_out(const pl_call *call, parlab_array *into, pl_error *error) {
    const pl_cl_offload *offload = call->job.offload;
    return pl_cl_transfer(offload->out, into, false, error);
}

static void set_profile(lua_State *L, const pl_call *call, double seconds) {
    static const char *const phases[PL_CL_PHASES] = {"queueing", "upload", "kernel", "download"};
    const pl_cl_offload *offload = call->job.offload;
    for (int phase = 0; phase < PL_CL_PHASES; phase++)
        pl_set_number(L, phases[phase], offload->seconds[phase]);
    pl_set_number(L, "time", seconds);
    pl_set_number(L, "tuning", offload->tuning_seconds);
    pl_set_integer(L, "launches", offload->launches);
    pl_set_integer(L, "p", offload->device->limits.units);
    pl_set_integer(L, "group", offload->shape.group);
    pl_set_integer(L, "tile", offload->shape.tile);
    pl_set_string(L, "variant", offload->kernel->variants[offload->variant].name);
    pl_set_string(L, "device", offload->device->limits.name);
}

static const pl_cl_kernel *find_kernel(pl_args args, const pl_kernel *host) {
    for (int i = 0; pl_cl_kernels[i] != NULL; i++)
        if (strcmp(pl_cl_kernels[i]->name, host->name) == 0)
            return pl_cl_kernels[i];
    pl_raise(args, "the back end opencl does not have this kernel");
}

static bool is_for_teams(const char *option) {
    static const char *const options[] = {"schedule", "chunk", "partition", "combine",
                                          "reproducible"};
    for (size_t i = 0; i < PL_COUNT(options); i++)
        if (strcmp(option, options[i]) == 0)
            return true;
    return false;
}

static void read_settings(pl_args args, int options, pl_call *call) {
    enum { COMMON = 8 };
    const char *known[COMMON + PL_MOST_KERNEL_OPTIONS + 1] = {
        "p", "backend", "device", "variant", "group", "tune", "copy", "profile"};
    int count = COMMON;
    for (const char *const *own = call->kernel->options; *own != NULL; own++)
        if (!is_for_teams(*own))
            known[count++] = *own;
    if (pl_push_option(args.L, options, "backend") != LUA_TNIL)
        pl_check_choice(args, -1, "backend for a device array",
                        (const char *const[]){"opencl", NULL});
    lua_pop(args.L, 1);
    pl_check_options(args, options, known);
    for (int i = COMMON; i < count; i++) {
        if (pl_push_option(args.L, options, known[i]) != LUA_TNIL && strcmp(known[i], "out") == 0) {
            call->out = lua_gettop(args.L);
            continue;
        }
        if (!lua_isnil(args.L, -1))
            pl_read_setting(args, known[i], &call->job);
        lua_pop(args.L, 1);
    }
    if (pl_push_option(args.L, options, "profile") == LUA_TTABLE)
        call->profile = lua_gettop(args.L);
    else if (!lua_isnil(args.L, -1))
        pl_raise_expected(args, -1, "profile", "a table to fill");
}

static int count_shapes(const pl_cl_variant *variant) {
    int count = 0;
    while (variant->shapes[count].group != 0)
        count++;
    return count;
}

static void read_method(pl_args args, int options, pl_cl_offload *offload) {
    const char *names[PL_CL_VARIANTS + 1];
    for (size_t i = 0; i < PL_COUNT(names); i++)
        names[i] = offload->kernel->variants[i].name;
    if (pl_push_option(args.L, options, "group") != LUA_TNIL)
        offload->group = (int)pl_check_integer(args, -1, "group", 1, 4096);
    if ((offload->group & (offload->group - 1)) != 0)
        pl_raise_expected(args, -1, "group", "a power of two");
    bool is_cpu = offload->device->limits.type == PL_CL_CPU;
    offload->variant =
        pl_choice_option(args, options, "variant", names,
                         is_cpu && offload->group == 0 ? PL_CL_FOR_CPU : PL_CL_FOR_GPU);
    if (offload->variant == PL_CL_FOR_CPU && offload->group > 1)
        pl_raise(args, "the variant vector has groups of one work-item");
    const pl_cl_variant *variant = &offload->kernel->variants[offload->variant];
    int tune = pl_push_option(args.L, options, "tune");
    if (tune == LUA_TNUMBER)
        offload->candidate =
            &variant->shapes[pl_check_integer(args, -1, "tune", 1, count_shapes(variant)) - 1];
    else if (tune != LUA_TNIL)
        offload->tuning = pl_check_flag(args, -1, "tune") ? PL_CL_TUNE_NOW : PL_CL_TUNE_NEVER;
    lua_pop(args.L, 2);
    offload->copies = pl_flag_option(args, options, "copy");
}

/* For a device array it also sets `*buffer`. */
static parlab_array *check_array(pl_args args, int index, const char *name,
                                 const pl_cl_device *device, const pl_cl_buffer **buffer) {
    pl_cl_array *array = pl_cl_test_array(args, index, name, device);
    if (array == NULL)
        return pl_check_array(args, index, name);
    *buffer = &array->buffer;
    return &array->layout;
}

/* The result lies on the device if an input does. */
static pl_status prepare_out(pl_args args, int first, int device, pl_call *call, pl_error *error) {
    pl_cl_offload *offload = call->job.offload;
    bool is_given = call->out != 0;
    if (call->kernel->in_place) {
        call->out = first;
    } else if (call->plan.result.rank == 0) {
        return PL_OK;
    } else if (!is_given) {
        if (offload->in[0] == NULL && offload->in[1] == NULL)
            pl_push_array(args, call->plan.result);
        else if (pl_cl_push_array(args, device, call->plan.result, error) != PL_OK)
            return PL_SYSTEM;
        call->out = lua_gettop(args.L);
    }
    call->job.out = check_array(args, call->out, "out", offload->device, &offload->out);
    if (is_given)
        pl_check_out(args, call->kernel, &call->job, &call->plan);
    return PL_OK;
}

/* p is a most: a device that has fewer units, or cannot be divided, runs on all that it has. */
static pl_status confine(pl_args args, int options, pl_cl_offload *offload, pl_error *error) {
    const pl_cl_limits *limits = &offload->device->limits;
    double p = pl_number_option(args, options, "p", PL_COUNT_FROM_1, limits->units);
    if (p >= limits->units || !limits->can_partition)
        return PL_OK;
    if (offload->in[0] != NULL || offload->in[1] != NULL || offload->out != NULL)
        pl_raise(args, "a device array runs on all its device's units: see device:partition");
    return pl_cl_partition(offload->device, (cl_uint)p, &offload->device, error);
}

static double bytes_to_stage(const pl_call *call) {
    const pl_cl_offload *offload = call->job.offload;
    double bytes = call->job.out != NULL ? (double)pl_array_bytes(call->job.out) : 0;
    for (int i = 0; call->kernel->inputs[i] != NULL; i++)
        bytes += offload->in[i] == NULL ? (double)pl_array_bytes(call->job.in[i]) : 0;
    return bytes;
}

static void check_call(pl_args args, int first, int options, pl_call *call) {
    static const pl_variant on_device = {"opencl", run_on_device, 0};
    lua_State *L = args.L;
    luaL_checkstack(L, LUA_MINSTACK + 4, NULL);
    const pl_kernel *host = call->kernel;
    int device = lua_gettop(L);
    device_call *self = lua_newuserdatauv(L, sizeof *self, 0);
    *self = (device_call){{host, find_kernel(args, host), .device = pl_cl_to_device(args, device)},
                          *host};
    pl_cl_offload *offload = call->job.offload = &self->offload;
    for (int i = 0; host->inputs[i] != NULL; i++)
        call->job.in[i] =
            check_array(args, first + i, host->inputs[i], offload->device, &offload->in[i]);
    if (host->inputs[0] == NULL)
        call->job.size = (int64_t)pl_check_number(args, first, "n", PL_COUNT_FROM_0);
    read_settings(args, options, call);
    read_method(args, options, offload);
    call->job.lacks_f64 = !offload->device->limits.has_f64;
    call->job.mode = host->variants[0].mode;
    pl_error error;
    if (host->plan(&call->job, &call->plan, &error) != PL_OK)
        pl_raise(args, "%s", error.message);
    if (prepare_out(args, first, device, call, &error) != PL_OK ||
        confine(args, options, offload, &error) != PL_OK) {
        pl_doom_call(L, call, error.message);
        return;
    }
    pl_cl_make_room(L, offload->device, bytes_to_stage(call));
    self->kernel.measure_result = host->measure_result != NULL ? keep_result : NULL;
    if (offload->out != NULL && host->inputs[0] == NULL)
        self->kernel.recount = NULL; /* its work shows only in the result's elements */
    call->kernel = &self->kernel;
    call->variant = &on_device;
    call->download_out = offload->out != NULL ? download_out : NULL;
    call->set_profile = set_profile;
}

void pl_cl_open_offload(lua_State *L) {
    static pl_offload_checker checker = check_call;
    lua_pushlightuserdata(L, &checker);
    lua_setfield(L, -2, "checker");
    pl_set_string(L, "probe_source", pl_cl_probe_source);
    lua_newtable(L);
    for (int i = 0; pl_cl_kernels[i] != NULL; i++) {
        lua_newtable(L);
        pl_set_string(L, "name", pl_cl_kernels[i]->name);
        lua_newtable(L);
        for (int v = 0; pl_cl_kernels[i]->variants[v].name != NULL; v++) {
            lua_newtable(L);
            pl_set_string(L, "name", pl_cl_kernels[i]->variants[v].name);
            pl_set_integer(L, "candidates", count_shapes(&pl_cl_kernels[i]->variants[v]));
            lua_rawseti(L, -2, v + 1);
        }
        lua_setfield(L, -2, "variants");
        lua_rawseti(L, -2, i + 1);
    }
    lua_setfield(L, -2, "kernels");
}
