#include "bind/job.h"

#include <string.h>

#include "base/isa.h"
#include "bind/modules.h"
#include "bind/offload.h"
#include "bind/settings.h"
#include "bind/workloads.h"
#include "lua/array.h"
#include "lua/results.h"
#include "lua/team.h"

static const char *const team_options[] = {"p", "backend", "variant", "pin", "profile"};

static _Noreturn void raise_unknown_option(pl_args args, const pl_kernel *kernel, int options) {
    const char *known[PL_COUNT(team_options) + PL_COUNT(kernel->options)];
    memcpy(known, team_options, sizeof team_options);
    memcpy(known + PL_COUNT(team_options), kernel->options, sizeof kernel->options);
    pl_check_options(args, options, known);
    pl_raise(args, "unknown option");
}

static const pl_variant *check_variant(pl_args args, const pl_kernel *kernel) {
    const char *names[PL_COUNT(kernel->variants)];
    for (size_t i = 0; i < PL_COUNT(names); i++)
        names[i] = kernel->variants[i].name;
    return &kernel->variants[pl_check_choice(args, -1, "variant", names)];
}

/* Moves the value at the top below its key, where it stays, and returns its index. */
static int keep(lua_State *L) {
    lua_pushvalue(L, -1);
    lua_insert(L, -3);
    return lua_gettop(L) - 2;
}

static bool read_team_option(pl_args args, const char *key, pl_call *call, bool *pin) {
    if (strcmp(key, "p") == 0) {
        call->team.p = pl_check_workers(args, -1);
    } else if (strcmp(key, "backend") == 0) {
        call->team.backend = pl_check_backend(args, -1);
    } else if (strcmp(key, "variant") == 0) {
        call->variant = check_variant(args, call->kernel);
    } else if (strcmp(key, "pin") == 0) {
        *pin = pl_check_flag(args, -1, key);
    } else if (strcmp(key, "profile") == 0) {
        if (!lua_istable(args.L, -1))
            pl_raise_expected(args, -1, key, "a table to fill");
        call->profile = keep(args.L);
    } else {
        return false;
    }
    return true;
}

/* A scheme's name, or a partition from pl.partition.grid, whose userdata is kept. */
static void read_partition(pl_args args, pl_call *call) {
    lua_State *L = args.L;
    call->is_partitioned = true;
    if (!lua_istable(L, -1)) {
        call->job.grid_scheme =
            (pl_grid_scheme)pl_check_choice(args, -1, "partition", pl_grid_scheme_names);
        return;
    }
    lua_getfield(L, -1, "handle");
    call->job.grid = luaL_testudata(L, -1, PL_GRID_METATABLE);
    if (call->job.grid == NULL)
        pl_raise_expected(args, -2, "partition", "a scheme's name or a pl.partition.grid");
    lua_replace(L, -2);
    keep(L);
}

static bool read_kernel_option(pl_args args, const char *key, pl_call *call) {
    const char *const *own = call->kernel->options;
    while (*own != NULL && strcmp(*own, key) != 0)
        own++;
    if (*own == NULL)
        return false;
    if (strcmp(key, "out") == 0) {
        call->job.out = pl_check_array(args, -1, key);
        call->out = keep(args.L);
    } else if (strcmp(key, "schedule") == 0) {
        call->team.scheme = (pl_scheme)pl_check_choice(args, -1, key, pl_scheme_names);
    } else if (strcmp(key, "chunk") == 0) {
        call->team.chunk = (int64_t)pl_check_number(args, -1, key, PL_COUNT_FROM_1);
    } else if (strcmp(key, "partition") == 0) {
        read_partition(args, call);
    } else {
        pl_read_setting(args, key, &call->job);
    }
    return true;
}

/* A partition picks the variant that runs on one, and a ready-made one also fixes p. */
static void follow_partition(pl_args args, pl_call *call) {
    const pl_variant *partitioned = call->kernel->variants;
    while (strcmp(partitioned->name, "partitioned") != 0)
        partitioned++;
    if (call->variant != NULL && call->variant != partitioned)
        pl_raise(args, "partition goes with the variant partitioned");
    call->variant = partitioned;
    if (call->job.grid == NULL)
        return;
    lua_Integer p = call->job.grid->down.p * call->job.grid->across.p;
    if (call->team.p != 0 && call->team.p != p)
        pl_raise(args, "p is %d, but the partition is for %I workers", call->team.p, p);
    lua_pushinteger(args.L, p);
    call->team.p = pl_check_workers(args, -1);
}

/* One walk over the keys that are there: a call must cost little beside starting its team. */
static void read_options(pl_args args, int options, pl_call *call) {
    lua_State *L = args.L;
    if (lua_isnoneornil(L, options))
        return;
    if (!lua_istable(L, options))
        pl_raise_expected(args, options, "options", "a table");
    bool pin = false;
    for (lua_pushnil(L); lua_next(L, options); lua_pop(L, 1)) {
        const char *key = lua_type(L, -2) == LUA_TSTRING ? lua_tostring(L, -2) : "";
        if (!read_team_option(args, key, call, &pin) && !read_kernel_option(args, key, call))
            raise_unknown_option(args, call->kernel, options);
    }
    if (call->team.chunk > 0 && !pl_takes_chunk(call->team.scheme))
        pl_raise(args, "chunk goes with the schedules block_cyclic, dynamic and guided");
    if (call->is_partitioned)
        follow_partition(args, call);
    if (pin)
        call->team.places = pl_push_places(L);
}

const pl_kernel *pl_check_kernel(lua_State *L, int index) {
    const pl_kernel *kernel = pl_find_kernel(L, luaL_checkinteger(L, index));
    luaL_argcheck(L, kernel != NULL, index, "no such kernel");
    return kernel;
}

void pl_check_call(pl_args args, const pl_kernel *kernel, int first, pl_call *call) {
    lua_State *L = args.L;
    *call = (pl_call){kernel, .job.steps = pl_max(1, kernel->default_steps),
                      .job.grid_scheme = PL_TILES, .team.backend = pl_run_pthreads,
                      .team.scheme = kernel->default_scheme};
    int count = 0;
    for (; kernel->inputs[count]; count++)
        call->job.in[count] = luaL_testudata(L, first + count, PARLAB_ARRAY_METATABLE);
    if (pl_is_offloaded(L, first, call)) {
        pl_check_offloaded_call(args, first, call);
        return;
    }
    for (int i = 0; i < count; i++)
        if (call->job.in[i] == NULL)
            pl_check_array(args, first + i, kernel->inputs[i]);
    if (count == 0)
        call->job.size = (int64_t)pl_check_number(args, first + count++, "n", PL_COUNT_FROM_0);
    read_options(args, first + count, call);
    if (call->variant == NULL)
        call->variant = kernel->variants;
    call->job.mode = call->variant->mode;
    call->job.native = kernel->native;
    if (kernel->native != NULL)
        pl_prepare_workload(args, &call->job);

    pl_error error;
    if (pl_check_isa(&error) != PL_OK || kernel->plan(&call->job, &call->plan, &error) != PL_OK)
        pl_raise(args, "%s", error.message);
    if (kernel->in_place) {
        call->job.out = pl_check_array(args, first, kernel->inputs[0]);
        call->out = first;
    } else if (call->job.out != NULL) {
        pl_check_out(args, kernel, &call->job, &call->plan);
    } else if (call->plan.result.rank > 0) {
        call->job.out = pl_push_array(args, call->plan.result);
        call->out = lua_gettop(L);
    }
    if (call->team.p == 0)
        call->team.p = call->team.backend == pl_run_serial ? 1 : pl_worthwhile_workers(&call->plan);
    call->job.team = &call->team;
    call->job.workspace = pl_push_workspace(L);
    call->team.stop = pl_watch_for_interrupt(L, &call->watch);
}

void pl_set_work(lua_State *L, pl_work work) {
    pl_set_count(L, "flops", work.flops);
    pl_set_count(L, "bytes", work.bytes);
    pl_set_count(L, "written", work.written);
}

int pl_report_failure(pl_args args, pl_status status, const pl_error *error) {
    if (status == PL_STOPPED)
        pl_raise_interrupted(args);
    if (status != PL_SYSTEM)
        pl_raise_kind(args, status == PL_NO_MEMORY ? PL_OUT_OF_MEMORY : PL_MISUSE, NULL,
                      error->message);
    return pl_push_failure(args.L, error);
}
