/* Building and launching users' kernels. */
#include "bind/opencl/kernel.h"

#include <string.h>

#include "lua/call.h"
#include "lua/results.h"
#include "opencl/event.h"
#include "opencl/guest.h"

#define METATABLE "parlab.opencl.kernel"

static int release(lua_State *L) {
    pl_cl_own_kernel *self = lua_touserdata(L, 1);
    if (self->kernel != NULL && !pl_cl_is_forked())
        clReleaseKernel(self->kernel);
    if (self->program != NULL && !pl_cl_is_forked())
        clReleaseProgram(self->program);
    self->kernel = NULL;
    self->program = NULL;
    return 0;
}

static int push_log(lua_State *L, const pl_cl_own_kernel *self, const pl_error *error) {
    if (self->program == NULL)
        return pl_push_failure(L, error);
    size_t size = pl_cl_build_log(self->device, self->program, NULL, 0);
    char *log = lua_newuserdatauv(L, size, 0);
    pl_cl_build_log(self->device, self->program, log, size);
    lua_pushnil(L);
    lua_pushfstring(L, "%s\n%s", error->message, log);
    return 2;
}

/* The one that the argument at `index` names, which may be nil if there is only one. */
static const char *check_name(pl_args args, int index, cl_program program) {
    lua_State *L = args.L;
    size_t size = 0, count = 0;
    clGetProgramInfo(program, CL_PROGRAM_KERNEL_NAMES, 0, NULL, &size);
    char *text = memset(lua_newuserdatauv(L, size + 1, 0), 0, size + 1), *rest;
    const char **names = lua_newuserdatauv(L, (size / 2 + 2) * sizeof *names, 0);
    clGetProgramInfo(program, CL_PROGRAM_KERNEL_NAMES, size, text, NULL);
    for (char *name = strtok_r(text, ";", &rest); name != NULL; name = strtok_r(NULL, ";", &rest))
        names[count++] = name;
    names[count] = NULL;
    if (count == 0)
        pl_raise(args, "the source has no function that is marked `kernel`");
    if (lua_isnil(L, index) && count > 1)
        pl_raise(args, "the source has %d kernels: give the option name", (int)count);
    return names[lua_isnil(L, index) ? 0 : pl_check_choice(args, index, "kernel", names)];
}

static pl_status read_signature(lua_State *L, int index, pl_cl_own_kernel *self, pl_error *error) {
    self->needs = pl_cl_needs_of(self->device, self->kernel);
    if (self->needs.local_memory > self->device->limits.local_memory)
        return pl_fail(error, PL_SYSTEM, "%s takes %llu bytes of local memory, and %s has %llu",
                       self->name, (unsigned long long)self->needs.local_memory,
                       self->device->limits.name,
                       (unsigned long long)self->device->limits.local_memory);
    clGetKernelInfo(self->kernel, CL_KERNEL_NUM_ARGS, sizeof self->count, &self->count, NULL);
    self->parameters = lua_newuserdatauv(L, self->count * sizeof *self->parameters, 0);
    lua_setiuservalue(L, index, 1);
    pl_status status = PL_OK;
    for (cl_uint i = 0; status == PL_OK && i < self->count; i++)
        status = pl_cl_read_parameter(self->kernel, i, &self->parameters[i], error);
    return status;
}

static void push_description(lua_State *L, int index, const pl_cl_own_kernel *self) {
    static const char *const spaces[] = {"value", "global", "local", "unsupported"};
    lua_newtable(L);
    lua_pushvalue(L, index);
    lua_setfield(L, -2, "handle");
    pl_set_string(L, "name", self->name);
    pl_set_integer(L, "max_group", (lua_Integer)self->needs.max_group);
    pl_set_integer(L, "group_multiple", (lua_Integer)self->needs.group_multiple);
    pl_set_integer(L, "local_memory", (lua_Integer)self->needs.local_memory);
    if (self->needs.group[0] != 0) {
        lua_newtable(L);
        for (int i = 0; i < PL_CL_DIMENSIONS; i++)
            pl_set_item(L, i + 1, (lua_Integer)self->needs.group[i]);
        lua_setfield(L, -2, "group");
    }
    lua_newtable(L);
    for (cl_uint i = 0; i < self->count; i++) {
        lua_newtable(L);
        pl_set_string(L, "name", self->parameters[i].name);
        pl_set_string(L, "type", self->parameters[i].type);
        pl_set_string(L, "space", spaces[self->parameters[i].passing]);
        pl_set_flag(L, "written", self->parameters[i].is_written);
        if (self->parameters[i].size != 0)
            pl_set_integer(L, "bytes", (lua_Integer)self->parameters[i].size);
        lua_rawseti(L, -2, i + 1);
    }
    lua_setfield(L, -2, "parameters");
}

/* build(device, source, flags, name) */
static int build(lua_State *L) {
    pl_args args = {L, "device:kernel"};
    lua_settop(L, 4);
    pl_cl_device *device = pl_cl_to_device(args, 1);
    const char *source = pl_check_string(args, 2, "source");
    const char *flags = lua_pushfstring(L, "-cl-kernel-arg-info %s", luaL_checkstring(L, 3));
    pl_cl_own_kernel *self = lua_newuserdatauv(L, sizeof *self, 1);
    *self = (pl_cl_own_kernel){.device = device};
    luaL_setmetatable(L, METATABLE);
    int index = lua_gettop(L);
    pl_error error;
    if (pl_cl_build(device, source, flags, &self->program, &error) != PL_OK)
        return push_log(L, self, &error);
    const char *name = check_name(args, 4, self->program);
    memcpy(self->name, name, strnlen(name, sizeof self->name - 1));
    cl_int code;
    self->kernel = clCreateKernel(self->program, name, &code);
    if (pl_cl_check(code, "load the kernel", &error) != PL_OK ||
        read_signature(L, index, self, &error) != PL_OK)
        return pl_push_failure(L, &error);
    push_description(L, index, self);
    return 1;
}

static const pl_cl_own_kernel *check_self(pl_args args, int index) {
    pl_push_option(args.L, index, "handle");
    const pl_cl_own_kernel *self = luaL_testudata(args.L, -1, METATABLE);
    if (self == NULL || self->kernel == NULL)
        pl_raise(args, "call it on a kernel, with a colon");
    return self;
}

/* set_layout(kernel, parameter's number, bytes, the set of dtypes that fit) */
static int set_layout(lua_State *L) {
    pl_args args = {L, "device:kernel"};
    const pl_cl_own_kernel *self = check_self(args, 1);
    lua_Integer number = pl_check_integer(args, 2, "a parameter", 1, self->count);
    pl_cl_parameter *parameter = &self->parameters[number - 1];
    parameter->size = (size_t)pl_check_integer(args, 3, "bytes", 0, INT32_MAX);
    for (int dtype = 0; pl_dtype_names[dtype] != NULL; dtype++)
        parameter->dtypes |= (unsigned)pl_flag_option(args, 4, pl_dtype_names[dtype]) << dtype;
    return 0;
}

/* OpenCL 1.2 refuses an empty range, so a marker takes its place. */
static cl_int enqueue(cl_kernel kernel, const pl_cl_range *range, const pl_cl_order *order,
                      cl_event *event) {
    if (range->is_empty)
        return clEnqueueMarkerWithWaitList(order->queue, order->count, order->after, event);
    return clEnqueueNDRangeKernel(order->queue, kernel, range->dimensions, range->offset,
                                  range->size, range->has_group ? range->group : NULL, order->count,
                                  order->after, event);
}

/* launch(fn, kernel, call) */
static int launch(lua_State *L) {
    pl_args args = {L, luaL_checkstring(L, 1)};
    lua_settop(L, 3);
    const pl_cl_own_kernel *self = check_self(args, 2);
    pl_cl_order order;
    pl_cl_range range;
    pl_error error;
    if (pl_cl_check_order(args, 3, self->device, &order, &error) != PL_OK)
        return pl_push_failure(L, &error);
    pl_cl_check_launch(args, 3, self, &range);
    cl_event *event = pl_cl_push_event(L, self->device, 0);
    return pl_cl_return_event(L, &order, enqueue(self->kernel, &range, &order, event),
                              "launch the kernel");
}

typedef struct {
    cl_kernel kernel;
    pl_cl_range range;
    pl_cl_order order;
} task;

/* Its result is the seconds that it took on the device. */
static pl_status run_task(pl_job *job, pl_error *error) {
    const task *self = job->context;
    cl_event event;
    if (pl_cl_check(enqueue(self->kernel, &self->range, &self->order, &event), "launch the kernel",
                    error) != PL_OK)
        return PL_SYSTEM;
    pl_cl_stamps stamps;
    pl_status status = pl_cl_wait(event, &stamps, error);
    clReleaseEvent(event);
    job->result.real = pl_cl_seconds_between(stamps.start, stamps.end);
    return status;
}

/* The kernel keeps its arguments until it runs, so each task needs one of its own. */
static pl_status prepare_task(pl_args args, int first, const pl_setting *settings, pl_call *call,
                              pl_error *error) {
    (void)settings;
    const pl_cl_own_kernel *self = check_self(args, first);
    task *prepared = call->job.context = lua_newuserdatauv(args.L, sizeof *prepared, 0);
    prepared->kernel = self->kernel;
    call->plan.result.dtype = PARLAB_F64;
    pl_status status = pl_cl_check_order(args, first + 1, self->device, &prepared->order, error);
    if (status == PL_OK)
        pl_cl_check_launch(args, first + 1, self, &prepared->range);
    return status;
}

void pl_cl_open_kernels(lua_State *L) {
    static pl_driver driver = {.prepare = prepare_task, .run = run_task};
    lua_pushlightuserdata(L, &driver);
    lua_setfield(L, -2, "task_driver");
    static const luaL_Reg metamethods[] = {{"__gc", release}, {NULL, NULL}};
    static const luaL_Reg functions[] = {
        {"build", build}, {"set_layout", set_layout}, {"launch", launch}, {NULL, NULL}};
    pl_cl_register_type(L, METATABLE, metamethods, NULL);
    luaL_setfuncs(L, functions, 0);
}
