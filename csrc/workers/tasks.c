/* The job is the tasks' names, and then their functions. A result stays, packed, in the state that
 * made it. */
#include "workers/tasks.h"

#include "workers/changes.h"
#include "workers/reload.h"
#include "workers/unpack.h"

typedef struct pl_lua_tasks {
    pl_execution *execution;
    pl_region *region;
    pl_task_results others;
} pl_lua_tasks;

/* NULL if the task is no function. */
static pl_lua_task *function_of(const pl_execution *execution, pl_task task) {
    pl_action *action = execution->actions[task];
    return action != NULL && action->run == pl_run_lua_task ? (pl_lua_task *)action : NULL;
}

/* Pushes the parents' results by their names, and a list of what was made for each. */
static void push_inputs(pl_state *state, const pl_lua_task *self) {
    lua_State *L = state->L;
    const pl_graph *graph = self->all->execution->graph;
    lua_newtable(L);
    lua_newtable(L);
    int inputs = lua_gettop(L) - 1, made = inputs + 1;
    PL_EACH_LINK (link, graph->previous, self->task) {
        pl_task task = graph->previous.task[link];
        const pl_lua_task *parent = function_of(self->all->execution, task);
        pl_push_job_value(state, task);
        if (parent != NULL) {
            pl_unpack_reply(&state->job, parent->result);
            lua_insert(L, -2);
            lua_rawseti(L, made, task + 1);
        } else {
            self->all->others.push(state->job.args, self->all->execution->actions[task], PL_SHARED);
        }
        lua_rawset(L, inputs);
    }
}

/* `made` is that list, and `returned` has what went into the task's result as its keys. */
static void check_inputs(pl_state *state, const pl_lua_task *self, int made, int returned) {
    lua_State *L = state->L;
    for (lua_pushnil(L); lua_next(L, made); lua_pop(L, 1)) {
        pl_task task = (pl_task)lua_tointeger(L, -2) - 1;
        pl_packed result = function_of(self->all->execution, task)->result;
        pl_unpacker input = pl_start_unpacking(state->job.args, result, PL_SHARED, lua_gettop(L));
        pl_refuse_changed_input(&input, returned);
    }
}

/* Of the value at the top. Returns the stack index of a table whose keys are all that it holds. */
static int keep_result(pl_state *state, pl_lua_task *self) {
    int value = lua_gettop(state->L);
    pl_packer packer = pl_start_reply(&state->job, PL_PASS_ON);
    pl_pack(&packer, value, "the result");
    pl_packed result = pl_end_packing(&packer);
    lua_pushvalue(state->L, packer.records.slot);
    lua_rawseti(state->L, PL_KEPT, self->task + 1);
    self->result = result;
    return packer.numbers;
}

static int call_function(lua_State *L) {
    enum { INPUTS = PL_CONTEXT + 1, MADE, RESULT, MESSAGE };
    pl_state *state = pl_state_of(L);
    pl_lua_task *self = lua_touserdata(L, PL_CONTEXT);
    push_inputs(state, self);
    pl_push_job_value(state, (int64_t)self->all->execution->graph->tasks + self->task);
    lua_pushvalue(L, INPUTS);
    pl_push_job_value(state, self->task);
    lua_call(L, 2, 2);
    if (lua_isnil(L, RESULT) && !lua_isnil(L, MESSAGE))
        lua_error(L);
    lua_settop(L, RESULT);
    int returned = keep_result(state, self);
    if (!state->region->scratch)
        check_inputs(state, self, MADE, returned);
    return 0;
}

static int keep_failure(lua_State *L) {
    pl_state *state = pl_state_of(L);
    pl_lua_task *self = lua_touserdata(L, PL_CONTEXT);
    self->result = (pl_packed){0};
    if (lua_type(L, PL_CONTEXT + 1) != LUA_TSTRING)
        pl_unpack_reply(&state->job, state->result);
    luaL_tolstring(L, -1, NULL);
    keep_result(state, self);
    return 0;
}

static int check_last_task(lua_State *L) {
    pl_check_between_tasks(&pl_state_of(L)->job);
    return 0;
}

/* What that finds is no failure of this task, so it waits for the end of the run. */
static int keep_refusal(lua_State *L) {
    pl_keep_refusal(L);
    return 0;
}

bool pl_run_lua_task(pl_action *action, int worker) {
    pl_lua_task *self = (pl_lua_task *)action;
    pl_state *state = self->all->region->states[worker];
    if (state->has_begun && !state->has_refused && !pl_call_worker(state, check_last_task, NULL))
        pl_handle_worker_error(state, keep_refusal, NULL);
    if (pl_call_worker(state, call_function, self))
        return true;
    if (state->has_begun)
        pl_handle_worker_error(state, keep_failure, self);
    return false;
}

static void join_actions(pl_lua_tasks *self, int actions) {
    lua_State *L = self->region->args.L;
    for (pl_task t = 0; t < self->execution->graph->tasks; t++) {
        pl_lua_task *function = function_of(self->execution, t);
        if (function != NULL) {
            function->all = self;
            function->task = t;
        } else if (self->execution->actions[t] != NULL) {
            lua_rawgeti(L, actions, t + 1);
            self->others.share(L, self->region->shared);
            lua_pop(L, 1);
        }
    }
}

static void store_results(const pl_lua_tasks *self, int into) {
    pl_args args = self->region->args;
    for (pl_task t = 0; t < self->execution->graph->tasks; t++) {
        const pl_lua_task *action = function_of(self->execution, t);
        if (action == NULL)
            continue;
        if (action->result.bytes != NULL) {
            pl_unpacker result = pl_open_reply(self->region, action->result);
            pl_unpack(&result, 0);
            lua_remove(args.L, -2);
        } else {
            lua_pushliteral(args.L, "not enough memory");
        }
        lua_rawseti(args.L, into, t + 1);
    }
}

pl_status pl_execute_with_lua(pl_args args, int actions, pl_task_results others,
                              pl_execution *execution, const pl_team *team, pl_error *error) {
    int names = actions + 1, functions = actions + 2, scratch = actions + 3;
    pl_packer job;
    pl_lua_tasks self = {execution,
                         pl_open_region(args, pl_find_pool(args.L), team->p, false, &job), others};
    self.region->scratch = lua_toboolean(args.L, scratch);
    join_actions(&self, actions);
    pl_pack_list(&job, names, execution->graph->tasks, "the names");
    pl_pack_list(&job, functions, execution->graph->tasks, "the function");
    pl_status status = pl_start_region(self.region, &job, error);
    if (status != PL_OK)
        return status;
    status = pl_execute(execution, team, error);
    pl_stop_region(self.region);
    if (status != PL_OK)
        return status;
    pl_raise_region_failure(self.region);
    bool all_succeeded = true;
    for (pl_task t = 0; t < execution->graph->tasks; t++)
        all_succeeded = all_succeeded && execution->fates[t] == PL_SUCCEEDED;
    if (all_succeeded)
        pl_check_copies(self.region);
    store_results(&self, functions);
    return PL_OK;
}
