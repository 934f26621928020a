#include "workers/seeds.h"

#include <lualib.h>

#include "base/clock.h"
#include "base/random.h"
#include "lua/args.h"
#include "workers/state.h"

static char generator_key; /* its address is a key in a worker's registry */

void pl_find_generator(lua_State *L) {
    int top = lua_gettop(L);
    luaL_getsubtable(L, LUA_REGISTRYINDEX, LUA_LOADED_TABLE);
    if (lua_getfield(L, -1, LUA_MATHLIBNAME) == LUA_TTABLE) {
        lua_getfield(L, -1, "randomseed");
        lua_rawsetp(L, LUA_REGISTRYINDEX, &generator_key);
    }
    lua_settop(L, top);
}

static void seed_generator(lua_State *L, uint64_t stream) {
    if (lua_rawgetp(L, LUA_REGISTRYINDEX, &generator_key) == LUA_TNIL) {
        lua_pop(L, 1);
        return;
    }
    lua_pushinteger(L, (lua_Integer)stream);
    lua_pushinteger(L, (lua_Integer)pl_random_stream(stream));
    lua_call(L, 2, 0);
}

void pl_seed_task(lua_State *L, uint64_t stream, int64_t branch) {
    pl_state *state = pl_state_of(L);
    state->is_seeded = true;
    state->task = (pl_dice){pl_random_bits(stream, (uint64_t)branch), 0};
    seed_generator(L, state->task.stream);
}

/* As Lua seeds a new state: by an address and the time. */
void pl_forget_seed(lua_State *L) {
    pl_state *state = pl_state_of(L);
    if (state->is_seeded)
        seed_generator(L, pl_random_bits((uintptr_t)state, (uint64_t)(pl_clock() * 1e9)));
    state->is_seeded = false;
}

/* stream(seed) of a call. Without a seed, a call within a seeded task takes the task's next branch,
 * and any other gets nil. */
static int call_stream(lua_State *L) {
    pl_state *state = pl_state_of(L);
    if (!lua_isnoneornil(L, 1))
        lua_pushinteger(L, (lua_Integer)pl_random_stream((uint64_t)luaL_checkinteger(L, 1)));
    else if (state != NULL && state->is_seeded)
        lua_pushinteger(L, (lua_Integer)pl_random_bits(state->task.stream, ++state->task.used));
    else
        lua_pushnil(L);
    return 1;
}

/* branch(stream or nil, number) */
static int branch(lua_State *L) {
    if (lua_isnil(L, 1)) {
        lua_pushnil(L);
        return 1;
    }
    uint64_t stream = (uint64_t)luaL_checkinteger(L, 1);
    lua_pushinteger(L, (lua_Integer)pl_random_bits(stream, (uint64_t)luaL_checkinteger(L, 2)));
    return 1;
}

/* seed_task(stream or nil, number) */
static int seed_task(lua_State *L) {
    pl_check_region(L);
    if (!lua_isnil(L, 1))
        pl_seed_task(L, (uint64_t)luaL_checkinteger(L, 1), luaL_checkinteger(L, 2));
    return 0;
}

void pl_add_seed_functions(lua_State *L) {
    static const luaL_Reg functions[] = {
        {"stream", call_stream}, {"branch", branch}, {"seed_task", seed_task}, {NULL, NULL}};
    luaL_setfuncs(L, functions, 0);
}
