#include "workers/foreign.h"

#include <string.h>

#include "lua/results.h"
#include "workers/state.h"

#define STAND_IN_FIELD "__parlab_stand_in"
#define LPEG_METATABLE "lpeg-pattern"

bool pl_is_cache(lua_State *L, int index) {
    if (!lua_isuserdata(L, index) || luaL_getmetafield(L, index, PL_CACHE_FIELD) == LUA_TNIL)
        return false;
    lua_pop(L, 1);
    return true;
}

bool pl_is_c_class(lua_State *L, int index) {
    if (!lua_istable(L, index))
        return false;
    lua_pushliteral(L, "__name");
    bool is_class = lua_rawget(L, index) == LUA_TSTRING &&
                    lua_rawget(L, LUA_REGISTRYINDEX) == LUA_TTABLE && lua_rawequal(L, -1, index);
    lua_pop(L, 1);
    return is_class;
}

/* A file that its module opened again would be another, and a C closure may have moved on. */
bool pl_may_have_equal(lua_State *L, int index) {
    if (lua_isuserdata(L, index))
        return !luaL_testudata(L, index, LUA_FILEHANDLE) && !pl_is_stand_in(L, index);
    if (lua_iscfunction(L, index))
        return lua_upvalueid(L, index, 1) == NULL;
    return pl_is_c_class(L, index);
}

static int refuse_use(lua_State *L) {
    lua_pushvalue(L, lua_upvalueindex(1));
    return pl_refuse_in_worker(L);
}

void pl_make_stand_in(lua_State *L, bool is_function) {
    static const char *const events[] = {
        "__index", "__newindex", "__call", "__len", "__pairs", "__tostring", "__concat", "__close",
        "__eq",    "__lt",       "__le",   "__add", "__sub",   "__mul",      "__div",    "__pow"};
    lua_pushcclosure(L, refuse_use, 1);
    if (is_function)
        return;
    int refusal = lua_gettop(L);
    lua_newuserdatauv(L, 0, 0);
    lua_newtable(L);
    for (size_t i = 0; i < PL_COUNT(events); i++) {
        lua_pushvalue(L, refusal);
        lua_setfield(L, -2, events[i]);
    }
    lua_pushliteral(L, "value of a module that no worker can have");
    lua_setfield(L, -2, "__name");
    lua_pushboolean(L, true);
    lua_setfield(L, -2, STAND_IN_FIELD);
    lua_setmetatable(L, -2);
    lua_remove(L, refusal);
}

bool pl_is_stand_in(lua_State *L, int index) {
    if (lua_tocfunction(L, index) == refuse_use)
        return true;
    if (luaL_getmetafield(L, index, STAND_IN_FIELD) == LUA_TNIL)
        return false;
    lua_pop(L, 1);
    return true;
}

bool pl_is_lpeg_pattern(lua_State *L, int index) {
    return luaL_testudata(L, index, LPEG_METATABLE) && lua_rawlen(L, index) > sizeof(void *);
}

bool pl_is_lpeg_operator(lua_State *L, int index) {
    int top = lua_gettop(L);
    bool found = false;
    if (lua_iscfunction(L, index) && luaL_getmetatable(L, LPEG_METATABLE) == LUA_TTABLE)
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

void pl_push_lpeg_pattern(lua_State *L, const char *bytes, size_t size) {
    void **code = memcpy(lua_newuserdatauv(L, size, 1), bytes, size);
    *code = NULL;
    luaL_setmetatable(L, LPEG_METATABLE);
}
