/* parlab_preload, for libparlab.a. The Makefile lists the Lua modules in PL_LUA_MODULES, as
 * X(identifier, "name", "file"). */
#include <string.h>

#include "base/common.h"
#include "bind/modules.h"
#include "lua/args.h"
#include "parlab.h"

#ifndef PL_LUA_MODULES
#define PL_LUA_MODULES(X) X(parlab, "parlab", "lua/parlab/init.lua")
#endif

#define EMBED(identifier, name, file)                                                              \
    __asm__(".pushsection .rodata\npl_lua_" #identifier ": .incbin \"" file "\"\n.byte 0\n"        \
            ".popsection");                                                                        \
    extern const char pl_lua_##identifier[] __attribute__((visibility("hidden")));
PL_LUA_MODULES(EMBED)

#define ROW(identifier, name, file) {name, "@" file, pl_lua_##identifier},
static const struct { const char *name, *chunk_name, *source; } modules[] = {PL_LUA_MODULES(ROW)};

/* One loader for all, and without upvalues, so that workers can use it too. */
static int load_module(lua_State *L) {
    const char *name = luaL_checkstring(L, 1);
    for (size_t i = 0; i < PL_COUNT(modules); i++) {
        if (strcmp(modules[i].name, name) != 0)
            continue;
        const char *source = modules[i].source;
        if (luaL_loadbufferx(L, source, strlen(source), modules[i].chunk_name, "t") != LUA_OK)
            return lua_error(L);
        lua_pushvalue(L, 1);
        lua_call(L, 1, 1);
        return 1;
    }
    return luaL_error(L, "parlab has no module %s", name);
}

void parlab_preload(lua_State *L) {
    luaL_getsubtable(L, LUA_REGISTRYINDEX, LUA_PRELOAD_TABLE);
    lua_pushcfunction(L, luaopen_parlab_core);
    lua_setfield(L, -2, "parlab.core");
    for (size_t i = 0; i < PL_COUNT(modules); i++) {
        lua_pushcfunction(L, load_module);
        lua_setfield(L, -2, modules[i].name);
    }
    lua_pop(L, 1);
}
