#include "bind/kernels.h"

#include <stdio.h>
#include <string.h>

#include "base/clock.h"
#include "bind/modules.h"
#include "bind/threads.h"
#include "bind/workloads.h"
#include "lua/binding.h"
#include "lua/results.h"
#include "lua/team.h"

static bool is_installed(lua_State *L, const char *module) {
    if (lua_getglobal(L, "package") != LUA_TTABLE)
        return false;
    lua_getfield(L, -1, "searchpath");
    lua_pushstring(L, module);
    lua_getfield(L, -3, "cpath");
    return lua_pcall(L, 2, 1, 0) == LUA_OK && !lua_isnil(L, -1);
}

pl_status pl_load_opencl(lua_State *L, pl_error *error) {
    lua_getglobal(L, "require");
    lua_pushliteral(L, "parlab.opencl_core");
    if (lua_pcall(L, 1, 1, 0) == LUA_OK)
        return PL_OK;
    const char *reason = luaL_tolstring(L, -1, NULL);
    if (!is_installed(L, "parlab.opencl_core"))
        return pl_fail(error, PL_SYSTEM,
                       "parlab was built without OpenCL: install its headers and loader "
                       "(Debian and Ubuntu: ocl-icd-opencl-dev), and build parlab again");
    return pl_fail(error, PL_SYSTEM,
                   "cannot load the OpenCL back end. If the loader libOpenCL.so.1 is missing or "
                   "broken, install it (Debian and Ubuntu: ocl-icd-libopencl1). Lua says: %s",
                   reason);
}

/* Every call pays for this. Most arrays hold their elements, and so are larger than a device's. */
static bool is_device_array(lua_State *L, int index) {
    size_t bytes = lua_rawlen(L, index);
    return bytes > 0 && bytes < sizeof(parlab_array) + PARLAB_ALIGNMENT &&
           luaL_testudata(L, index, PL_DEVICE_ARRAY_METATABLE) != NULL;
}

static bool wants_opencl(pl_args args, const pl_kernel *kernel, int first) {
    bool wants = false;
    int options = pl_options_index(kernel, first);
    for (int index = first; index < options; index++)
        wants |= is_device_array(args.L, index);
    if (!lua_istable(args.L, options))
        return wants;
    /* The value stays on the stack, since popping it takes longer. */
    int type = lua_getfield(args.L, options, "backend");
    if (wants && type != LUA_TNIL)
        pl_check_choice(args, -1, "backend for a device array",
                        pl_opencl_backend.options[PL_OPENCL_BACKEND].choices);
    return wants || (type == LUA_TSTRING && strcmp(lua_tostring(args.L, -1), "opencl") == 0);
}

pl_status pl_check_call(pl_args args, const pl_kernel *kernel, int first, pl_call *call,
                        pl_error *error) {
    lua_State *L = args.L;
    if (!wants_opencl(args, kernel, first))
        return pl_prepare_call(args, &pl_threads_driver, kernel, first, call, error);
    luaL_checkstack(L, 2 * LUA_MINSTACK, NULL);
    if (lua_gettop(L) < pl_options_index(kernel, first))
        lua_settop(L, pl_options_index(kernel, first));
    if (pl_load_opencl(L, error) != PL_OK)
        return PL_SYSTEM;
    lua_getfield(L, -1, "driver");
    luaL_checktype(L, -1, LUA_TLIGHTUSERDATA);
    return pl_prepare_call(args, lua_touserdata(L, -1), kernel, first, call, error);
}

int pl_call_kernel(pl_args args, const pl_kernel *kernel, int first) {
    lua_State *L = args.L;
    pl_call call;
    pl_error error;
    pl_status status = pl_check_call(args, kernel, first, &call, &error);
    if (status != PL_OK)
        return pl_report_failure(args, status, &error);
    call.team.profile = pl_choose_profile(L, call.team.p, call.profile);

    double start = call.profile ? pl_clock() : 0;
    status = call.driver->run(&call.job, &error);
    if (status != PL_OK)
        return pl_report_failure(args, status, &error);

    if (call.profile) {
        call.team.p = (int)pl_max(1, call.team.profile->workers); /* a kernel may take fewer */
        lua_pushvalue(L, call.profile);
        call.driver->profile(L, &call, pl_clock() - start, 1);
        pl_set_work(L, pl_work_done(&call.job, &call.plan));
    }
    if (call.out)
        lua_pushvalue(L, call.out);
    else
        pl_push_scalar(L, call.plan.result.dtype, call.job.result);
    if (kernel->measure_result == NULL)
        return 1;
    lua_pushnumber(L, call.job.result.real);
    return 2;
}

int pl_call_compiled(pl_args args, const pl_kernel *kernel) {
    lua_State *L = args.L;
    int given = lua_gettop(L) - 1, count = kernel->compiled->parameter_count;
    if (given > count + 1)
        pl_raise(args, "it takes %d arguments and then its options, got %d values", count, given);
    luaL_checkstack(L, count + 1 - given + LUA_MINSTACK, NULL);
    lua_settop(L, count + 2);
    pl_binding_room room;
    lua_pushlightuserdata(L, &room);
    lua_replace(L, 1);
    return pl_call_kernel(args, kernel, 2);
}

/* The one upvalue of a kernel's function. */
typedef struct {
    const pl_kernel *kernel;
    char name[sizeof "pl.kernels." + 32];
} function;

static int run_kernel(lua_State *L) {
    const function *self = lua_touserdata(L, lua_upvalueindex(1));
    pl_args args = {L, self->name};
    if (self->kernel->compiled == NULL)
        return pl_call_kernel(args, self->kernel, 1);
    lua_pushnil(L);
    lua_insert(L, 1);
    return pl_call_compiled(args, self->kernel);
}

void pl_list_kernel(lua_State *L, const pl_kernel *kernel) {
    function *self = lua_newuserdatauv(L, sizeof *self, 0);
    self->kernel = kernel;
    (void)snprintf(self->name, sizeof self->name, "pl.kernels.%s", kernel->name);
    lua_pushcclosure(L, run_kernel, 1);
    lua_setfield(L, -2, kernel->name);
}

void pl_open_kernels(lua_State *L) {
    pl_end_threads_on_close(L);
    lua_newtable(L);
    const pl_kernel *kernel;
    for (lua_Integer number = 1; (kernel = pl_find_kernel(L, number)) != NULL; number++)
        pl_list_kernel(L, kernel);
}
