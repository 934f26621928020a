/* What lua/parlab/kernel builds on: the kernels' descriptions, and timed runs. */
#include <math.h>

#include "base/clock.h"
#include "bind/kernels.h"
#include "bind/modules.h"
#include "bind/workloads.h"
#include "kernels/placement.h"
#include "kernels/staging.h"
#include "kernels/timing.h"
#include "lua/array.h"
#include "lua/results.h"
#include "lua/team.h"

static const pl_kernel_backend *const backends[] = {&pl_threads_backend, &pl_opencl_backend,
                                                    &pl_mpi_backend};

/* check(fn, name, value) gives the value, with whole numbers as integers. */
static int check_option(lua_State *L) {
    const pl_option *option = lua_touserdata(L, lua_upvalueindex(1));
    lua_settop(L, 3);
    lua_pushvalue(L, 3);
    pl_setting value = pl_read_option((pl_args){L, luaL_checkstring(L, 1)}, option);
    if (option->type == PL_OPTION_PARTITION || option->type == PL_OPTION_OBJECT)
        lua_settop(L, 3);
    else
        pl_push_setting(L, option, value);
    return 1;
}

static void push_option(lua_State *L, const pl_option *option) {
    static const char *const types[] = {"flag",   "choice",   "integer",   "integer",
                                        "number", "fraction", "partition", "object"};
    lua_newtable(L);
    pl_set_string(L, "name", option->name);
    pl_set_string(L, "type", types[option->type]);
    pl_set_string(L, "help", option->help);
    if (option->choices != NULL)
        pl_set_words(L, "choices", option->choices);
    lua_pushlightuserdata(L, (void *)option);
    lua_pushcclosure(L, check_option, 1);
    lua_setfield(L, -2, "check");
}

/* By the names of the back ends that have the kernel. */
static void push_options(lua_State *L, const pl_kernel *kernel) {
    lua_newtable(L);
    for (size_t i = 0; i < PL_COUNT(backends); i++) {
        if (!pl_has_kernel(backends[i], kernel))
            continue;
        const pl_option *options[PL_MOST_OPTIONS + 1];
        pl_list_options(backends[i], kernel, options);
        lua_newtable(L);
        for (int j = 0; options[j] != NULL; j++) {
            push_option(L, options[j]);
            lua_rawseti(L, -2, j + 1);
        }
        lua_setfield(L, -2, backends[i]->name);
    }
}

/* describe(number or handle) gives nothing past the last kernel. */
static int describe(lua_State *L) {
    const pl_kernel *kernel =
        lua_isinteger(L, 1) ? pl_find_kernel(L, lua_tointeger(L, 1)) : pl_check_kernel(L, 1);
    if (kernel == NULL)
        return 0;
    lua_newtable(L);
    lua_pushvalue(L, 1);
    lua_setfield(L, -2, "number");
    pl_set_string(L, "name", kernel->name);
    pl_set_string(L, "dtype", pl_dtype_names[kernel->default_dtype]);
    pl_set_flag(L, "in_place", kernel->in_place);
    pl_set_flag(L, "shortens_result", kernel->shortens_result);
    pl_set_flag(L, "takes_out", kernel->traits & PL_TAKES_OUT);
    pl_set_flag(L, "has_residual", kernel->measure_result != NULL);
    pl_set_integer(L, "rank", kernel->rank);
    pl_set_integer(L, "work_exponent", kernel->work_exponent);
    if (kernel->default_n > 0)
        pl_set_integer(L, "default_n", kernel->default_n);
    if (kernel->hosted != NULL)
        pl_set_string(L, "args", kernel->hosted->args);
    pl_set_words(L, "inputs", kernel->inputs);
    lua_newtable(L);
    for (int i = 0; kernel->variants[i].name; i++) {
        lua_pushstring(L, kernel->variants[i].name);
        lua_rawseti(L, -2, i + 1);
    }
    lua_setfield(L, -2, "variants");
    push_options(L, kernel);
    lua_setfield(L, -2, "options");
    return 1;
}

/* input(shape, dtype, seed, fn, number) */
static int input(lua_State *L) {
    pl_args args = {L, luaL_checkstring(L, 4)};
    const pl_kernel *kernel = pl_check_kernel(L, 5);
    uint64_t seed = (uint64_t)luaL_checkinteger(L, 3);
    pl_fill_input(kernel, pl_push_array(args, pl_check_layout(args)), seed);
    return 1;
}

/* A study would time the staging, and its checks know no strides. */
static void require_contiguous(pl_args args, const pl_job *job) {
    if (pl_has_strides(job))
        pl_raise(args, "the arrays of a study must be contiguous: use a copy of the view");
}

/* verify(fn, number, result, inputs..., options) */
static int verify(lua_State *L) {
    pl_args args = {L, luaL_checkstring(L, 1)};
    pl_call call;
    pl_error error;
    pl_status status = pl_check_call(args, pl_check_kernel(L, 2), 4, &call, &error);
    require_contiguous(args, &call.job);
    if (lua_isinteger(L, 3))
        call.job.result.integer = lua_tointeger(L, 3);
    else if (lua_type(L, 3) == LUA_TNUMBER)
        call.job.result.real = lua_tonumber(L, 3);
    else
        call.job.out = pl_check_array(args, 3, "the result");
    if (status == PL_OK)
        status = call.job.kernel->verify(&call.job, &error);
    if (status != PL_OK)
        return pl_report_failure(args, status, &error);
    lua_pushboolean(L, true);
    return 1;
}

static void set_outcome(lua_State *L, const pl_call *call, int64_t repeats) {
    double footprint = pl_footprint(&call->job);
    pl_plan done = call->plan;
    done.work = pl_work_done(&call->job, &call->plan);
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

/* run(fn, number, { repeats, limit, verify }, inputs..., options) */
static int run(lua_State *L) {
    pl_args args = {L, luaL_checkstring(L, 1)};
    const pl_kernel *kernel = pl_check_kernel(L, 2);
    int64_t repeats = (int64_t)pl_number_option(args, 3, "repeats", PL_COUNT_FROM_1, 1);
    double limit = pl_number_option(args, 3, "limit", PL_POSITIVE_OR_HUGE, INFINITY);
    bool verifies = pl_flag_option(args, 3, "verify");
    pl_call call;
    pl_error error;
    bool has_out = pl_push_option(L, pl_options_index(kernel, 4), "out") != LUA_TNIL;
    pl_status status = pl_check_call(args, kernel, 4, &call, &error);
    if (status != PL_OK)
        return pl_report_failure(args, status, &error);
    require_contiguous(args, &call.job);
    call.team.profile = pl_push_profile(L, call.team.p);
    if (verifies || !has_out)
        pl_spoil_result(&call.job);

    if (call.driver->backend == &pl_threads_backend)
        status = pl_place_arrays(&call.job, &error);
    if (status != PL_OK)
        return pl_report_failure(args, status, &error);

    pl_seconds seconds = {0};
    call.watch.deadline = pl_clock() + limit;
    status = pl_time_job(&call.job, call.driver->run, repeats, &seconds, &error);
    call.watch.deadline = INFINITY;
    if (status == PL_STOPPED && !pl_was_interrupted(&call.watch))
        status = pl_fail(&error, PL_SYSTEM, "timed out after %.3g s", limit);
    if (status == PL_OK && verifies && kernel->verify != NULL && call.download == NULL)
        status = kernel->verify(&call.job, &error);
    if (status != PL_OK)
        return pl_report_failure(args, status, &error);
    lua_newtable(L);
    call.driver->profile(L, &call, seconds.wall, (double)repeats);
    pl_set_number(L, "cpu", seconds.cpu / (double)repeats);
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

static int load_opencl(lua_State *L) {
    pl_error error;
    return pl_load_opencl(L, &error) == PL_OK ? 1 : pl_push_failure(L, &error);
}

void pl_open_trials(lua_State *L) {
    static const luaL_Reg functions[] = {
        {"describe", describe},       {"input", input},
        {"verify", verify},           {"run", run},
        {"record", record},           {"add_recording", add_recording},
        {"load_opencl", load_opencl}, {NULL, NULL},
    };
    luaL_newlib(L, functions);
}
