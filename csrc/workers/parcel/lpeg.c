#include "workers/parcel/lpeg.h"

#include <string.h>

#include "workers/parcel/paths.h"

#define METATABLE "lpeg-pattern"

bool pl_is_lpeg_pattern(lua_State *L, int index) {
    return luaL_testudata(L, index, METATABLE) && lua_rawlen(L, index) > sizeof(void *);
}

bool pl_is_lpeg_operator(lua_State *L, int index) {
    int top = lua_gettop(L);
    bool found = false;
    if (lua_iscfunction(L, index) && luaL_getmetatable(L, METATABLE) == LUA_TTABLE)
        for (lua_pushnil(L); !found && lua_next(L, top + 1); lua_pop(L, 1))
            found = lua_rawequal(L, -1, index) && lua_upvalueid(L, index, 1) == NULL;
    lua_settop(L, top);
    return found;
}

/* Some versions put the metatable there to stand for an empty list. */
void pl_push_lpeg_constants(lua_State *L, int index) {
    if (lua_getiuservalue(L, index, 1) == LUA_TTABLE && lua_rawlen(L, -1) > 0)
        return;
    lua_pop(L, 1);
    lua_pushnil(L);
}

static void load_lpeg(pl_args args) {
    pl_follow_path(args, (pl_path){"lpeg", sizeof "lpeg"});
    lua_pop(args.L, 1);
}

void pl_push_lpeg_operator(pl_args args, lua_CFunction function) {
    load_lpeg(args);
    lua_pushcfunction(args.L, function);
}

void pl_push_lpeg_pattern(pl_args args, const char *bytes, size_t size) {
    load_lpeg(args);
    void **code = memcpy(lua_newuserdatauv(args.L, size, 1), bytes, size);
    *code = NULL;
    luaL_setmetatable(args.L, METATABLE);
}
