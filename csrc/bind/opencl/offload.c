/* The driver that runs parlab's kernels on a device. */
#include "opencl/offload.h"

#include "bind/opencl/bind.h"
#include "lua/array.h"
#include "lua/binding.h"
#include "lua/results.h"
#include "opencl/compiled.h"

/* Pushes the device of the first device array among the inputs and `out`, or nil. */
static void push_home(lua_State *L, int first, int options, int out) {
    for (int index = first; index <= options; index++) {
        int place = index < options ? index : out;
        if (place != 0 && luaL_testudata(L, place, PL_DEVICE_ARRAY_METATABLE) != NULL) {
            lua_getiuservalue(L, place, PL_CL_DEVICE_VALUE);
            return;
        }
    }
    lua_pushnil(L);
}

static pl_status choose_device(pl_args args, int wish, int home, pl_cl_device **device,
                               pl_error *error) {
    pl_status status = pl_cl_check_wish(args, wish != 0 ? wish : home, device, error);
    if (status == PL_OK && !lua_isnil(args.L, home) && pl_cl_to_device(args, home) != *device)
        pl_raise(args, "the arrays are on another device than the option device names");
    return status;
}

static void read_method(pl_args args, const pl_setting *settings, pl_cl_offload *offload) {
    const char *names[PL_CL_VARIANTS + 1];
    for (size_t i = 0; i < PL_COUNT(names); i++)
        names[i] = offload->kernel->variants[i].name;
    int variant = (int)settings[PL_OPENCL_VARIANT].integer;
    int tune = (int)settings[PL_OPENCL_TUNE].integer;
    offload->group = (int)settings[PL_OPENCL_GROUP].integer;
    offload->copies = settings[PL_OPENCL_COPY].integer;
    pl_error error;
    if (pl_cl_choose_variant(offload,
                             variant ? pl_check_choice(args, variant, "variant", names) : -1,
                             &error) != PL_OK)
        pl_raise(args, "%s", error.message);
    const pl_cl_variant *chosen = &offload->kernel->variants[offload->variant];
    if (tune != 0 && lua_type(args.L, tune) == LUA_TNUMBER)
        offload->candidate =
            &chosen
                 ->shapes[pl_check_integer(args, tune, "tune", 1, pl_cl_count_shapes(chosen)) - 1];
    else if (tune != 0)
        offload->tuning = pl_check_flag(args, tune, "tune") ? PL_CL_TUNE_NOW : PL_CL_TUNE_NEVER;
}

/* For a device array it also sets `*buffer`. */
static parlab_array *check_array(pl_args args, int index, const char *name,
                                 const pl_cl_device *device, const pl_cl_buffer **buffer,
                                 const pl_view **strided) {
    pl_cl_array *array = pl_cl_test_array(args, index, name, device);
    if (array == NULL)
        return pl_check_operand(args, index, name, strided);
    *buffer = &array->buffer;
    return &array->layout;
}

static void read_binding(pl_args args, int first, const pl_setting *settings, pl_call *call) {
    const pl_compiled *compiled = call->job.kernel->compiled;
    pl_cl_offload *offload = call->job.context;
    const parlab_array *on_device[PL_MOST_PARAMETERS] = {0};
    for (int i = 0; i < compiled->parameter_count; i++) {
        pl_cl_array *array =
            pl_cl_test_array(args, first + i, compiled->parameters[i].name, offload->device);
        on_device[i] = array != NULL ? &array->layout : NULL;
        offload->in[i] = array != NULL ? &array->buffer : NULL;
    }
    pl_read_binding(args, first, on_device, call);
    offload->out = call->out != 0 ? offload->in[call->out - first] : NULL;
    call->download = offload->out != NULL ? pl_cl_download_result : NULL;
    offload->avoids_races = settings[PL_OPENCL_P].integer == 0;
}

/* The result lies on the device if an input does. */
static pl_status find_room_for_result(pl_args args, int first, int given, int home, pl_call *call,
                                      pl_error *error) {
    pl_cl_offload *offload = call->job.context;
    if (call->plan.result.rank == 0 || call->job.binding != NULL)
        return PL_OK;
    call->out = call->job.kernel->in_place ? first : given;
    if (call->out == 0) {
        if (lua_isnil(args.L, home))
            pl_push_array(args, call->plan.result);
        else if (pl_cl_push_array(args, home, call->plan.result, error) != PL_OK)
            return PL_SYSTEM;
        call->out = lua_gettop(args.L);
    }
    call->job.out =
        check_array(args, call->out, "out", offload->device, &offload->out, &call->job.strided_out);
    if (given != 0)
        pl_check_out(args, call);
    call->download = offload->out != NULL ? pl_cl_download_result : NULL;
    return PL_OK;
}

static pl_status prepare(pl_args args, int first, const pl_setting *settings, pl_call *call,
                         pl_error *error) {
    lua_State *L = args.L;
    pl_job *job = &call->job;
    const pl_kernel *kernel = job->kernel;
    pl_cl_offload *offload = job->context = lua_newuserdatauv(L, sizeof *offload, 0);
    *offload =
        (pl_cl_offload){.kernel = kernel->compiled != NULL
                                      ? &pl_cl_compiled
                                      : pl_cl_kernels[pl_position_of(&pl_opencl_backend, kernel)]};
    int out = (int)settings[PL_OPENCL_OUT].integer;
    push_home(L, first, pl_options_index(kernel, first), out);
    int home = lua_gettop(L);
    if (choose_device(args, (int)settings[PL_OPENCL_DEVICE].integer, home, &offload->device,
                      error) != PL_OK)
        return PL_SYSTEM;

    for (int i = 0; kernel->inputs[i] != NULL; i++)
        job->in[i] = check_array(args, first + i, kernel->inputs[i], offload->device,
                                 &offload->in[i], &job->strided_in[i]);
    if (kernel->compiled != NULL)
        read_binding(args, first, settings, call);
    else if (kernel->inputs[0] == NULL)
        job->size = (int64_t)pl_check_number(args, first, "n", PL_COUNT_FROM_0);
    call->profile = pl_check_profile(args, settings[PL_OPENCL_PROFILE]);
    read_method(args, settings, offload);
    job->lacks_f64 = !offload->device->limits.has_f64;
    pl_plan_call(args, call);
    pl_status status = find_room_for_result(args, first, out, home, call, error);
    if (status == PL_OK)
        status = pl_cl_confine(offload, settings[PL_OPENCL_P].integer, error);
    if (status == PL_INVALID)
        pl_raise(args, "%s", error->message);
    if (status == PL_OK)
        pl_cl_make_room(L, offload->device, pl_cl_bytes_to_stage(job));
    return status;
}

/* The phases are those of the last run. */
static void profile(lua_State *L, const pl_call *call, double seconds, double runs) {
    static const char *const phases[PL_CL_PHASES] = {"queueing", "upload", "kernel", "download"};
    const pl_cl_offload *offload = call->job.context;
    for (int phase = 0; phase < PL_CL_PHASES; phase++)
        pl_set_number(L, phases[phase], offload->seconds[phase]);
    pl_set_number(L, "time", seconds / runs);
    pl_set_number(L, "tuning", offload->tuning_seconds);
    pl_set_integer(L, "launches", offload->launches);
    pl_set_integer(L, "p", offload->device->limits.units);
    pl_set_integer(L, "group", offload->shape.group);
    pl_set_integer(L, "tile", offload->shape.tile);
    pl_set_string(L, "variant", offload->kernel->variants[offload->variant].name);
    pl_set_string(L, "device", offload->device->limits.name);
}

static void push_description(lua_State *L, const pl_cl_kernel *kernel) {
    lua_newtable(L);
    pl_set_string(L, "name", kernel->name);
    lua_newtable(L);
    for (int i = 0; kernel->variants[i].name != NULL; i++) {
        lua_newtable(L);
        pl_set_string(L, "name", kernel->variants[i].name);
        pl_set_integer(L, "candidates", pl_cl_count_shapes(&kernel->variants[i]));
        lua_rawseti(L, -2, i + 1);
    }
    lua_setfield(L, -2, "variants");
}

void pl_cl_open_offload(lua_State *L) {
    static pl_driver driver = {&pl_opencl_backend, prepare, pl_cl_run_offload, profile};
    lua_pushlightuserdata(L, &driver);
    lua_setfield(L, -2, "driver");
    pl_set_string(L, "probe_source", pl_cl_probe_source);
    lua_newtable(L);
    for (int i = 0; pl_cl_kernels[i] != NULL; i++) {
        push_description(L, pl_cl_kernels[i]);
        lua_rawseti(L, -2, i + 1);
    }
    lua_setfield(L, -2, "kernels");
}
