/* What lua/parlab/kernel/compiled builds on: the cache of libraries, and the call of a kernel. */
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/random.h"
#include "bind/kernels.h"
#include "bind/modules.h"
#include "bind/workloads.h"
#include "kernels/compiled/cache.h"
#include "lua/results.h"

#define FOLDER_METATABLE "parlab.core.build_folder"

__asm__(".pushsection .rodata\n.globl pl_interface_source\n.hidden pl_interface_source\n"
        "pl_interface_source:\n.incbin \"csrc/kernels/compiled/interface.h\"\n.byte 0\n"
        ".popsection");
extern const char pl_interface_source[];

static int hash(lua_State *L) {
    size_t length;
    const char *text = luaL_checklstring(L, 1, &length);
    lua_pushinteger(L, (lua_Integer)pl_hash_bytes(0, text, length));
    return 1;
}

/* stamp(path) gives a text that changes with the file, and whether it is a program. */
static int stamp(lua_State *L) {
    const char *path = luaL_checkstring(L, 1);
    struct stat facts;
    if (stat(path, &facts) != 0 || !S_ISREG(facts.st_mode))
        return 0;
    lua_pushfstring(L, "%s %I %I.%I", path, (lua_Integer)facts.st_size,
                    (lua_Integer)facts.st_mtim.tv_sec, (lua_Integer)facts.st_mtim.tv_nsec);
    lua_pushboolean(L, access(path, X_OK) == 0);
    return 2;
}

/* A host may have withheld `os`. */
static int variable(lua_State *L) {
    lua_pushstring(L, getenv(luaL_checkstring(L, 1)));
    return 1;
}

static uint64_t check_key(lua_State *L) {
    return pl_library_key((uint64_t)luaL_checkinteger(L, 1));
}

static int push_handle(lua_State *L, const pl_kernel *kernel) {
    *(const pl_kernel **)lua_newuserdatauv(L, sizeof(pl_kernel *), 0) = kernel;
    luaL_setmetatable(L, PL_HANDLE_METATABLE);
    return 1;
}

static int find(lua_State *L) {
    const pl_kernel *kernel = pl_find_library(check_key(L));
    return kernel != NULL ? push_handle(L, kernel) : 0;
}

/* add(hash, path) */
static int add(lua_State *L) {
    const pl_kernel *kernel;
    pl_error error;
    if (pl_add_library(check_key(L), luaL_checkstring(L, 2), &kernel, &error) != PL_OK)
        return pl_push_failure(L, &error);
    return push_handle(L, kernel);
}

static int remove_folder(lua_State *L) {
    char *path = luaL_checkudata(L, 1, FOLDER_METATABLE);
    pl_remove_build_folder(path);
    path[0] = '\0';
    return 0;
}

/* folder() gives a value whose closing removes the folder, and its path. */
static int folder(lua_State *L) {
    char *path = lua_newuserdatauv(L, PATH_MAX, 0);
    path[0] = '\0';
    pl_set_closer(L, FOLDER_METATABLE, remove_folder);
    pl_error error;
    if (pl_make_build_folder(path, &error) != PL_OK) {
        path[0] = '\0';
        return pl_push_failure(L, &error);
    }
    lua_pushstring(L, path);
    return 2;
}

/* The __call of a kernel's object. */
static int call(lua_State *L) {
    luaL_checktype(L, 1, LUA_TTABLE);
    lua_getfield(L, 1, "handle");
    const pl_kernel *const *handle = luaL_testudata(L, -1, PL_HANDLE_METATABLE);
    if (handle == NULL)
        pl_raise((pl_args){L, "pl.kernel"}, "the kernel was not made by parlab");
    const pl_kernel *kernel = *handle;
    lua_pop(L, 1);
    return pl_call_compiled((pl_args){L, kernel->name}, kernel);
}

void pl_open_compiled(lua_State *L) {
    static const luaL_Reg functions[] = {
        {"hash", hash}, {"stamp", stamp},   {"variable", variable}, {"find", find},
        {"add", add},   {"folder", folder}, {"call", call},         {NULL, NULL},
    };
    pl_register_cache(L, PL_HANDLE_METATABLE);
    luaL_newlib(L, functions);
    pl_set_string(L, "interface", pl_interface_source);
    pl_set_integer(L, "most_parameters", PL_MOST_PARAMETERS);
}
