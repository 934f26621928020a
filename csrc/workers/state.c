#include "workers/state.h"

#include <sched.h>
#include <stdlib.h>
#include <string.h>

#include "lua/results.h"
#include "lua/team.h"
#include "lua/version.h"

static char pool_key; /* its address is a key in the registry */

/* The host's allocator need not be safe for threads, so workers have their own. */
static void *allocate(void *context, void *block, size_t old_size, size_t size) {
    pl_state *state = context;
    if (block == NULL && old_size == LUA_TUSERDATA && state->loading > 0) {
        block = malloc(size);
        return block != NULL ? memset(block, PL_UNWRITTEN, size) : NULL;
    }
    if (size > 0)
        return pl_heap_resize(&state->heap, block, old_size, size);
    while (state->being_hooked)
        sched_yield();
    pl_heap_free(&state->heap, block, old_size);
    return NULL;
}

lua_State *pl_new_lua_state(pl_state *state) {
    return pl_lua_newstate(allocate, state);
}

pl_state *pl_state_of(lua_State *L) {
    void *context;
    return lua_getallocf(L, &context) == allocate ? context : NULL;
}

static void close_state(pl_state *state) {
    if (state->L != NULL)
        lua_close(state->L);
    pl_heap_close(&state->heap);
    free(state);
}

static int close_pool(lua_State *L) {
    pl_pool *pool = lua_touserdata(L, 1);
    pool->closed = true;
    while (pool->idle != NULL)
        close_state(pl_take_state(pool));
    return 0;
}

pl_pool *pl_find_pool(lua_State *L) {
    return pl_find_singleton(L, &pool_key, sizeof(pl_pool), close_pool);
}

int pl_close_pool(lua_State *L) {
    luaL_checkudata(L, 1, PL_POOL_METATABLE);
    return close_pool(L);
}

int pl_new_pool(lua_State *L) {
    pl_pool empty = {.holds_data = true, .open_core = pl_find_pool(L)->open_core};
    *(pl_pool *)lua_newuserdatauv(L, sizeof empty, 0) = empty;
    pl_set_finalizer(L, PL_POOL_METATABLE, pl_close_pool);
    return 1;
}

pl_state *pl_take_state(pl_pool *pool) {
    pl_state *state = pool->idle;
    if (state != NULL)
        pool->idle = state->next;
    else if ((state = aligned_alloc(alignof(pl_state), sizeof *state)) != NULL)
        *state = (pl_state){0};
    return state;
}

void pl_return_state(pl_pool *pool, pl_state *state) {
    if (pool->closed || state->library == NULL) {
        close_state(state);
        return;
    }
    state->next = pool->idle;
    pool->idle = state;
}

static void watch_coroutine(lua_State *L, lua_Debug *event) {
    const pl_state *state = pl_state_of(L);
    if (state->member.group != NULL && state->member.group->cancelled)
        pl_cancelling_hook(L, event);
    if (event->event != LUA_HOOKCOUNT && state->call_hook != NULL)
        state->call_hook(L, event);
}

/* A hook that was always there would halve the speed of Lua, so it is set when needed. That walks
 * the running thread's call frames, and so the allocator frees nothing meanwhile. */
void pl_interrupt_state(pl_state *state) {
    state->being_hooked = true;
    lua_sethook(state->L, pl_cancelling_hook, LUA_MASKCOUNT, 1);
    state->being_hooked = false;
}

/* Another thread cannot safely set a hook on a coroutine, whose frames are reused in more ways. The
 * result of coroutine.wrap holds the coroutine. */
int pl_create_interruptible_coroutine(lua_State *L) {
    enum { INSTRUCTIONS_BETWEEN_LOOKS = 10000 };
    luaL_checktype(L, 1, LUA_TFUNCTION);
    lua_pushvalue(L, lua_upvalueindex(1));
    lua_pushvalue(L, 1);
    lua_call(L, 1, 1);
    int made = lua_gettop(L), mask = LUA_MASKCOUNT | (pl_state_of(L)->call_hook ? LUA_MASKCALL : 0);
    if (lua_isthread(L, -1) || (lua_getupvalue(L, -1, 1) && lua_isthread(L, -1)))
        lua_sethook(lua_tothread(L, -1), watch_coroutine, mask, INSTRUCTIONS_BETWEEN_LOOKS);
    lua_settop(L, made);
    return 1;
}

pl_region *pl_enclosing_region(lua_State *L) {
    const pl_state *state = pl_state_of(L);
    return state != NULL ? state->region : NULL;
}

pl_region *pl_check_region(lua_State *L) {
    pl_region *region = pl_enclosing_region(L);
    if (region == NULL)
        luaL_error(L, "the parallel call has ended");
    return region;
}

bool pl_was_stopped_by_user(const pl_region *region) {
    while (region->parent != NULL)
        region = region->parent;
    return pl_was_interrupted(&region->watch);
}

/* It may interrupt the worker's own unpacking, and so has a stack of its own. */
pl_unpacker pl_push_worker_job(pl_args args) {
    lua_State *L = args.L;
    const pl_state *state = pl_state_of(L);
    if (state == NULL || lua_rawgetp(L, LUA_REGISTRYINDEX, &state->job.shared) != LUA_TTABLE)
        pl_raise(args, "this is no worker of a parallel call");
    lua_rawgetp(L, LUA_REGISTRYINDEX, &state->job.made);
    lua_newtable(L);
    pl_unpacker job = state->job;
    job.args = args;
    job.unfilled = lua_gettop(L);
    job.made = job.unfilled - 1;
    job.shared = job.unfilled - 2;
    job.top = 0;
    return job;
}

void pl_keep_refusal(lua_State *L) {
    pl_state *state = pl_state_of(L);
    if (!state->has_refused) {
        lua_pushvalue(L, -1);
        lua_rawsetp(L, LUA_REGISTRYINDEX, &state->has_refused);
        state->has_refused = true;
    }
}

int pl_refuse_in_worker(lua_State *L) {
    pl_keep_refusal(L);
    return lua_error(L);
}
