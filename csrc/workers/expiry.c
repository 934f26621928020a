#include "workers/expiry.h"

#include <string.h>

#include "lua/array.h"
#include "lua/results.h"
#include "workers/foreign.h"
#include "workers/format.h"
#include "workers/state.h"

#define OUT_OF_DATE                                                                                \
    "a kept item refers to what an earlier call captured, which may be out of date. Store a key "  \
    "or "                                                                                          \
    "a new table in the item"

/* Its address is the registry's key for a set, if the state has one. It is not weak, since a
 * function that is garbage may share a variable with one that is not. */
static char copies_key;

/* The same for a weak set of the stand-ins that the variables of earlier calls were given. */
static char expired_key;

void pl_note_copy(lua_State *L) {
    if (lua_rawgetp(L, LUA_REGISTRYINDEX, &copies_key) == LUA_TTABLE) {
        lua_pushvalue(L, -2);
        lua_pushboolean(L, true);
        lua_rawset(L, -3);
    }
    lua_pop(L, 1);
}

/* Of the table at the top. Its own __index is for the objects that have it as their class. */
static void expire_table(lua_State *L, int stand_in) {
    int table = lua_gettop(L);
    pl_empty_table(L, table);
    lua_pushliteral(L, "__index");
    lua_pushvalue(L, stand_in);
    lua_rawset(L, table);
    lua_getmetatable(L, stand_in);
    lua_setmetatable(L, table);
}

static void expire_variables(lua_State *L, int stand_in) {
    int function = lua_gettop(L), position = 1;
    for (const char *name; (name = lua_getupvalue(L, function, position)) != NULL; position++) {
        if (strcmp(name, "_ENV") != 0) {
            lua_pushvalue(L, stand_in);
            lua_setupvalue(L, function, position);
        }
        lua_pop(L, 1);
    }
}

/* A stand-in cannot refuse a test or a comparison, so the function is refused as it is called. */
static void refuse_expired_function(lua_State *L, lua_Debug *event) {
    lua_rawgetp(L, LUA_REGISTRYINDEX, &expired_key);
    lua_getinfo(L, "f", event);
    for (int position = 1; lua_getupvalue(L, -1, position) != NULL; position++) {
        if (lua_rawget(L, -3) != LUA_TNIL) {
            lua_pushliteral(L, OUT_OF_DATE);
            pl_refuse_in_worker(L);
        }
        lua_pop(L, 1);
    }
}

/* Pushes a stand-in like the one at the top, which only variables will hold. */
static void push_for_variables(lua_State *L) {
    lua_newuserdatauv(L, 0, 0);
    lua_getmetatable(L, -2);
    lua_setmetatable(L, -2);
    pl_push_registered(L, &expired_key, "k");
    lua_pushvalue(L, -2);
    lua_pushboolean(L, true);
    lua_rawset(L, -3);
    lua_pop(L, 1);
}

static bool outlives_collection(lua_State *L, int kind) {
    int top = lua_gettop(L);
    lua_gc(L, kind, (size_t)0);
    lua_rawgetp(L, LUA_REGISTRYINDEX, &expired_key);
    lua_pushnil(L);
    bool is_alive = lua_next(L, -2);
    lua_settop(L, top);
    return is_alive;
}

/* The hook slows every call down, so it is set only if a function has outlived its variables. A
 * minor collection mostly settles that, and does not visit the items, which are old. */
static void guard_calls(lua_State *L) {
    lua_gc(L, LUA_GCGEN, 0, 0);
    bool is_needed = outlives_collection(L, LUA_GCSTEP) && outlives_collection(L, LUA_GCCOLLECT);
    pl_state_of(L)->call_hook = is_needed ? refuse_expired_function : NULL;
    if (is_needed)
        lua_sethook(L, refuse_expired_function, LUA_MASKCALL, 0);
}

void pl_expire_copies(lua_State *L) {
    lua_pushliteral(L, OUT_OF_DATE);
    pl_make_stand_in(L, false);
    int stand_in = lua_gettop(L), for_variables = stand_in + 1;
    int metatable = stand_in + 2, copies = stand_in + 3;
    push_for_variables(L);
    lua_getmetatable(L, stand_in);
    lua_getfield(L, -1, "__index");
    lua_setfield(L, -2, PL_COMPLETE_EVENT);
    lua_pushliteral(L, "value that an earlier call captured");
    lua_setfield(L, -2, "__name");
    if (lua_rawgetp(L, LUA_REGISTRYINDEX, &copies_key) == LUA_TTABLE)
        for (lua_pushnil(L); lua_next(L, copies);) {
            lua_pop(L, 1);
            if (lua_istable(L, -1))
                expire_table(L, stand_in);
            else if (lua_isfunction(L, -1))
                expire_variables(L, for_variables);
            else
                pl_retire_array(L, lua_gettop(L), metatable);
        }
    lua_settop(L, stand_in - 1);
    lua_pushnil(L);
    lua_rawsetp(L, LUA_REGISTRYINDEX, &copies_key);
    guard_calls(L);
    lua_newtable(L); /* only now, or it would grow old and keep the copies alive */
    lua_rawsetp(L, LUA_REGISTRYINDEX, &copies_key);
}
