#include "workers/peek.h"

#include <string.h>

/* lua_getfield might allocate the key. It pushes the key and the value if it finds them. */
static bool find(lua_State *L, int table, const char *key) {
    table = lua_absindex(L, table);
    if (!lua_istable(L, table))
        return false;
    for (lua_pushnil(L); lua_next(L, table); lua_pop(L, 1))
        if (lua_type(L, -2) == LUA_TSTRING && strcmp(lua_tostring(L, -2), key) == 0)
            return true;
    return false;
}

static int enter(pl_region *region) {
    pthread_mutex_lock(&region->caller_lock);
    return lua_gettop(region->args.L);
}

static void leave(pl_region *region, int top) {
    lua_settop(region->args.L, top);
    pthread_mutex_unlock(&region->caller_lock);
}

bool pl_caller_has(pl_region *region, const char *module, const char *key) {
    lua_State *L = region->args.L;
    int top = enter(region);
    bool has = find(L, LUA_REGISTRYINDEX, LUA_LOADED_TABLE) && find(L, -1, module);
    if (has && key != NULL && !find(L, -1, key))
        has = lua_getmetatable(L, -1); /* which may supply it */
    leave(region, top);
    return has;
}

static int write_bytecode(lua_State *L, const void *bytes, size_t size, void *context) {
    (void)L;
    pl_loader *loader = context;
    if (loader->bytecode != NULL)
        memcpy(loader->bytecode + loader->size, bytes, size);
    loader->size += size;
    return 0;
}

void pl_find_callers_loader(pl_region *region, const char *name, pl_loader *loader) {
    while (region->parent != NULL)
        region = region->parent;
    lua_State *L = region->args.L;
    int top = enter(region);
    loader->size = 0;
    loader->exists =
        find(L, LUA_REGISTRYINDEX, LUA_PRELOAD_TABLE) && find(L, -1, name) && lua_isfunction(L, -1);
    if (loader->exists) {
        loader->function = lua_tocfunction(L, -1);
        lua_dump(L, write_bytecode, loader, false);
        const char *upvalue;
        for (int i = 1; (upvalue = lua_getupvalue(L, -1, i)) != NULL; i++, lua_pop(L, 1))
            loader->has_upvalues |= strcmp(upvalue, "_ENV") != 0;
    }
    leave(region, top);
}
