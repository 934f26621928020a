#include "workers/expiry.h"

#include <string.h>

#include "lua/array.h"
#include "lua/results.h"
#include "workers/foreign.h"
#include "workers/format.h"

/* Its address is the registry's key for a set, if the state has one. It is not weak, since a
 * function that is garbage may share a variable with one that is not. */
static char copies_key;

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

void pl_expire_copies(lua_State *L) {
    lua_pushliteral(L, "a kept item refers to what an earlier call captured, which may be out of "
                       "date. Store a key or a new table in the item");
    pl_make_stand_in(L, false);
    int stand_in = lua_gettop(L), metatable = stand_in + 1, copies = stand_in + 2;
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
                expire_variables(L, stand_in);
            else
                pl_retire_array(L, lua_gettop(L), metatable);
        }
    lua_newtable(L);
    lua_rawsetp(L, LUA_REGISTRYINDEX, &copies_key);
    lua_settop(L, stand_in - 1);
}
