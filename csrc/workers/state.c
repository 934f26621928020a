#include "workers/state.h"

#include <lauxlib.h>
#include <sched.h>
#include <stdlib.h>
#include <string.h>

#include "lua/team.h"
#include "workers/parcel/reload.h"

struct pl_pool {
    pl_state *idle;
    bool closed;
};

static char pool_key; /* its address is a key in the registry */

/* The host's allocator need not be safe for threads, so workers have their own. */
static void *allocate(void *context, void *block, size_t old_size, size_t size) {
    const pl_state *state = context;
    if (block == NULL && old_size == LUA_TUSERDATA && state->loading > 0) {
        block = malloc(size);
        return block != NULL ? memset(block, PL_UNWRITTEN, size) : NULL;
    }
    if (size > 0)
        return realloc(block, size);
    while (state->being_hooked)
        sched_yield();
    free(block);
    return NULL;
}

lua_State *pl_new_lua_state(pl_state *state) {
    return lua_newstate(allocate, state);
}

pl_state *pl_state_of(lua_State *L) {
    void *context;
    return lua_getallocf(L, &context) == allocate ? context : NULL;
}

static void close_state(pl_state *state) {
    if (state->L != NULL)
        lua_close(state->L);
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

pl_state *pl_take_state(pl_pool *pool) {
    pl_state *state = pool->idle;
    if (state != NULL)
        pool->idle = state->next;
    else if ((state = aligned_alloc(alignof(pl_state), sizeof *state)) != NULL)
        *state = (pl_state){0};
    return state;
}

void pl_return_state(pl_pool *pool, pl_state *state) {
    if (pool->closed || !state->has_library) {
        close_state(state);
        return;
    }
    state->next = pool->idle;
    pool->idle = state;
}

/* It stays in place, so no pcall can swallow it for long. */
static void raise_if_cancelled(lua_State *L, lua_Debug *event) {
    (void)event;
    const pl_group *group = pl_state_of(L)->member.group;
    if (group == NULL || !group->cancelled)
        return;
    lua_sethook(L, raise_if_cancelled, LUA_MASKCOUNT, 1);
    lua_pushliteral(L, "cancelled");
    lua_error(L);
}

/* A hook that was always there would halve the speed of Lua, so it is set when needed. That walks
 * the running thread's call frames, and so the allocator frees nothing meanwhile. */
void pl_interrupt_state(pl_state *state) {
    state->being_hooked = true;
    lua_sethook(state->L, raise_if_cancelled, LUA_MASKCOUNT, 1);
    state->being_hooked = false;
}

bool pl_is_cancelling_hook(lua_Hook hook) {
    return hook == raise_if_cancelled;
}

/* Another thread cannot safely set a hook on a coroutine, whose frames are reused in more ways. The
 * result of coroutine.wrap holds the coroutine. */
int pl_create_interruptible_coroutine(lua_State *L) {
    enum { INSTRUCTIONS_BETWEEN_LOOKS = 10000 };
    luaL_checktype(L, 1, LUA_TFUNCTION);
    lua_pushvalue(L, lua_upvalueindex(1));
    lua_pushvalue(L, 1);
    lua_call(L, 1, 1);
    int made = lua_gettop(L);
    if (lua_isthread(L, -1) || (lua_getupvalue(L, -1, 1) && lua_isthread(L, -1)))
        lua_sethook(lua_tothread(L, -1), raise_if_cancelled, LUA_MASKCOUNT,
                    INSTRUCTIONS_BETWEEN_LOOKS);
    lua_settop(L, made);
    return 1;
}
