#include "bind/kernels.h"

#include "base/clock.h"
#include "bind/modules.h"
#include "bind/threads.h"
#include "bind/workloads.h"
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

/* Every call pays for this, so it tells a device array by its second user value first. */
static bool is_device_array(lua_State *L, int index) {
    if (lua_type(L, index) != LUA_TUSERDATA)
        return false;
    bool may_be = lua_getiuservalue(L, index, 2) != LUA_TNONE;
    lua_pop(L, 1);
    return may_be && luaL_testudata(L, index, PL_DEVICE_ARRAY_METATABLE) != NULL;
}

static bool wants_opencl(pl_args args, int first, int options) {
    static const char *const names[] = {"pthreads", "openmp", "serial", "opencl", NULL};
    enum { OPENCL = 3 };
    bool is_on_device = false;
    for (int index = first; index < options; index++)
        is_on_device |= is_device_array(args.L, index);
    bool wants = is_on_device;
    if (pl_push_option(args.L, options, "backend") != LUA_TNIL) {
        if (is_on_device)
            pl_check_choice(args, -1, "backend for a device array", names + OPENCL);
        wants = pl_check_choice(args, -1, "backend", names) == OPENCL;
    }
    lua_pop(args.L, 1);
    return wants;
}

pl_status pl_check_call(pl_args args, const pl_kernel *kernel, int first, pl_call *call,
                        pl_error *error) {
    lua_State *L = args.L;
    int options = pl_options_index(kernel, first);
    if (lua_gettop(L) < options)
        lua_settop(L, options);
    if (!wants_opencl(args, first, options))
        return pl_prepare_call(args, &pl_threads_driver, kernel, first, call, error);
    luaL_checkstack(L, 2 * LUA_MINSTACK, NULL);
    if (pl_load_opencl(L, error) != PL_OK)
        return PL_SYSTEM;
    lua_getfield(L, -1, "driver");
    luaL_checktype(L, -1, LUA_TLIGHTUSERDATA);
    return pl_prepare_call(args, lua_touserdata(L, -1), kernel, first, call, error);
}

static int run_kernel(lua_State *L) {
    pl_args args = {L, lua_tostring(L, lua_upvalueindex(2))};
    const pl_kernel *kernel = lua_touserdata(L, lua_upvalueindex(1));
    pl_call call;
    pl_error error;
    pl_status status = pl_check_call(args, kernel, 1, &call, &error);
    if (status != PL_OK)
        return pl_report_failure(args, status, &error);
    call.team.profile = pl_choose_profile(L, call.team.p, call.profile);

    double start = call.profile ? pl_clock() : 0;
    status = call.driver->run(&call.job, &error);
    if (status != PL_OK)
        return pl_report_failure(args, status, &error);

    if (call.profile) {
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

void pl_list_kernel(lua_State *L, const pl_kernel *kernel) {
    lua_pushlightuserdata(L, (void *)kernel);
    lua_pushfstring(L, "pl.kernels.%s", kernel->name);
    lua_pushcclosure(L, run_kernel, 2);
    lua_setfield(L, -2, kernel->name);
}

void pl_open_kernels(lua_State *L) {
    pl_end_threads_on_close(L);
    lua_newtable(L);
    const pl_kernel *kernel;
    for (lua_Integer number = 1; (kernel = pl_find_kernel(L, number)) != NULL; number++)
        pl_list_kernel(L, kernel);
}
