#include "workers/names.h"

#include <string.h>

#include "workers/paths.h"
#include "workers/standard.h"

static char environment_key; /* its address is a key in a worker's registry */

static void require_module(pl_args args, const char *name) {
    lua_State *L = args.L;
    pl_state *worker = pl_state_of(L);
    lua_getglobal(L, "require");
    lua_pushstring(L, name);
    if (worker != NULL)
        worker->loading++;
    int status = lua_pcall(L, 1, 1, 0);
    if (worker != NULL)
        worker->loading--;
    if (status != LUA_OK)
        pl_raise(args, "cannot require the captured module '%s' again: %s", name,
                 luaL_tolstring(L, -1, NULL));
}

void pl_follow_path(pl_args args, pl_path path) {
    lua_State *L = args.L;
    luaL_getsubtable(L, LUA_REGISTRYINDEX, LUA_LOADED_TABLE);
    if (lua_getfield(L, -1, path.keys) == LUA_TNIL) {
        require_module(args, path.keys);
        lua_remove(L, -2);
    }
    lua_remove(L, -2);
    size_t first_key = strlen(path.keys) + 1;
    if (first_key == path.size || path.keys[first_key] != '\0' || !pl_is_built_in(path.keys)) {
        pl_follow_keys(args, path);
        return;
    }
    pl_push_class(L, path);
    lua_remove(L, -2);
}

void pl_follow_keys(pl_args args, pl_path path) {
    lua_State *L = args.L;
    const char *end = path.keys + path.size;
    for (const char *key = path.keys + strlen(path.keys) + 1; key < end; key += strlen(key) + 1) {
        if (!lua_istable(L, -1) || lua_getfield(L, -1, key) == LUA_TNIL)
            pl_raise(args, "'%s' goes to a worker by its name, but a fresh '%s' lacks it", key,
                     path.keys);
        lua_remove(L, -2);
    }
}

void pl_push_named(pl_args args, pl_path path) {
    const pl_state *worker = pl_state_of(args.L);
    if (worker != NULL)
        worker->library->push_named(args, path);
    else
        pl_follow_path(args, path);
}

void pl_set_environment(lua_State *L) {
    lua_rawsetp(L, LUA_REGISTRYINDEX, &environment_key);
}

void pl_push_environment(lua_State *L) {
    if (lua_rawgetp(L, LUA_REGISTRYINDEX, &environment_key) == LUA_TNIL) {
        lua_pop(L, 1);
        lua_pushglobaltable(L);
    }
}

bool pl_is_globals(lua_State *L, int index) {
    index = lua_absindex(L, index);
    lua_pushglobaltable(L);
    lua_rawgetp(L, LUA_REGISTRYINDEX, &environment_key);
    bool is_globals = lua_rawequal(L, index, -1) || lua_rawequal(L, index, -2);
    lua_pop(L, 2);
    return is_globals;
}
