/* pl.kernels: one function for each kernel. */
#include "base/clock.h"
#include "bind/job.h"
#include "bind/modules.h"
#include "bind/workloads.h"
#include "lua/results.h"
#include "lua/team.h"

static int run_kernel(lua_State *L) {
    pl_args args = {L, lua_tostring(L, lua_upvalueindex(2))};
    pl_call call;
    pl_check_call(args, lua_touserdata(L, lua_upvalueindex(1)), 1, &call);
    call.team.profile = pl_choose_profile(L, call.team.p, call.profile);

    pl_error error;
    double start = call.profile ? pl_clock() : 0;
    pl_status status = pl_run_kernel(call.kernel, call.variant, &call.job, &error);
    if (status != PL_OK)
        return pl_report_failure(args, status, &error);

    if (call.profile) {
        lua_pushvalue(L, call.profile);
        if (call.set_profile != NULL)
            call.set_profile(L, &call, pl_clock() - start);
        else
            pl_set_profile(L, &call.team, pl_clock() - start, 1);
        pl_set_work(L, pl_work_done(call.kernel, &call.job, &call.plan));
    }
    if (call.out)
        lua_pushvalue(L, call.out);
    else
        pl_push_scalar(L, call.plan.result.dtype, call.job.result);
    if (call.kernel->measure_result == NULL)
        return 1;
    lua_pushnumber(L, call.job.result.real);
    return 2;
}

void pl_list_kernel_function(lua_State *L, lua_Integer number) {
    const pl_kernel *kernel = pl_find_kernel(L, number);
    lua_pushlightuserdata(L, (void *)kernel);
    lua_pushfstring(L, "pl.kernels.%s", kernel->name);
    lua_pushcclosure(L, run_kernel, 2);
    lua_setfield(L, -2, kernel->name);
}

void pl_open_kernels(lua_State *L) {
    pl_end_threads_on_close(L);
    lua_newtable(L);
    for (lua_Integer number = 1; pl_find_kernel(L, number); number++)
        pl_list_kernel_function(L, number);
}
