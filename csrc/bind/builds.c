/* Builds: the files that their recorder needs, and their time in their tools' order. */
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "bind/graph.h"
#include "bind/modules.h"
#include "dag/as_built.h"
#include "lua/interrupt.h"
#include "lua/results.h"
#include "recorder/log.h"

#define METATABLE "parlab.recorder_files"

enum { LOG, LIBRARY, FILES };

static int close_files(lua_State *L) {
    int *files = luaL_checkudata(L, 1, METATABLE);
    for (int i = 0; i < FILES; i++) {
        if (files[i] >= 0)
            close(files[i]);
        files[i] = -1;
    }
    return 0;
}

static void push_path(lua_State *L, int file) {
    lua_pushfstring(L, "/proc/%d/fd/%d", (int)getpid(), file);
}

/* The log is in memory, so nothing is left behind however this process ends. */
static int open_recorder(lua_State *L) {
    const char *library = pl_check_string((pl_args){L, "pl.build"}, 1, "library");
    int *files = lua_newuserdatauv(L, FILES * sizeof *files, 0);
    files[LOG] = files[LIBRARY] = -1;
    pl_set_finalizer(L, METATABLE, close_files);
    files[LOG] = memfd_create(PL_BUILD_LOG_NAME, MFD_CLOEXEC);
    files[LIBRARY] = files[LOG] >= 0 ? open(library, O_RDONLY | O_CLOEXEC) : -1;
    char path[PATH_MAX];
    if (files[LIBRARY] < 0 || realpath(library, path) == NULL) {
        pl_error error;
        pl_fail_system(&error, errno, "cannot prepare the recorder %s", library);
        return pl_push_failure(L, &error);
    }
    push_path(L, files[LOG]);
    if (strpbrk(path, " :") == NULL) /* LD_PRELOAD cannot quote these */
        lua_pushstring(L, path);
    else
        push_path(L, files[LIBRARY]);
    return 3;
}

/* Pushes one of the lists in the table at index 2, and returns its stack index. */
static int push_list(pl_args args, const char *key, int32_t *count) {
    if (pl_push_option(args.L, 2, key) != LUA_TTABLE)
        pl_raise_expected(args, -1, key, "a table");
    *count = (int32_t)(pl_list_length(args.L, -1) & INT32_MAX);
    return lua_gettop(args.L);
}

static int32_t integer_at(pl_args args, int list, int64_t index, int32_t least, int32_t most) {
    lua_rawgeti(args.L, list, index + 1);
    int32_t value = (int32_t)pl_check_integer(args, -1, "a number in graph.build", least, most);
    lua_pop(args.L, 1);
    return value;
}

static double number_at(pl_args args, int list, int64_t index) {
    lua_rawgeti(args.L, list, index + 1);
    double value = pl_check_number(args, -1, "a cost in graph.build", PL_FINITE);
    lua_pop(args.L, 1);
    return value;
}

#define PUSH_ARRAY(args, count, type)                                                              \
    ((type *)pl_push_room(args, (double)(count) * sizeof(type), "the build"))

/* Each run is four numbers of its list. */
static void check_runs(pl_args args, pl_build *build) {
    int list = push_list(args, "runs", &build->run_count);
    build->run_count /= 4;
    luaL_argcheck(args.L, build->run_count > 0, 2, "no runs");
    pl_tool_run *runs = PUSH_ARRAY(args, build->run_count, pl_tool_run);
    for (int64_t i = 0; i < build->run_count; i++) {
        runs[i].order = integer_at(args, list, 4 * i, PL_BY_RANK, PL_BY_EAGER_WALK);
        runs[i].end = integer_at(args, list, 4 * i + 1, i > 0 ? runs[i - 1].end + 1 : 1, 1 << 30);
        runs[i].jobserver = integer_at(args, list, 4 * i + 2, 1, build->run_count) - 1;
        runs[i].jobs = integer_at(args, list, 4 * i + 3, 0, INT32_MAX);
    }
    build->runs = runs;
    build->target_count = runs[build->run_count - 1].end;
}

static void check_pools(pl_args args, pl_build *build) {
    int list = push_list(args, "depths", &build->pool_count);
    int32_t *depths = PUSH_ARRAY(args, build->pool_count, int32_t);
    for (int32_t i = 0; i < build->pool_count; i++)
        depths[i] = integer_at(args, list, i, 1, INT32_MAX);
    build->depths = depths;
}

/* Each target is four numbers of its list, with a cost, a lead and a load in others. */
static void check_targets(pl_args args, pl_build *build) {
    int32_t unused, edges;
    int list = push_list(args, "targets", &unused), costs = push_list(args, "costs", &unused);
    int loads = push_list(args, "loads", &unused), after = push_list(args, "after", &edges);
    int leads = push_list(args, "leads", &unused);
    pl_target *targets = PUSH_ARRAY(args, build->target_count, pl_target);
    int32_t *prerequisites = PUSH_ARRAY(args, edges, int32_t);
    bool *is_called = PUSH_ARRAY(args, build->run_count, bool);
    memset(is_called, 0, (size_t)build->run_count);
    for (int32_t i = 0, run = 0, first = 0, edge = 0; i < build->target_count; i++) {
        if (i == build->runs[run].end)
            first = build->runs[run++].end;
        int64_t at = 4 * (int64_t)i;
        targets[i] = (pl_target){.cost = number_at(args, costs, i),
                                 .lead = number_at(args, leads, i),
                                 .load = number_at(args, loads, i),
                                 .end = integer_at(args, list, at, edge, edges),
                                 .rank = integer_at(args, list, at + 1, 0, INT32_MAX),
                                 .pool = integer_at(args, list, at + 2, 0, build->pool_count) - 1,
                                 .calls = integer_at(args, list, at + 3, 0, run) - 1};
        for (; edge < targets[i].end; edge++)
            prerequisites[edge] = integer_at(args, after, edge, first + 1, i) - 1;
        if (targets[i].calls >= 0) {
            luaL_argcheck(args.L, !is_called[targets[i].calls], 2, "a run is called twice");
            is_called[targets[i].calls] = true;
        }
    }
    build->targets = targets;
    build->prerequisites = prerequisites;
}

/* as_built(fn, { runs, depths, targets, costs, leads, loads, after }, p) */
static int as_built(lua_State *L) {
    pl_args args = {L, luaL_checkstring(L, 1)};
    luaL_checktype(L, 2, LUA_TTABLE);
    int32_t p = (int32_t)pl_check_integer(args, 3, "p", 1, INT32_MAX);
    pl_build build;
    check_runs(args, &build);
    check_pools(args, &build);
    check_targets(args, &build);
    pl_watch watch;
    double time;
    pl_check_graph_status(args,
                          pl_time_as_built(&build, p, pl_watch_for_interrupt(L, &watch), &time));
    lua_pushnumber(L, time);
    return 1;
}

void pl_open_builds(lua_State *L) {
    static const luaL_Reg functions[] = {
        {"open_recorder", open_recorder}, {"as_built", as_built}, {NULL, NULL}};
    luaL_newlib(L, functions);
}
