/* Running a task graph. A task's action is prepared here, before any worker starts. */
#include <string.h>

#include "bind/graph.h"
#include "bind/kernels.h"
#include "bind/modules.h"
#include "bind/process.h"
#include "bind/workloads.h"
#include "dag/schedulers.h"
#include "lua/array.h"
#include "lua/call.h"
#include "lua/results.h"
#include "lua/team.h"
#include "workers/shared.h"
#include "workers/tasks.h"

#define METATABLE "parlab.core.action"

typedef enum { NOTHING, KERNEL, COMMAND } action_kind;

/* What a task does when its graph runs. */
typedef struct {
    union {
        pl_action base;
        pl_lua_task function;
    };
    action_kind kind;
    pl_status status;
    pl_error error;
    pl_workspace *workspaces; /* one for each worker, during a run */
    union {
        pl_call call;
        struct {
            pl_command command;
            pl_outcome outcome;
        };
    };
} action;

static action *push_action(lua_State *L, action_kind kind, bool (*run)(pl_action *, int),
                           int *index) {
    action *self = memset(lua_newuserdatauv(L, sizeof *self, 1), 0, sizeof *self);
    self->kind = kind;
    self->base.run = run;
    *index = lua_gettop(L);
    return self;
}

/* An action points into the values on the stack, so it keeps them all, by their indices. */
static int return_action(lua_State *L, int index) {
    int count = lua_gettop(L);
    lua_createtable(L, count, 0);
    for (int i = 1; i <= count; i++) {
        lua_pushvalue(L, i);
        lua_rawseti(L, -2, i);
    }
    lua_setiuservalue(L, index, 1);
    lua_settop(L, index);
    luaL_setmetatable(L, METATABLE);
    return 1;
}

static bool run_kernel(pl_action *base, int worker) {
    action *self = (action *)base;
    if (self->status != PL_OK) /* it could not be prepared */
        return false;
    self->call.job.workspace = &self->workspaces[worker];
    self->status = self->call.driver->run(&self->call.job, &self->error);
    return self->status == PL_OK;
}

static void push_kernel_result(lua_State *L, const action *self) {
    if (self->call.out == 0) {
        pl_push_scalar(L, self->call.plan.result.dtype, self->call.job.result);
        return;
    }
    lua_getiuservalue(L, 1, 1);
    lua_rawgeti(L, -1, self->call.out);
}

/* kernel(fn, number, arguments..., options) */
static int kernel(lua_State *L) {
    pl_args args = {L, luaL_checkstring(L, 1)};
    int options = pl_options_index(pl_check_kernel(L, 2), 3);
    luaL_checkstack(L, options + LUA_MINSTACK, NULL);
    lua_settop(L, options);
    int index;
    action *self = push_action(L, KERNEL, run_kernel, &index);
    self->status = pl_check_call(args, pl_check_kernel(L, 2), 3, &self->call, &self->error);
    return return_action(L, index);
}

/* launch(fn, driver, arguments...), for a kernel that is not in the table, and has no options */
static int launch(lua_State *L) {
    pl_args args = {L, luaL_checkstring(L, 1)};
    luaL_checktype(L, 2, LUA_TLIGHTUSERDATA);
    int index;
    action *self = push_action(L, KERNEL, run_kernel, &index);
    self->call.driver = lua_touserdata(L, 2);
    self->status = self->call.driver->prepare(args, 3, NULL, &self->call, &self->error);
    return return_action(L, index);
}

static bool run_command(pl_action *base, int worker) {
    (void)worker;
    action *self = (action *)base;
    self->status = pl_run_command(&self->command, &self->outcome, &self->error);
    return self->status == PL_OK && self->outcome.exit_code == 0 && self->outcome.signal == 0 &&
           !self->outcome.timed_out && self->outcome.abandoned[0] == '\0';
}

/* command(fn, arguments, settings, { timeout, capture }) */
static int command(lua_State *L) {
    enum { ERROR_BYTES = 2048 };
    pl_args args = {L, luaL_checkstring(L, 1)};
    lua_settop(L, 4);
    int index;
    action *self = push_action(L, COMMAND, run_command, &index);
    self->command = pl_check_command(args, 2, ERROR_BYTES);
    return return_action(L, index);
}

static int lua_function(lua_State *L) {
    int index;
    push_action(L, NOTHING, pl_run_lua_task, &index);
    return return_action(L, index);
}

static bool succeed(pl_action *base, int worker) {
    (void)base, (void)worker;
    return true;
}

static int nothing(lua_State *L) {
    int index;
    push_action(L, NOTHING, succeed, &index);
    return return_action(L, index);
}

/* result(action) of a kernel or a command, once it has run */
static int result(lua_State *L) {
    const action *self = luaL_checkudata(L, 1, METATABLE);
    if (self->status != PL_OK)
        return pl_push_failure(L, &self->error);
    if (self->kind == KERNEL)
        push_kernel_result(L, self);
    else
        pl_push_outcome(L, &self->command, &self->outcome);
    return 1;
}

/* A device array belongs to one Lua state, so a worker gets its elements. */
static void push_download(pl_args args, const pl_call *call) {
    pl_error error;
    if (call->download(&call->job, pl_push_array(args, *call->job.out), &error) != PL_OK)
        pl_raise(args, "%s", error.message);
}

static void share_result(lua_State *L, int shared) {
    const action *self = lua_touserdata(L, -1);
    if (self->kind != KERNEL || !self->call.out || self->call.download != NULL)
        return;
    lua_getiuservalue(L, -1, 1);
    lua_rawgeti(L, -1, self->call.out);
    pl_add_shared(L, shared, self->call.job.out, -1);
    lua_pop(L, 2);
}

static void push_result_in_worker(pl_args args, const pl_action *parent, int shared) {
    const action *self = (const action *)parent;
    action_kind kind = self ? self->kind : NOTHING;
    if (kind == KERNEL && self->call.download != NULL)
        push_download(args, &self->call);
    else if (kind == KERNEL && self->call.out)
        pl_push_shared(args.L, shared, PL_SHARED_ARRAY, self->call.job.out);
    else if (kind == KERNEL)
        pl_push_scalar(args.L, self->call.plan.result.dtype, self->call.job.result);
    else if (kind == COMMAND && self->command.output.room > 0)
        lua_pushlstring(args.L, self->command.output.bytes, self->command.output.length);
    else
        lua_pushnil(args.L);
}

static int release_workspaces(lua_State *L) {
    pl_workspace *all = lua_touserdata(L, 1);
    for (size_t i = 0; i < lua_rawlen(L, 1) / sizeof *all; i++)
        pl_workspace_release(&all[i]);
    return 0;
}

/* They last until the binding returns, so that a worker's kernels need no fresh pages. */
static pl_workspace *push_workspaces(lua_State *L, int p) {
    size_t bytes = (size_t)p * sizeof(pl_workspace);
    pl_workspace *all = memset(lua_newuserdatauv(L, bytes, 0), 0, bytes);
    lua_pushcfunction(L, release_workspaces);
    pl_set_metafield(L, "__close");
    lua_toclose(L, -1);
    return all;
}

static pl_action *const *check_actions(pl_args args, int table, int32_t tasks,
                                       const pl_team *team) {
    lua_State *L = args.L;
    luaL_checktype(L, table, LUA_TTABLE);
    pl_workspace *workspaces = push_workspaces(L, team->p);
    size_t bytes = (size_t)tasks * sizeof(pl_action *);
    pl_action **actions = memset(pl_push_room(args, (double)bytes, "the graph"), 0, bytes);
    for (lua_pushnil(L); lua_next(L, table); lua_pop(L, 1)) {
        action *each = luaL_checkudata(L, -1, METATABLE);
        each->workspaces = workspaces;
        if (each->kind == KERNEL)
            each->call.team.stop = team->stop;
        else if (each->kind == COMMAND)
            each->command.stop = team->stop;
        actions[pl_check_integer(args, -2, "a task's number", 1, tasks) - 1] = &each->base;
    }
    return actions;
}

static void set_tasks_of_fate(lua_State *L, const char *key, const pl_execution *done,
                              pl_fate fate) {
    lua_newtable(L);
    for (pl_task t = 0, count = 0; t < done->graph->tasks; t++)
        if (done->fates[t] == fate)
            pl_set_item(L, ++count, t + 1);
    lua_setfield(L, -2, key);
}

/* run(fn, graph, p, seconds for each unit of cost, four as for pl_execute_with_lua, memory) */
static int run(lua_State *L) {
    pl_args args;
    const pl_graph *graph = pl_check_graph(L, &args);
    size_t tasks = (size_t)graph->tasks;
    lua_settop(L, 9);
    pl_watch watch;
    pl_team team = {pl_run_pthreads, pl_check_workers(args, 3),
                    .stop = pl_watch_for_interrupt(L, &watch)};
    team.profile = pl_choose_profile(L, team.p, false);
    pl_execution execution = {graph, .seconds_per_cost =
                                         pl_check_number(args, 4, "scale", PL_NON_NEGATIVE)};
    execution.memory = pl_check_memory(args, 9, graph, team.p);
    execution.actions = check_actions(args, 5, graph->tasks, &team);
    execution.times = pl_push_schedule(args, graph);
    int packed = lua_gettop(L);
    execution.fates = memset(pl_push_room(args, (double)tasks, "the graph"), PL_SKIPPED, tasks);
    pl_error error;
    luaL_checktype(L, 6, LUA_TTABLE);
    luaL_checktype(L, 7, LUA_TTABLE);
    lua_pushnil(L);
    pl_task_results others = {share_result, push_result_in_worker};
    pl_status status = lua_next(L, 7)
                           ? pl_execute_with_lua(args, 5, others, &execution, &team, &error)
                           : pl_execute(&execution, &team, &error);
    if (status != PL_OK)
        return pl_report_failure(args, status, &error);
    lua_newtable(L);
    pl_set_number(L, "makespan", execution.times.makespan);
    set_tasks_of_fate(L, "failed", &execution, PL_FAILED);
    set_tasks_of_fate(L, "skipped", &execution, PL_SKIPPED);
    lua_pushvalue(L, packed);
    lua_setfield(L, -2, "packed");
    return 1;
}

/* unpack(fn, graph, packed): the lists of times take longer to make than empty tasks to run. */
static int unpack(lua_State *L) {
    pl_args args;
    const pl_graph *graph = pl_check_graph(L, &args);
    pl_schedule times = pl_to_schedule(L, 3, graph);
    lua_newtable(L);
    pl_set_schedule(L, &times, graph);
    return 1;
}

/* predict(fn, graph, p, memory) */
static int predict(lua_State *L) {
    pl_args args;
    pl_graph shared_memory = *pl_check_graph(L, &args);
    shared_memory.processors = 0;
    shared_memory.next.delay = shared_memory.previous.delay = NULL;
    pl_watch watch;
    pl_problem problem = {&shared_memory, pl_check_workers(args, 3),
                          .stop = pl_watch_for_interrupt(L, &watch)};
    problem.memory = pl_check_memory(args, 4, &shared_memory, problem.p);
    pl_schedule schedule = pl_push_schedule(args, &shared_memory);
    pl_check_graph_status(args, pl_schedule_critical_path(&problem, &schedule));
    lua_pushnumber(L, schedule.makespan);
    return 1;
}

void pl_open_execution(lua_State *L) {
    static const luaL_Reg functions[] = {
        {"kernel", kernel}, {"command", command}, {"lua", lua_function}, {"nothing", nothing},
        {"result", result}, {"run", run},         {"unpack", unpack},    {"predict", predict},
        {"launch", launch}, {NULL, NULL},
    };
    luaL_newmetatable(L, METATABLE);
    lua_pop(L, 1);
    luaL_newlib(L, functions);
}
