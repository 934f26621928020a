/* What differs between the versions of Lua. From 5.5, lua_dump also ends with an empty write from
 * a null pointer, which every writer must let pass. */
#ifndef PL_LUA_VERSION_H
#define PL_LUA_VERSION_H

#include <lauxlib.h>

#if LUA_VERSION_NUM < 504 || LUA_VERSION_NUM > 505
#error "parlab works with Lua 5.4 and 5.5: set LUA and LUA_CFLAGS to one of them"
#endif

static inline lua_State *pl_lua_newstate(lua_Alloc allocate, void *context) {
#if LUA_VERSION_NUM == 504
    return lua_newstate(allocate, context);
#else
    return lua_newstate(allocate, context, luaL_makeseed(NULL));
#endif
}

#endif
