/* Timed runs of kernels, for pl.measure. */
#include <math.h>
#include <string.h>

#include "base/clock.h"
#include "bind/job.h"
#include "bind/modules.h"
#include "bind/workloads.h"
#include "lua/array.h"
#include "lua/results.h"
#include "lua/team.h"

static void set_outcome(lua_State *L, const pl_call *call, int64_t repeats) {
    double footprint = pl_footprint(call->kernel, &call->job);
    pl_plan done = call->plan;
    done.work = pl_work_done(call->kernel, &call->job, &call->plan);
    pl_set_flag(L, "memory_bound", pl_is_memory_bound(&done, footprint));
    lua_newtable(L);
    pl_set_work(L, done.work);
    pl_set_number(L, "footprint", footprint);
    pl_set_number(L, "regions", (double)call->team.profile->regions / (double)repeats);
    lua_setfield(L, -2, "work");
    pl_push_workspace(L); /* while the caller holds on to it, no run has to allocate it again */
    lua_setfield(L, -2, "workspace");
    if (call->out) {
        lua_pushvalue(L, call->out);
        lua_setfield(L, -2, "out");
    }
}

/* shape(index, array) makes random elements a typical input. */
static int shape(lua_State *L) {
    const pl_kernel *kernel = pl_check_kernel(L, 1);
    if (kernel->shape_input != NULL)
        kernel->shape_input(pl_check_array((pl_args){L, "pl.measure"}, 2, "the input"));
    return 0;
}

/* Adds the runs' wall and processor seconds. A kernel that changes its input gets a new one for
 * each run, between the timings. */
static pl_status time_runs(pl_call *call, int64_t repeats, double *seconds, double *cpu,
                           pl_error *error) {
    int64_t batch = call->kernel->in_place ? 1 : repeats;
    pl_status status = PL_OK;
    for (int64_t done = 0; done < repeats && status == PL_OK; done += batch) {
        if (call->kernel->in_place)
            pl_array_fill_random(call->job.out, PL_STUDY_SEED);
        double cpu_start = pl_cpu_clock(), start = pl_clock();
        for (int64_t i = 0; i < batch && status == PL_OK; i++)
            status = pl_run_kernel(call->kernel, call->variant, &call->job, error);
        *seconds += pl_clock() - start;
        *cpu += pl_cpu_clock() - cpu_start;
    }
    return status;
}

/* run(index, { repeats, limit, verify, fresh }, inputs..., options) */
static int run(lua_State *L) {
    pl_args args = {L, "pl.measure"};
    int64_t repeats = (int64_t)pl_number_option(args, 2, "repeats", PL_COUNT_FROM_1, 1);
    double limit = pl_number_option(args, 2, "limit", PL_POSITIVE_OR_HUGE, INFINITY);
    bool verify = pl_flag_option(args, 2, "verify"), fresh = pl_flag_option(args, 2, "fresh");
    pl_call call;
    pl_check_call(args, pl_check_kernel(L, 1), 3, &call);
    call.team.profile = pl_push_profile(L, call.team.p);

    /* This touches a fresh result's pages, and keeps an earlier result from passing for this one.
     */
    if ((verify || fresh) && call.out)
        memset(call.job.out->data, 0xFF, pl_array_bytes(call.job.out));

    pl_error error;
    double seconds = 0, cpu = 0;
    call.watch.deadline = pl_clock() + limit;
    pl_status status = time_runs(&call, repeats, &seconds, &cpu, &error);
    call.watch.deadline = INFINITY;
    if (status == PL_STOPPED && !pl_was_interrupted(&call.watch))
        status = pl_fail(&error, PL_SYSTEM, "timed out after %.3g s", limit);
    if (status == PL_OK && verify && call.kernel->verify)
        status = call.kernel->verify(&call.job, &error);
    if (status != PL_OK)
        return pl_report_failure(args, status, &error);
    lua_newtable(L);
    pl_set_profile(L, &call.team, seconds, (double)repeats);
    if (call.set_profile != NULL)
        call.set_profile(L, &call, seconds / (double)repeats);
    pl_set_number(L, "cpu", cpu / (double)repeats);
    set_outcome(L, &call, repeats);
    return 1;
}

/* record(p) */
static int record(lua_State *L) {
    pl_start_recording(L, (int)pl_max(1, pl_min(luaL_checkinteger(L, 1), PL_MOST_WORKERS)));
    return 0;
}

/* add_recording(run) */
static int add_recording(lua_State *L) {
    double seconds = pl_number_option((pl_args){L, "pl.measure"}, 1, "time", PL_POSITIVE, 0);
    lua_settop(L, 1);
    pl_set_recording(L, seconds);
    return 1;
}

void pl_list_kernel_description(lua_State *L, lua_Integer number) {
    const pl_kernel *kernel = pl_find_kernel(L, number);
    lua_newtable(L);
    pl_set_string(L, "name", kernel->name);
    pl_set_string(L, "dtype", pl_dtype_names[kernel->default_dtype]);
    pl_set_flag(L, "in_place", kernel->in_place);
    pl_set_integer(L, "rank", kernel->rank);
    pl_set_integer(L, "work_exponent", kernel->work_exponent);
    if (kernel->default_n > 0)
        pl_set_integer(L, "default_n", kernel->default_n);
    pl_push_words(L, kernel->inputs);
    lua_setfield(L, -2, "inputs");
    pl_push_words(L, kernel->options);
    lua_setfield(L, -2, "options");
    lua_newtable(L);
    for (int i = 0; kernel->variants[i].name; i++) {
        lua_pushstring(L, kernel->variants[i].name);
        lua_rawseti(L, -2, i + 1);
    }
    lua_setfield(L, -2, "variants");
    lua_rawseti(L, -2, number);
}

void pl_open_trials(lua_State *L) {
    static const luaL_Reg functions[] = {{"run", run},
                                         {"shape", shape},
                                         {"record", record},
                                         {"add_recording", add_recording},
                                         {NULL, NULL}};
    luaL_newlib(L, functions);
    lua_newtable(L);
    for (lua_Integer number = 1; pl_find_kernel(L, number); number++)
        pl_list_kernel_description(L, number);
    lua_setfield(L, -2, "kernels");
}
