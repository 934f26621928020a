#include "lua/results.h"

#include <lauxlib.h>
#include <math.h>

void pl_set_number(lua_State *L, const char *key, double value) {
    if (isnan(value))
        return;
    lua_pushnumber(L, value);
    lua_setfield(L, -2, key);
}

void pl_set_integer(lua_State *L, const char *key, lua_Integer value) {
    lua_pushinteger(L, value);
    lua_setfield(L, -2, key);
}

void pl_set_string(lua_State *L, const char *key, const char *value) {
    lua_pushstring(L, value);
    lua_setfield(L, -2, key);
}

void pl_set_flag(lua_State *L, const char *key, bool value) {
    lua_pushboolean(L, value);
    lua_setfield(L, -2, key);
}

void pl_set_numbers(lua_State *L, const char *key, const double *values, size_t count) {
    lua_createtable(L, count < INT_MAX ? (int)count : 0, 0);
    for (size_t i = 0; i < count; i++) {
        lua_pushnumber(L, values[i]);
        lua_rawseti(L, -2, (lua_Integer)i + 1);
    }
    lua_setfield(L, -2, key);
}

void pl_push_count(lua_State *L, double value) {
    if (value == floor(value) && fabs(value) <= 0x1p53)
        lua_pushinteger(L, (lua_Integer)value);
    else
        lua_pushnumber(L, value);
}

void pl_push_scalar(lua_State *L, parlab_dtype dtype, pl_scalar value) {
    if (pl_dtype_is_float(dtype))
        lua_pushnumber(L, value.real);
    else
        lua_pushinteger(L, value.integer);
}

void pl_set_words(lua_State *L, const char *key, const char *const *words) {
    lua_newtable(L);
    for (int i = 0; words[i]; i++) {
        lua_pushstring(L, words[i]);
        lua_rawseti(L, -2, i + 1);
    }
    lua_setfield(L, -2, key);
}

int pl_push_failure(lua_State *L, const pl_error *error) {
    lua_pushnil(L);
    lua_pushstring(L, error->message);
    return 2;
}

int pl_push_success(lua_State *L, pl_status status, const pl_error *error) {
    if (status != PL_OK)
        return pl_push_failure(L, error);
    lua_pushboolean(L, true);
    return 1;
}

void pl_set_metafield(lua_State *L, const char *field) {
    if (!lua_getmetatable(L, -2))
        lua_newtable(L);
    lua_insert(L, -2);
    lua_setfield(L, -2, field);
    lua_setmetatable(L, -2);
}

void pl_set_closer(lua_State *L, const char *name, lua_CFunction close) {
    if (luaL_newmetatable(L, name)) {
        lua_pushcfunction(L, close);
        lua_setfield(L, -2, "__close");
    }
    lua_setmetatable(L, -2);
}

void pl_set_finalizer(lua_State *L, const char *name, lua_CFunction close) {
    if (luaL_newmetatable(L, name))
        luaL_setfuncs(L, (const luaL_Reg[]){{"__close", close}, {"__gc", close}, {NULL, NULL}}, 0);
    lua_setmetatable(L, -2);
}

void pl_register_cache(lua_State *L, const char *name) {
    luaL_newmetatable(L, name);
    pl_set_flag(L, PL_CACHE_FIELD, true);
    lua_pop(L, 1);
}

void pl_empty_table(lua_State *L, int index) {
    for (lua_pushnil(L); lua_next(L, index); lua_pop(L, 1)) {
        lua_pushvalue(L, -2);
        lua_pushnil(L);
        lua_rawset(L, index);
    }
}

void pl_set_count(lua_State *L, const char *key, double value) {
    pl_push_count(L, value);
    lua_setfield(L, -2, key);
}

void pl_push_weak_table(lua_State *L, const char *mode) {
    lua_newtable(L);
    lua_pushstring(L, mode);
    pl_set_metafield(L, "__mode");
}

int pl_push_registered(lua_State *L, const void *key, const char *mode) {
    if (lua_rawgetp(L, LUA_REGISTRYINDEX, key) == LUA_TNIL) {
        lua_pop(L, 1);
        pl_push_weak_table(L, mode);
        lua_pushvalue(L, -1);
        lua_rawsetp(L, LUA_REGISTRYINDEX, key);
    }
    return lua_gettop(L);
}
