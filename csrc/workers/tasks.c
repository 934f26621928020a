/* The job is the tasks' names, and then their functions. A result stays, as a parcel, in the state
 * that made it. */
#include "workers/tasks.h"

#include "lua/array.h"
#include "lua/results.h"
#include "workers/parcel/changes.h"
#include "workers/parcel/loans.h"

static pl_bound_action *action_of(const pl_execution *execution, pl_task task) {
    return (pl_bound_action *)execution->actions[task];
}

/* A device array belongs to one Lua state, so a worker gets its elements. */
static void push_download(pl_args args, const pl_call *call) {
    pl_error error;
    if (call->download_out(call, pl_push_array(args, *call->job.out), &error) != PL_OK)
        pl_raise(args, "%s", error.message);
}

/* Of a task that is no function. */
static void push_input(pl_state *state, const pl_bound_action *parent) {
    lua_State *L = state->L;
    pl_action_kind kind = parent ? parent->kind : PL_NOTHING;
    if (kind == PL_KERNEL && parent->call.download_out != NULL)
        push_download(state->job.args, &parent->call);
    else if (kind == PL_KERNEL && parent->call.out)
        pl_push_loan(L, PL_LOANS, PL_LENT_ARRAY, parent->call.job.out);
    else if (kind == PL_KERNEL)
        pl_push_scalar(L, parent->call.plan.result.dtype, parent->call.job.result);
    else if (kind == PL_COMMAND && parent->command.output.room > 0)
        lua_pushlstring(L, parent->command.output.bytes, parent->command.output.length);
    else
        lua_pushnil(L);
}

/* Pushes the parents' results by their names, and a list of what was made for each. */
static void push_inputs(pl_state *state, const pl_bound_action *self) {
    lua_State *L = state->L;
    const pl_graph *graph = self->all->execution->graph;
    lua_newtable(L);
    lua_newtable(L);
    int inputs = lua_gettop(L) - 1, made = inputs + 1;
    PL_EACH_LINK (link, graph->previous, self->task) {
        pl_task task = graph->previous.task[link];
        const pl_bound_action *parent = action_of(self->all->execution, task);
        pl_push_job_value(state, task);
        if (parent != NULL && parent->kind == PL_LUA) {
            pl_unpack_reply(&state->job, parent->result);
            lua_insert(L, -2);
            lua_rawseti(L, made, task + 1);
        } else {
            push_input(state, parent);
        }
        lua_rawset(L, inputs);
    }
}

/* `made` is that list, and `returned` has what went into the task's result as its keys. */
static void check_inputs(pl_state *state, const pl_bound_action *self, int made, int returned) {
    lua_State *L = state->L;
    for (lua_pushnil(L); lua_next(L, made); lua_pop(L, 1)) {
        pl_task task = (pl_task)lua_tointeger(L, -2) - 1;
        pl_parcel result = action_of(self->all->execution, task)->result;
        pl_unpacker input = pl_open_parcel(state->job.args, result, PL_LOANS, lua_gettop(L));
        pl_refuse_changed_input(&input, returned);
    }
}

/* Of the value at the top. Returns the stack index of a table whose keys are all that it holds. */
static int keep_result(pl_state *state, pl_bound_action *self) {
    int value = lua_gettop(state->L);
    pl_packer packer = pl_start_reply(&state->job, PL_PASS_ON);
    pl_pack(&packer, value, "the result");
    pl_parcel result = pl_seal_parcel(&packer);
    lua_pushvalue(state->L, packer.records.slot);
    lua_rawseti(state->L, PL_KEPT, self->task + 1);
    self->result = result;
    return packer.numbers;
}

static int call_function(lua_State *L) {
    enum { INPUTS = PL_CONTEXT + 1, MADE, RESULT, MESSAGE };
    pl_state *state = pl_state_of(L);
    pl_bound_action *self = lua_touserdata(L, PL_CONTEXT);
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
    pl_bound_action *self = lua_touserdata(L, PL_CONTEXT);
    self->result = (pl_parcel){0};
    if (lua_type(L, PL_CONTEXT + 1) != LUA_TSTRING)
        pl_unpack_reply(&state->job, state->result);
    luaL_tolstring(L, -1, NULL);
    keep_result(state, self);
    return 0;
}

bool pl_run_lua_task(pl_action *action, int worker) {
    pl_bound_action *self = (pl_bound_action *)action;
    pl_state *state = self->all->region->states[worker];
    if (pl_call_worker(state, call_function, self))
        return true;
    if (state->has_begun)
        pl_handle_worker_error(state, keep_failure, self);
    return false;
}

/* A kernel's array is lent too, for its children. */
static void join_actions(pl_lua_tasks *self, int arrays) {
    lua_State *L = self->region->args.L;
    for (pl_task t = 0; t < self->execution->graph->tasks; t++) {
        pl_bound_action *action = action_of(self->execution, t);
        if (action != NULL && action->kind == PL_LUA) {
            action->all = self;
            action->task = t;
        } else if (action != NULL && action->kind == PL_KERNEL && action->call.out &&
                   action->call.download_out == NULL) {
            lua_rawgeti(L, arrays, t + 1);
            lua_getiuservalue(L, -1, 1);
            lua_rawgeti(L, -1, action->call.out);
            pl_add_loan(L, self->region->loans, action->call.job.out, -1);
            lua_pop(L, 3);
        }
    }
}

static void store_results(const pl_lua_tasks *self, int into) {
    pl_args args = self->region->args;
    for (pl_task t = 0; t < self->execution->graph->tasks; t++) {
        const pl_bound_action *action = action_of(self->execution, t);
        if (action == NULL || action->kind != PL_LUA)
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

pl_status pl_execute_with_lua(pl_args args, int actions, pl_execution *execution,
                              const pl_team *team, pl_error *error) {
    int names = actions + 1, functions = actions + 2, scratch = actions + 3;
    pl_packer job;
    pl_lua_tasks self = {execution, pl_open_region(args, team->p, false, &job)};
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
